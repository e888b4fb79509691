package source

import (
	"errors"
	"io"
	"slices"

	"asof/internal/doc"
)

const (
	// chunkSize keeps a chunk and its rows within a core's cache.
	chunkSize = 128 << 10
	// maxPending leaves room for what surrounds the longest row.
	maxPending = doc.MaxSize + chunkSize
)

// format is the syntax of one file.
type format interface {
	// cut returns the length of the whole records with which text starts, which
	// may be 0. The next call gets the text that follows those.
	cut(text string, atEOF bool) (int, *flaw)
	// newScanner returns a scanner for one goroutine.
	newScanner() scanner
}

// scanner reads the records of the chunks that its format has cut.
type scanner interface {
	start(text string, line int)
	// next fills r with the next record that is not empty. An error is about that
	// record alone, unless it is [io.EOF].
	next(r *record) error
}

// chunk is a run of whole records.
type chunk struct {
	text []byte
	line int // on which it starts
}

// chunker holds the text of a file that has been read but not yet handed out.
type chunker struct {
	name    string
	source  io.Reader
	pending chunk
	atEOF   bool
}

func (c *chunker) text() string { return view(c.pending.text) }

// fill reads until size bytes are pending, or the file ends.
func (c *chunker) fill(size int) error {
	text := slices.Grow(c.pending.text, max(0, size-len(c.pending.text)))
	for len(text) < size && !c.atEOF {
		n, err := c.source.Read(text[len(text):size])
		text = text[:len(text)+n]
		if c.atEOF = errors.Is(err, io.EOF); err != nil && !c.atEOF {
			return err
		}
	}
	c.pending.text = text
	return nil
}

// canGrow reports whether more text may be read without handing any out.
func (c *chunker) canGrow() bool { return !c.atEOF && len(c.pending.text) < maxPending }

func (c *chunker) grow() error {
	return c.fill(min(max(2*len(c.pending.text), chunkSize), maxPending))
}

// skip drops the first n pending bytes.
func (c *chunker) skip(n int) {
	c.pending = chunk{c.pending.text[n:], c.pending.line + countLines(c.text()[:n])}
}

// next returns the next chunk, or [io.EOF]. It takes over the spare buffer.
func (c *chunker) next(f format, spare []byte) (chunk, error) {
	err := c.fill(chunkSize)
	for ; err == nil; err = c.grow() {
		n, flaw := f.cut(c.text(), c.atEOF)
		switch {
		case flaw != nil:
			return chunk{}, c.pending.locate(c.name, flaw)
		case n > 0:
			whole := chunk{c.pending.text[:n], c.pending.line}
			c.skip(n)
			c.pending.text = append(spare[:0], c.pending.text...)
			return whole, nil
		case c.atEOF:
			return chunk{}, io.EOF
		case !c.canGrow():
			return chunk{}, c.tooLong()
		}
	}
	return chunk{}, err
}

func (c *chunker) tooLong() error {
	return located(c.name, c.pending.line, rowTooLong().Hint("a quote or a bracket that is never closed makes one row of all that follows"))
}

// locate returns the error of a flaw in the chunk, with its file and line.
func (c chunk) locate(file string, f *flaw) error {
	return located(file, c.line+countLines(view(c.text[:f.offset])), f.err)
}
