package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"asof/internal/fault"
)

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

// CannotRead returns the error for a file that a user named as an input.
func CannotRead(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.NotFound, "there is no file %s", path)
	}
	return fault.New(fault.Invalid, "cannot read %s: %w", path, Cause(err))
}
