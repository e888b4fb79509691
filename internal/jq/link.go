package jq

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"asof/internal/doc"
)

// A batch is the program's text, the list of its variables, and the list of its inputs. An input
// is an id with a state, and a list of those for each variable that holds states. A list starts
// with its length. The child answers each input with a result, or with the text of an error.
type message struct {
	text   string
	object doc.Object
}

// link carries messages between two processes, as strings after their lengths.
// One goroutine may send while another receives.
type link struct {
	in     *bufio.Reader
	out    *bufio.Writer
	buffer []byte
}

func newLink(in io.Reader, out io.Writer) *link {
	const pipeSize = 64 << 10
	return &link{in: bufio.NewReaderSize(in, pipeSize), out: bufio.NewWriterSize(out, pipeSize)}
}

// send leaves its errors for the next flush of out to report.
func (l *link) send(m message) {
	for _, part := range [...]string{m.text, string(m.object.Shape), m.object.Values} {
		l.sendNumber(len(part))
		_, _ = l.out.WriteString(part)
	}
}

func (l *link) sendNumber(n int) {
	_, _ = l.out.Write(binary.AppendUvarint(l.out.AvailableBuffer(), uint64(n)))
}

func (l *link) receiveNumber() (int, error) {
	n, err := binary.ReadUvarint(l.in)
	return int(n), err
}

// receive keeps those parts of a message that the next one shares, as its shape mostly does.
func (l *link) receive(m *message) error {
	for _, part := range [...]*string{&m.text, (*string)(&m.object.Shape), &m.object.Values} {
		length, err := l.receiveNumber()
		if err != nil {
			return err
		}
		l.buffer = slices.Grow(l.buffer[:0], length)[:length]
		if _, err := io.ReadFull(l.in, l.buffer); err != nil {
			return err
		}
		if string(l.buffer) != *part {
			*part = string(l.buffer)
		}
	}
	return nil
}
