package sqlview

import (
	"fmt"
	"strings"
)

// sqlNames numbers all the names that SQL cannot tell apart. If one of them kept
// its name, a query that meant another would get a wrong answer and no error.
func sqlNames[T any](items []T, nameOf func(T) string) []string {
	names, counts, taken := make([]string, len(items)), map[string]int{}, nameSet{}
	for i, item := range items {
		names[i] = strings.ReplaceAll(nameOf(item), "\x00", "")
		counts[strings.ToLower(names[i])]++
		taken[strings.ToLower(names[i])] = true
	}
	for i, name := range names {
		if counts[strings.ToLower(name)] > 1 {
			names[i] = taken.numbered(name, 1)
		}
	}
	return names
}

// nameSet hands out names that differ in more than letter case.
type nameSet map[string]bool

func (s nameSet) distinct(name string) string {
	if s[strings.ToLower(name)] {
		return s.numbered(name, 2)
	}
	s[strings.ToLower(name)] = true
	return name
}

// numbered adds the first number, from some on, that makes a name new.
func (s nameSet) numbered(name string, from int) string {
	for n := from; ; n++ {
		if numbered := fmt.Sprintf("%s_%d", name, n); !s[strings.ToLower(numbered)] {
			return s.distinct(numbered)
		}
	}
}
