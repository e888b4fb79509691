package source

import (
	"bytes"
	"fmt"
	"slices"

	"asof/internal/scratch"
)

// backlogInMemory is how many bytes wait in memory before the rest go to disk.
const backlogInMemory = 4 << 20

// backlog is a queue of the chunks that wait for a clue from further down the
// file, which cannot be read twice if it is a pipe.
type backlog struct {
	waiting  []heldChunk
	inMemory int
	spill    *scratch.File
	spilled  int64
}

// heldChunk has no text if that lies in the spill file.
type heldChunk struct {
	chunk
	offset int64
	size   int
}

func (b *backlog) isEmpty() bool { return len(b.waiting) == 0 }

func (b *backlog) add(c chunk) (err error) {
	if b.inMemory+len(c.text) <= backlogInMemory {
		b.inMemory += len(c.text)
		b.waiting = append(b.waiting, heldChunk{chunk: chunk{bytes.Clone(c.text), c.line}})
		return nil
	}
	if b.spill == nil {
		if b.spill, err = scratch.New(); err != nil {
			return err
		}
	}
	if _, err := b.spill.Write(c.text); err != nil {
		return fmt.Errorf("cannot set rows aside in a temporary file: %w", err)
	}
	b.waiting = append(b.waiting, heldChunk{chunk{line: c.line}, b.spilled, len(c.text)})
	b.spilled += int64(len(c.text))
	return nil
}

// take moves the oldest chunk into c, whose buffer it may reuse.
func (b *backlog) take(c *chunk) error {
	held := b.waiting[0]
	b.waiting = b.waiting[1:]
	if held.text != nil {
		*c, b.inMemory = held.chunk, b.inMemory-len(held.text)
		return nil
	}
	*c = chunk{slices.Grow(c.text[:0], held.size)[:held.size], held.line}
	if _, err := b.spill.ReadAt(c.text, held.offset); err != nil {
		return fmt.Errorf("cannot read rows back from a temporary file: %w", err)
	}
	return nil
}

func (b *backlog) close() {
	if b.spill != nil {
		_ = b.spill.Close() // nothing in it is needed any more
	}
}
