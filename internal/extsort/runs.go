package extsort

import (
	"cmp"
	"container/heap"
	"fmt"
	"io"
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
	var heads runHeap
	for i, frames := range r.list {
		head := &runHead{run: i, frames: frames}
		if _, err := r.advance(head); err != nil {
			return err
		}
		heads = append(heads, head)
	}
	for heap.Init(&heads); len(heads) > 0; {
		head := heads[0]
		if err := visit(head.key, head.value); err != nil {
			return err
		}
		switch more, err := r.advance(head); {
		case err != nil:
			return err
		case more:
			heap.Fix(&heads, 0)
		default:
			heap.Pop(&heads)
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
		var text strings.Builder
		text.Grow(int(next.size))
		if n, err := io.CopyBuffer(&text, io.NewSectionReader(r.file, next.offset, next.size), r.buffer[:cap(r.buffer)]); n != next.size {
			return false, fmt.Errorf("cannot read a temporary file back: %w", cmp.Or(err, io.ErrUnexpectedEOF))
		}
		head.frames, head.rest = head.frames[1:], text.String()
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

type runHeap []*runHead

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(x any)   { *h = append(*h, x.(*runHead)) }

func (h runHeap) Less(i, j int) bool {
	order := strings.Compare(h[i].key, h[j].key)
	return order < 0 || order == 0 && h[i].run < h[j].run
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
