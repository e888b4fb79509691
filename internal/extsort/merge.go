package extsort

import (
	"cmp"
	"slices"
	"strings"
)

// merge visits the records of runs in order. If truncates is set, it shortens their
// files as it goes.
func merge(runs []*run, truncates bool, visit func(key, value string) error) error {
	var readers []*runReader
	for i, r := range runs {
		reader := &runReader{run: *r, number: i, truncates: truncates}
		if _, err := reader.advance(); err != nil {
			return err
		}
		readers = append(readers, reader)
	}
	// There are few runs, so a sorted list takes fewer comparisons than a heap.
	slices.SortFunc(readers, compareReaders)
	for len(readers) > 0 {
		first, rest := readers[0], readers[1:]
		if err := visit(first.key, first.value); err != nil {
			return err
		}
		more, err := first.advance()
		switch {
		case err != nil:
			return err
		case more:
			place, _ := slices.BinarySearchFunc(rest, first, compareReaders)
			copy(readers, rest[:place])
			readers[place] = first
		default:
			readers = rest
		}
	}
	return nil
}

func compareReaders(a, b *runReader) int {
	return cmp.Or(strings.Compare(a.key, b.key), a.number-b.number)
}
