// Package scratch makes the files that a command needs on the side: temporary
// ones that never outlive it, and outputs that appear whole or not at all.
package scratch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// File is a private temporary file.
type File struct {
	*os.File
	unlinked bool
}

// New returns a file in the folder for temporary files.
func New() (*File, error) {
	f, err := NewNamed()
	if err == nil {
		// Without a name, not even a kill leaves it behind. Windows refuses this.
		f.unlinked = os.Remove(f.Name()) == nil
	}
	return f, err
}

// NewNamed is like [New] for a file that has to be opened again, and so keeps its name until it is closed.
func NewNamed() (*File, error) {
	f, err := os.CreateTemp("", "asof-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (TMPDIR names the folder): %w", err)
	}
	return &File{File: f}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	if f.unlinked {
		return f.File.Close()
	}
	return errors.Join(f.File.Close(), os.Remove(f.Name()))
}

// OpenStream returns the bytes of a file, which may be a pipe or a device. The path - is stdin,
// unless that is nil. Reading them ends when ctx does.
func OpenStream(ctx context.Context, path string, stdin io.Reader) io.Reader {
	// Opening or reading a stream can block for ever and cannot be interrupted,
	// so it is left to a goroutine that nobody waits for.
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		if path != "-" || stdin == nil {
			f, err := os.Open(path)
			if err != nil {
				w.CloseWithError(CannotRead(path, err))
				return
			}
			defer f.Close() //nolint:errcheck // it was only read
			stdin = f
		}
		_, err := io.Copy(w, stdin)
		w.CloseWithError(err)
	}()
	return r
}

// ReadStart returns the first bytes of a file, or all of a shorter one.
func ReadStart(path string, size int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(f, size))
	return start, errors.Join(err, f.Close())
}
