package fault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// shownProblems is how many bad rows an error spells out.
const shownProblems = 20

// Place is where a row stands in the input. File counts from 0.
type Place struct{ File, Line int }

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// Problems collects the errors of bad rows, in any order. It counts them all,
// and keeps the first few of the input. The zero Problems has none.
type Problems struct {
	Count int64
	first []problem
}

type problem struct {
	place Place
	err   error
}

// Add counts a bad row. It calls describe only if the row may be shown.
func (p *Problems) Add(place Place, describe func() error) {
	p.Count++
	if len(p.first) < shownProblems || place.compare(p.first[shownProblems-1].place) < 0 {
		p.keep(problem{place, describe()})
	}
}

// Merge adds the problems of another collector.
func (p *Problems) Merge(other *Problems) {
	p.Count += other.Count
	p.keep(other.first...)
}

func (p *Problems) keep(more ...problem) {
	p.first = append(p.first, more...)
	slices.SortFunc(p.first, func(a, b problem) int {
		return cmp.Or(a.place.compare(b.place), cmp.Compare(a.err.Error(), b.err.Error()))
	})
	p.first = p.first[:min(len(p.first), shownProblems)]
}

// First returns the error of the first bad row, or nil.
func (p *Problems) First() error {
	if p.Count == 0 {
		return nil
	}
	return p.first[0].err
}

// Err returns nil for no problems, the error itself for one, and else their
// [Problems.List].
func (p *Problems) Err(kind Kind, heading string) error {
	if p.Count <= 1 {
		return p.First()
	}
	return p.List(kind, heading)
}

// List returns one error that lists the problems under a heading, such as
// "3 bad rows", with each of their hints once.
func (p *Problems) List(kind Kind, heading string) *Error {
	lines := []string{heading + ":"}
	var hints []string
	for _, problem := range p.first {
		lines = append(lines, problem.err.Error())
		for _, hint := range Hints(problem.err) {
			if !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	if more := p.Count - int64(len(p.first)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	all := New(kind, "%s", strings.Join(lines, "\n  "))
	all.hints = hints
	return all
}
