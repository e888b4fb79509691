package scratch

import (
	"io"
	"time"
)

const (
	// A reader that needs more than patience for a chunk is not waited for.
	chunkSize = 1 << 20
	patience  = 100 * time.Millisecond
)

// Backlog is a writer that does not wait for a slow reader. Once a write has stalled, what
// follows goes to a temporary file until [Backlog.Flush]. If there is no room for that, it waits after all.
type Backlog struct {
	// Room keeps an endless answer from filling the disk. It starts at 1 GiB.
	Room int

	w         io.Writer
	chunk     []byte     // a copy, as a stalled write outlasts the call that gave it
	stalled   chan error // gets the result of that write
	isBehind  bool
	file      *File
	size      int // of the file
	hasToWait bool
}

// NewBacklog returns a backlog in front of a writer.
func NewBacklog(w io.Writer) *Backlog { return &Backlog{Room: 1 << 30, w: w} }

// Write must not be called again after an error.
func (b *Backlog) Write(text []byte) (written int, err error) {
	for err == nil && written < len(text) {
		var n int
		switch chunk := text[written:min(written+chunkSize, len(text))]; {
		case b.hasToWait:
			n, err = b.w.Write(chunk)
		case b.isBehind:
			n, err = b.setAside(chunk)
		default:
			n, err = len(chunk), b.offer(chunk)
		}
		written += n
	}
	return written, err
}

// offer writes a chunk, and waits only a while for that to finish.
func (b *Backlog) offer(chunk []byte) error {
	b.chunk = append(b.chunk[:0], chunk...)
	result := make(chan error, 1)
	go func() {
		_, err := b.w.Write(b.chunk)
		result <- err
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(patience):
		b.stalled, b.isBehind = result, true
		return nil
	}
}

func (b *Backlog) setAside(chunk []byte) (n int, err error) {
	select {
	case err = <-b.stalled:
		b.stalled = nil
	default:
	}
	if err != nil { // the reader has gone, so there is no use in going on
		b.discard()
		return 0, err
	}
	if b.file == nil {
		b.file, err = New()
	}
	if err == nil {
		n, err = b.file.Write(chunk)
	}
	b.size += n
	if err != nil || b.size >= b.Room {
		b.hasToWait = true
		return n, b.Flush()
	}
	return n, nil
}

// IsBehind reports whether Flush has anything to do.
func (b *Backlog) IsBehind() bool { return b.isBehind }

// Flush waits until the reader has been given all that was written.
func (b *Backlog) Flush() error {
	defer b.discard()
	if b.stalled != nil {
		if err := <-b.stalled; err != nil {
			return err
		}
	}
	if b.file == nil {
		return nil
	}
	if _, err := b.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(b.w, b.file)
	return err
}

func (b *Backlog) discard() {
	if b.file != nil {
		_ = b.file.Close() // nothing in it is needed any more
	}
	b.file, b.stalled, b.isBehind = nil, nil, false
}
