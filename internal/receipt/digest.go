package receipt

import (
	"context"
	"encoding/hex"
	"hash"
	"io"
	"strings"
	"sync"

	"github.com/zeebo/blake3"

	"asof/internal/scratch"
)

// Digest stands for some bytes. SHA-256 would add an eighth to a large query, even where the processor has instructions for it.
type Digest struct {
	Size   int64  `json:"size"`
	BLAKE3 string `json:"blake3"`
}

func (d Digest) isValid() bool { return d.Size >= 0 && isHash(d.BLAKE3) }

// isHash reports whether text is 256 bits in hexadecimal.
func isHash(text string) bool {
	return len(text) == 64 && strings.Trim(text, "0123456789abcdef") == ""
}

// digester is a writer that keeps only a digest. A pipe's reader may write to it from another goroutine.
type digester struct {
	mu   sync.Mutex
	hash hash.Hash
	size int64
}

func newDigester() *digester { return &digester{hash: blake3.New()} }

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
	sum := blake3.Sum256(content)
	return Digest{int64(len(content)), hex.EncodeToString(sum[:])}
}

// DigestFile returns the digest of a plain file.
func DigestFile(ctx context.Context, path string) (Digest, error) {
	d := newDigester()
	_, err := io.Copy(d, scratch.OpenStream(ctx, path, nil))
	return d.digest(), err
}
