package source

import (
	"fmt"
	"slices"
	"strings"

	"asof/internal/fault"
)

// shownProblems is how many bad rows an error spells out.
const shownProblems = 20

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, format, args...)
}

// located puts the place of an error before it.
func located(file string, line int, err error) error {
	return fmt.Errorf("%s line %d: %w", file, line, err)
}

func rowTooLong() *fault.Error { return invalid("the row is past the limit of 16 MiB") }

func tooManyFields() *fault.Error { return invalid("the fields are past the limit of 10,000") }

// flaw is an error at an offset in some text, past which the file cannot be read.
type flaw struct {
	offset int
	err    error
}

// problems collects the errors of bad rows.
type problems struct {
	first []error
	count int
}

func (p *problems) add(err error) { p.merge(problems{[]error{err}, 1}) }

func (p *problems) merge(more problems) {
	p.first = append(p.first, more.first[:min(len(more.first), shownProblems-len(p.first))]...)
	p.count += more.count
}

// err returns them all as one error, or nil.
func (p *problems) err() error {
	switch p.count {
	case 0:
		return nil
	case 1:
		return p.first[0]
	}
	var lines, hints []string
	for _, err := range p.first {
		lines = append(lines, err.Error())
		for _, hint := range fault.Hints(err) {
			if !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	if more := p.count - len(p.first); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	all := invalid("%d bad rows:\n  %s", p.count, strings.Join(lines, "\n  "))
	for _, hint := range hints {
		all = all.Hint("%s", hint)
	}
	return all
}
