package extsort

import (
	"fmt"
	"slices"
	"strings"

	"asof/internal/scratch"
)

// frameSize is how much of a run is written or read at a time. A frame holds whole records.
const frameSize = 128 << 10

// runs are sorted lists of records, one after another in a temporary file.
type runs struct {
	file    *scratch.File
	size    int64
	list    [][]frame
	current []frame
	buffer  []byte
}

type frame struct{ offset, size int64 }

func (r *runs) add(record string) error {
	if r.buffer = append(r.buffer, record...); len(r.buffer) >= frameSize {
		return r.writeFrame()
	}
	return nil
}

func (r *runs) writeFrame() (err error) {
	if r.file == nil {
		if r.file, err = scratch.New(); err != nil {
			return err
		}
	}
	if _, err := r.file.Write(r.buffer); err != nil {
		return fmt.Errorf("cannot write a temporary file (TMPDIR names the folder): %w", err)
	}
	r.current = append(r.current, frame{r.size, int64(len(r.buffer))})
	r.size, r.buffer = r.size+int64(len(r.buffer)), r.buffer[:0]
	return nil
}

// end closes the current run.
func (r *runs) end() (err error) {
	if len(r.buffer) > 0 {
		err = r.writeFrame()
	}
	r.list, r.current = append(r.list, r.current), nil
	return err
}

func (r *runs) close() {
	if r.file != nil {
		_ = r.file.Close() // nothing in it is wanted any more
	}
}

func (r *runs) merge(visit func(key, value string) error) error {
	var heads []*runHead
	for i, frames := range r.list {
		head := &runHead{run: i, frames: frames}
		if _, err := r.advance(head); err != nil {
			return err
		}
		heads = append(heads, head)
	}
	// There are few runs, so a sorted list takes fewer comparisons than a heap.
	for slices.SortFunc(heads, compareHeads); len(heads) > 0; {
		head, rest := heads[0], heads[1:]
		if err := visit(head.key, head.value); err != nil {
			return err
		}
		switch more, err := r.advance(head); {
		case err != nil:
			return err
		case more:
			place, _ := slices.BinarySearchFunc(rest, head, compareHeads)
			copy(heads, rest[:place])
			heads[place] = head
		default:
			heads = rest
		}
	}
	return nil
}

func (r *runs) advance(head *runHead) (more bool, err error) {
	if head.rest == "" {
		if len(head.frames) == 0 {
			return false, nil
		}
		next := head.frames[0]
		text := make([]byte, next.size)
		if _, err := r.file.ReadAt(text, next.offset); err != nil {
			return false, fmt.Errorf("cannot read a temporary file back: %w", err)
		}
		head.frames, head.rest = head.frames[1:], asString(text)
	}
	head.key, head.value, head.rest = cutRecord(head.rest)
	return true, nil
}

// runHead is the next record of a run.
type runHead struct {
	key, value, rest string
	run              int
	frames           []frame
}

func compareHeads(a, b *runHead) int {
	if order := strings.Compare(a.key, b.key); order != 0 {
		return order
	}
	return a.run - b.run
}
