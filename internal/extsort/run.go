package extsort

import (
	"fmt"

	"asof/internal/bulk"
	"asof/internal/scratch"
)

const (
	// frameSize is how much of a run is written or read at a time. A frame holds whole records.
	frameSize = 128 << 10
	// freeEvery is how many frames are read before their room is given back.
	freeEvery = 16
)

// run is sorted records in a temporary file. Its frames lie from the end of the
// file to the start, so that those that have been read can be cut off.
type run struct {
	file   *scratch.File
	frames []frame
}

type frame struct{ offset, size int64 }

func (r *run) write(m *memory) error {
	offset, buffer := int64(m.textSize()), []byte(nil)
	return m.each(func(record string) error {
		_, _, rest := cutRecord(record)
		buffer = append(buffer, record[:len(record)-len(rest)]...)
		size := int64(len(buffer))
		if size < min(frameSize, offset) {
			return nil
		}
		offset -= size
		if _, err := r.file.WriteAt(buffer, offset); err != nil {
			return fmt.Errorf("cannot write a temporary file (TMPDIR names the folder): %w", err)
		}
		r.frames, buffer = append(r.frames, frame{offset, size}), buffer[:0]
		return nil
	})
}

// runReader holds the next record of a run.
type runReader struct {
	run
	key, value, rest string
	number           int
	truncates        bool
}

func (r *runReader) advance() (more bool, err error) {
	if r.rest == "" {
		if len(r.frames) == 0 {
			return false, nil
		}
		next := r.frames[0]
		text := make([]byte, next.size)
		if _, err := r.file.ReadAt(text, next.offset); err != nil {
			return false, fmt.Errorf("cannot read a temporary file back: %w", err)
		}
		r.frames, r.rest = r.frames[1:], bulk.View(text)
		if r.truncates && len(r.frames)%freeEvery == 0 {
			_ = r.file.Truncate(next.offset) // at worst, the room is freed when the file is closed
		}
	}
	r.key, r.value, r.rest = cutRecord(r.rest)
	return true, nil
}
