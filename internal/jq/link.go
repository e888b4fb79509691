package jq

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"asof/internal/doc"
)

// The parent sends a batch as a message with the program's text, one with the names
// of its variables, one for each state with their values, and one with the text
// endOfBatch. The child answers each state with a result, or with the text of an error.
type message struct {
	text   string
	object doc.Object
}

const endOfBatch = "end"

// link carries messages between two processes, as strings after their lengths.
// One goroutine may send while another receives.
type link struct {
	in     *bufio.Reader
	out    *bufio.Writer
	buffer []byte
	last   [3]string // the parts of the last message, whose shape the next most often shares
}

func newLink(in io.Reader, out io.Writer) *link {
	const pipeSize = 64 << 10
	return &link{in: bufio.NewReaderSize(in, pipeSize), out: bufio.NewWriterSize(out, pipeSize)}
}

// send leaves its errors for the next flush of out to report.
func (l *link) send(m message) {
	for _, part := range [...]string{m.text, string(m.object.Shape), m.object.Values} {
		_, _ = l.out.Write(binary.AppendUvarint(l.out.AvailableBuffer(), uint64(len(part))))
		_, _ = l.out.WriteString(part)
	}
}

func (l *link) receive() (message, error) {
	for i := range l.last {
		length, err := binary.ReadUvarint(l.in)
		if err != nil {
			return message{}, err
		}
		l.buffer = slices.Grow(l.buffer[:0], int(length))[:length]
		if _, err := io.ReadFull(l.in, l.buffer); err != nil {
			return message{}, err
		}
		if string(l.buffer) != l.last[i] {
			l.last[i] = string(l.buffer)
		}
	}
	return message{l.last[0], doc.Object{Shape: doc.Shape(l.last[1]), Values: l.last[2]}}, nil
}
