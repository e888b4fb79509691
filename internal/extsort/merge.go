package extsort

import (
	"slices"
	"strings"
)

// merge visits the records of runs in order, and frees their room as it goes if it may.
func merge(runs []*run, frees bool, visit func(key, value string) error) error {
	var readers []*runReader
	for i, r := range runs {
		reader := &runReader{run: *r, number: i, frees: frees}
		if _, err := reader.advance(); err != nil {
			return err
		}
		readers = append(readers, reader)
	}
	// There are few runs, so a sorted list takes fewer comparisons than a heap.
	for slices.SortFunc(readers, compareReaders); len(readers) > 0; {
		first, rest := readers[0], readers[1:]
		if err := visit(first.key, first.value); err != nil {
			return err
		}
		switch more, err := first.advance(); {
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
	if order := strings.Compare(a.key, b.key); order != 0 {
		return order
	}
	return a.number - b.number
}
