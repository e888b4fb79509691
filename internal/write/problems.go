package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/timeline"
)

const shownProblems = 20

// problems collects bad rows of one sort: the first few in the files, and a count.
type problems struct {
	kind                fault.Kind
	noun, summary, hint string

	count int64
	first []problem
}

type problem struct {
	origin timeline.Origin
	text   string
}

func compareOrigins(a, b timeline.Origin) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

func (p *problems) add(origin timeline.Origin, describe func() string) {
	if p.count++; len(p.first) < shownProblems || compareOrigins(origin, p.first[shownProblems-1].origin) < 0 {
		p.keep(problem{origin, describe()})
	}
}

func (p *problems) merge(other *problems) {
	p.count += other.count
	p.keep(other.first...)
}

func (p *problems) keep(more ...problem) {
	p.first = append(p.first, more...)
	slices.SortFunc(p.first, func(a, b problem) int { return cmp.Or(compareOrigins(a.origin, b.origin), cmp.Compare(a.text, b.text)) })
	p.first = p.first[:min(len(p.first), shownProblems)]
}

func (p *problems) err() error {
	if p.count == 0 {
		return nil
	}
	if p.count == 1 && p.hint == "" {
		return fault.New(p.kind, "%s", p.first[0].text)
	}
	lines := []string{fmt.Sprintf("%s %s:", fault.Count(p.count, p.noun), p.summary)}
	for _, problem := range p.first {
		lines = append(lines, problem.text)
	}
	if more := p.count - int64(len(p.first)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	err := fault.New(p.kind, "%s", strings.Join(lines, "\n  "))
	if p.hint == "" {
		return err
	}
	return err.Hint("%s", p.hint)
}
