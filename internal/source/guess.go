package source

import (
	"cmp"

	"asof/internal/fault"
)

// guess is how a pass reads what one record cannot settle.
type guess struct {
	dateOrder  traits
	styles     []style // by the place of a column
	footerLine int     // on which the rows of --skip-footer start; 0 for none
}

func (g *guess) styleOf(column int) style {
	if column < len(g.styles) {
		return g.styles[column]
	}
	return style{}
}

func (g *guess) isFooter(line int) bool { return g.footerLine > 0 && line >= g.footerLine }

// sample takes the first batch of a file for all of it, to have a guess.
// It leaves out --jq, which may fail on cells that are not yet typed as they will be.
func (r *reader[T]) sample(f *file, t *table, first *output[T]) error {
	if err := r.newWorker(f, t).read(first); err != nil {
		return err
	}
	styles, _, err := r.settleColumns([]*file{{survey: first.survey, separator: t.separator}})
	if err != nil {
		return err
	}
	f.guess.dateOrder, _ = first.survey.dateOrder(f.name, r.Dialect.dateOrder) // the rest may settle a doubt
	f.guess.styles, f.isSampled = styles[0], true
	return nil
}

// settleColumns finds the style of each column of the files, from all that they
// have shown. With a refusal, it still returns the likeliest styles.
func (r *reader[T]) settleColumns(files []*file) (styles [][]style, refusal, err error) {
	byName := map[string]*tally{}
	for _, f := range files {
		for _, t := range f.survey.tallies() {
			byName[t.column.name] = cmp.Or(byName[t.column.name], new(tally))
			byName[t.column.name].merge(t)
		}
	}
	asText := map[string]traits{}
	for name, t := range byName {
		if asText[name], err = r.known.keptAsText(t); err != nil {
			return nil, nil, err
		}
	}
	shown := make([]traits, len(files))
	var shownByAll traits
	for i, f := range files {
		for _, t := range f.survey.tallies() {
			// A stray 1.5 among remarks says nothing of how the file writes amounts.
			if !asText[t.column.name].has(number) && !t.column.isExported && t.isMostly(number) {
				shown[i] |= t.seen
			}
		}
		shownByAll |= shown[i]
	}
	elsewhere := decimalNamed(r.known.Decimal)
	if shownByAll.has(fitsPoint | fitsComma) {
		elsewhere = shownByAll.mark()
	}
	r.decimal = cmp.Or(r.Dialect.decimal, shownByAll.mark())
	for i, f := range files {
		m := marks{r.Dialect.decimal, shown[i], elsewhere, f.separator}
		styles = append(styles, make([]style, len(f.survey.columns)))
		for column, t := range f.survey.tallies() {
			var doubt error
			styles[i][column], doubt = m.settle(style{asText: asText[t.column.name]}, t, f.name)
			refusal = cmp.Or(refusal, doubt)
		}
	}
	return styles, refusal, nil
}

// confirmStyles compares the styles that a file was read in with those that it proved to have.
func (r *reader[T]) confirmStyles(f *file, styles []style) {
	for column, t := range f.survey.tallies() {
		r.guessedWrong = r.guessedWrong || !styles[column].agrees(f.guess.styleOf(column), t.seen)
		if t.seen.has(missingWord &^ styles[column].asText) {
			r.missingCells += int64(t.count(missingWord))
			r.missingFields.add(t.column.name)
		}
	}
	f.guess.styles = styles
}

// noteTyped sums up what the cells of a grid have shown.
func (r *reader[T]) noteTyped(f *file) {
	for _, t := range f.survey.typed {
		if t.seen.has(missingWord) {
			r.missingCells += int64(t.count(missingWord))
			r.missingFields.add(t.column.name)
		}
		if t.seen.has(number) && !t.seen.has(leadingZero) {
			r.numbersAsText.add(t.column.name)
		}
	}
}

// confirmDates takes over the problems of a file if its dates were read right.
// Under a wrong order a good row may seem bad, as a period that runs backwards.
func (r *reader[T]) confirmDates(f *file, problems *fault.Problems) error {
	order, refusal := f.survey.dateOrder(f.name, r.Dialect.dateOrder)
	switch {
	case refusal != nil:
	case order != f.guess.dateOrder && f.survey.dates.seen.has(doubtfulDate):
		r.guessedWrong = true
	default:
		r.problems.Merge(problems)
	}
	f.guess.dateOrder = order
	return refusal
}
