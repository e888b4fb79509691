package source

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
)

const (
	// chunkSize keeps a chunk and its rows within a core's cache.
	chunkSize = 128 << 10
	// Chunks grow to that size with the file, so that a small one touches little fresh memory.
	firstChunkSize = 32 << 10
	// maxPending leaves room for what surrounds the longest row.
	maxPending = doc.MaxSize + chunkSize
)

// syntax is how a text file writes its records.
type syntax interface {
	// cut returns the length of the whole records with which text starts, which
	// may be 0. The next call gets the text that follows those. With an error,
	// it returns where that lies.
	cut(text string, atEOF bool) (int, error)
	// records is the [batch] of some text that was cut, and starts on the given line.
	records(text string, line int, r *record) iter.Seq[error]
}

// chunker cuts a text file into chunks of whole records.
type chunker struct {
	name    string
	source  *decoded
	pending []byte // read, but not yet handed out
	line    int    // on which pending starts
	taken   int    // bytes
	atEOF   bool
	last    byte // that has been taken
}

func (c *chunker) text() string { return bulk.View(c.pending) }

// fill reads until size bytes are pending, or the file ends.
func (c *chunker) fill(size int) error {
	c.pending = slices.Grow(c.pending, max(0, size-len(c.pending)))
	for len(c.pending) < size && !c.atEOF {
		n, err := c.source.Read(c.pending[len(c.pending):size])
		c.pending, c.atEOF = c.pending[:len(c.pending)+n], errors.Is(err, io.EOF)
		if err != nil && !c.atEOF {
			return err
		}
	}
	return nil
}

// growUntil reads on until it has enough, the file ends, or no row could be longer.
func (c *chunker) growUntil(enough func() bool) error {
	err := c.fill(min(max(firstChunkSize, c.taken/32), chunkSize))
	for err == nil && !enough() && !c.atEOF && len(c.pending) < maxPending {
		err = c.fill(min(2*len(c.pending), maxPending))
	}
	return err
}

// take returns the first n pending bytes, once they prove to be text.
func (c *chunker) take(n int) ([]byte, error) {
	taken := c.pending[:n]
	if offset, err := c.source.check(bulk.View(taken)); err != nil {
		return nil, c.errorAt(offset, err)
	}
	c.pending, c.line = c.pending[n:], c.line+countLines(bulk.View(taken))
	c.last, c.taken = taken[n-1], c.taken+n
	return taken, nil
}

// narrow makes the first n pending bytes all that is left of the file. They are
// read again in chunks, so that cutting one does not move all the others.
func (c *chunker) narrow(n int) {
	c.source = &decoded{bytes.NewReader(c.pending[:n]), c.source.damaged}
	c.pending, c.atEOF = nil, false
}

// table completes the table of a text file.
func (c *chunker) table(t table, s syntax) *table {
	t.next, t.endsInLineBreak = c.batches(s), func() bool { return isLineEnd(c.last) }
	return &t
}

// batches returns what [table.next] is for a text file.
func (c *chunker) batches(s syntax) func(*[]byte) (batch, error) {
	return func(buffer *[]byte) (batch, error) {
		var n int
		var malformed error
		err := c.growUntil(func() bool {
			n, malformed = s.cut(c.text(), c.atEOF)
			return n > 0 || malformed != nil
		})
		switch {
		case err != nil:
			return nil, err
		case malformed != nil:
			return nil, c.errorAt(n, malformed)
		case n == 0 && c.atEOF:
			return nil, io.EOF
		case n == 0:
			return nil, c.tooLong()
		}
		line := c.line
		chunk, err := c.take(n)
		// The chunk keeps its memory, and what is pending moves to the buffer's.
		*buffer, c.pending = chunk, append((*buffer)[:0], c.pending...)
		return func(r *record) iter.Seq[error] { return s.records(bulk.View(chunk), line, r) }, err
	}
}

func (c *chunker) tooLong() error {
	return c.errorAt(0, rowTooLong().Hint("a quote or a bracket that is never closed makes one row of all that follows; if quotes are just text, give --quote none"))
}

// errorAt gives an error the file and line of an offset in the pending text.
func (c *chunker) errorAt(offset int, err error) error {
	return located(c.name, c.line+countLines(c.text()[:offset]), err)
}
