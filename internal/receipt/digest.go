package receipt

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"strings"
	"sync"
)

// Digest stands for some bytes.
type Digest struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func (d Digest) isValid() bool { return d.Size >= 0 && isSHA256(d.SHA256) }

func isSHA256(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

// digester is a writer that keeps only a digest. A pipe's reader may write to it from another goroutine.
type digester struct {
	mu   sync.Mutex
	hash hash.Hash
	size int64
}

func newDigester() *digester { return &digester{hash: sha256.New()} }

func (d *digester) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.size += int64(len(p))
	return d.hash.Write(p)
}

func (d *digester) digest() Digest {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Digest{d.size, hex.EncodeToString(d.hash.Sum(nil))}
}

func digestOf(content []byte) Digest {
	sum := sha256.Sum256(content)
	return Digest{int64(len(content)), hex.EncodeToString(sum[:])}
}

func digestFile(ctx context.Context, path string) (Digest, error) {
	f, err := os.Open(path)
	if err != nil {
		return Digest{}, err
	}
	defer f.Close() //nolint:errcheck // it was only read
	stop := context.AfterFunc(ctx, func() { _ = f.Close() })
	defer stop()
	d := newDigester()
	_, err = io.Copy(d, f)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return d.digest(), err
}
