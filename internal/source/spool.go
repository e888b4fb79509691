package source

import (
	"bytes"
	"fmt"
	"io"

	"asof/internal/scratch"
)

// spoolInMemory is how many bytes a spool holds before the rest go to disk.
const spoolInMemory = 4 << 20

// spool keeps what came through a pipe, so that it can be read again.
type spool struct {
	start []byte
	rest  *scratch.File
	size  int64 // of rest
	// err waits until the spool is read, which most are not.
	err error
}

func (s *spool) Write(p []byte) (int, error) {
	if s.rest == nil && s.err == nil {
		if len(s.start) < spoolInMemory {
			s.start = append(s.start, p...)
			return len(p), nil
		}
		s.rest, s.err = scratch.New()
	}
	if s.err == nil {
		_, s.err = s.rest.Write(p)
		s.size += int64(len(p))
	}
	return len(p), nil
}

func (s *spool) open() (io.ReadCloser, error) {
	if s.err != nil {
		return nil, fmt.Errorf("cannot keep a pipe's rows to read them again: %w", s.err)
	}
	return io.NopCloser(io.MultiReader(bytes.NewReader(s.start), io.NewSectionReader(s.rest, 0, s.size))), nil
}

func (s *spool) close() {
	if s != nil && s.rest != nil {
		_ = s.rest.Close() // nothing in it is needed any more
	}
}
