// Package cursor seals the state of a paged walk into a token, and opens it again.
//
// A token is Base64URL over a version byte, the length of the whole, four bytes
// that stand for the register, a nonce, and the walk under AES-256-GCM, which also
// authenticates what comes before. The nonce is an HMAC of the walk, so that the
// same page has the same cursors, byte for byte.
package cursor

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"asof/internal/fault"
	"asof/internal/instant"
)

// MaxLength is the limit on the characters in a cursor.
const MaxLength = 16 << 10

const (
	version    = 1
	lengthAt   = 1
	registerAt = 3
	headerSize = 7
	nonceSize  = 12
	tagSize    = 16
	alphabet   = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
)

// Bad returns the error for a cursor that cannot be used. It must quote nothing of the cursor.
func Bad(format string, args ...any) *fault.Error {
	return fault.New(fault.BadCursor, "the cursor "+format, args...).Hint("start the walk again without it")
}

// Token is a cursor that is well formed, and not yet known to be genuine.
type Token []byte

// String returns the text that [Parse] reads.
func (t Token) String() string { return base64.RawURLEncoding.EncodeToString(t) }

// Parse checks what can be checked without a register: length, alphabet and version.
func Parse(text string) (Token, error) {
	switch {
	case len(text) > MaxLength:
		return nil, Bad("is too long: the limit is 16 KiB")
	case strings.Trim(text, alphabet) != "":
		return nil, Bad("has characters that no cursor has")
	}
	// A cut can fall anywhere, so the header is read from whole groups of four characters.
	header, _ := base64.RawURLEncoding.DecodeString(text[:min(len(text)/4*4, 4)])
	if len(header) < registerAt {
		return nil, Bad("is cut off")
	}
	if header[0] != version {
		return nil, Bad("is of another version, or was changed")
	}
	size := int(binary.BigEndian.Uint16(header[lengthAt:]))
	if len(text) < base64.RawURLEncoding.EncodedLen(size) {
		return nil, Bad("is cut off, or was changed")
	}
	token, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil || len(token) != size || size < headerSize+nonceSize+tagSize {
		return nil, Bad("was changed")
	}
	return token, nil
}

// Sealer seals and opens the cursors of one register.
type Sealer struct {
	aead     cipher.AEAD
	nonceKey []byte
	register []byte
}

// NewSealer returns the sealer for a register's key. An override, unless it is
// empty, takes the place of that key as the secret.
func NewSealer(registerKey []byte, override string) (*Sealer, error) {
	secret, identity := registerKey, derive(registerKey, "register")
	if override != "" {
		secret = derive([]byte(override), string(identity))
	}
	block, err := aes.NewCipher(derive(secret, "encryption"))
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	return &Sealer{aead, derive(secret, "nonce"), identity[:headerSize-registerAt]}, err
}

func derive(key []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Seal returns the cursor for a walk.
func (s *Sealer) Seal(walk *Walk) (string, error) {
	plain, err := json.Marshal(walk)
	if err != nil {
		return "", fault.New(fault.Invalid, "the request cannot go into a cursor: %w", err)
	}
	return s.seal(plain)
}

func (s *Sealer) seal(plain []byte) (string, error) {
	size := headerSize + nonceSize + len(plain) + tagSize
	if base64.RawURLEncoding.EncodedLen(size) > MaxLength {
		return "", fault.New(fault.Invalid, "the filters and fields would take a cursor past the limit of 16 KiB")
	}
	header := append(binary.BigEndian.AppendUint16([]byte{version}, uint16(size)), s.register...)
	nonce := derive(s.nonceKey, string(plain))[:nonceSize]
	return base64.RawURLEncoding.EncodeToString(slices.Concat(header, nonce, s.aead.Seal(nil, nonce, plain, header))), nil
}

// Open returns the walk in a token, if the token is genuine and has not expired.
func (s *Sealer) Open(token Token, clock func() (instant.Time, error)) (*Walk, error) {
	header, nonce, sealed := token[:headerSize], token[headerSize:headerSize+nonceSize], token[headerSize+nonceSize:]
	if !hmac.Equal(header[registerAt:], s.register) {
		return nil, Bad("is from another register, or was changed")
	}
	plain, err := s.aead.Open(nil, nonce, sealed, header)
	if err != nil {
		return nil, Bad("was changed, or sealed under another ASOF_CURSOR_KEY")
	}
	walk := new(Walk)
	if json.Unmarshal(plain, walk, json.RejectUnknownMembers(true)) != nil || !walk.isValid() {
		return nil, Bad("holds values that make no sense")
	}
	if walk.Expires == instant.None {
		return walk, nil
	}
	now, err := clock()
	if err == nil && now >= walk.Expires {
		return nil, Bad("expired at %s", walk.Expires)
	}
	return walk, err
}
