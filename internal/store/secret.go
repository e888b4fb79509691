package store

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"

	"asof/internal/fault"
)

const cursorKeySize = 32

func newCursorKey() []byte {
	key := make([]byte, cursorKeySize)
	_, _ = rand.Read(key) // it never fails
	return withChecksum(key)
}

// withChecksum makes damage to the key show, which no hash covers.
func withChecksum(key []byte) []byte {
	sum := sha256.Sum256(key)
	return append(key[:cursorKeySize:cursorKeySize], sum[:8]...)
}

// CursorKey returns the secret that is the register's own.
func (v *View) CursorKey() ([]byte, error) {
	keys, err := queryAll(v.session, func(key *[]byte) []any { return []any{key} }, "SELECT cursor_key FROM secrets")
	if err != nil {
		return nil, err
	}
	if len(keys) != 1 || len(keys[0]) < cursorKeySize || !bytes.Equal(keys[0], withChecksum(keys[0][:cursorKeySize])) {
		return nil, fault.New(fault.Damaged, "the cursor key is damaged").Try(fault.CopyForNewKey)
	}
	return keys[0][:cursorKeySize], nil
}
