package extsort

import (
	"cmp"
	"slices"
	"strings"
)

// merger is the readers of runs that have a record left, in the order of those records.
// There are few runs, so a sorted list takes fewer comparisons than a heap.
type merger []*runReader

// newMerger starts to read runs. If truncates is set, their files shrink as they are read.
func newMerger(runs []*run, truncates bool) (m merger, _ error) {
	for i, r := range runs {
		reader := &runReader{run: *r, number: i, truncates: truncates}
		if _, err := reader.advance(); err != nil {
			return nil, err
		}
		m = append(m, reader)
	}
	slices.SortFunc(m, compareReaders)
	return m, nil
}

// next visits the first record, and moves on.
func (m *merger) next(visit func(key, value string) error) error {
	first, rest := (*m)[0], (*m)[1:]
	if err := visit(first.key, first.value); err != nil {
		return err
	}
	more, err := first.advance()
	if !more {
		*m = rest
		return err
	}
	place, _ := slices.BinarySearchFunc(rest, first, compareReaders)
	copy(*m, rest[:place])
	(*m)[place] = first
	return nil
}

func compareReaders(a, b *runReader) int {
	return cmp.Or(strings.Compare(a.key, b.key), a.number-b.number)
}
