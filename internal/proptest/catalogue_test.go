package proptest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Values for sorting: of every kind, equal under other spellings, and close together.
var (
	longText      = strings.Repeat("p", 600)
	numberValues  = values(`0, -0, 1, 1.0, 1e0, 1.10, 1.1, -1, -1.5, 10, 9, 0.1, 1e-400, -1e400, 1e400, 9007199254740992, 9007199254740993, 123456789012345678901234567890`)
	textValues    = slices.Concat(values(`"p", "pq", "P", "é", "\uffff", "😀"`), []any{longText + "a", longText + "b"})
	operandValues = slices.Concat(numberValues, textValues, values(`true, false`))
	mixedValues   = slices.Concat(operandValues, values(`"", "1", "true", "p\u0000", "p\u0000q", [1], null`))

	// fieldValues has what each field of a catalogue can hold.
	fieldValues = map[string][]any{
		"group":  values(`1, 1.0, 2, "1", "p", null`),
		"mixed":  mixedValues,
		"number": numberValues,
		"in.ner": values(`1, 2, 3, "p", false`),
	}
	dataFields = slices.Sorted(maps.Keys(fieldValues))
)

// catalogue is a register with many entities, to be filtered, sorted and paged.
type catalogue struct {
	*trial
	size      int // about how many entities it has
	idPadding string
	loadedAt  moment
	indexes   []order
	source    []string // the flags that choose the type or its projection
}

// lastValid is the latest valid time in a catalogue.
const lastValid moment = 12

// newCatalogue loads a catalogue. In some, it is a projection that is read.
func newCatalogue(tr *trial, size, idLength int) *catalogue {
	cat := &catalogue{trial: tr, size: size, idPadding: strings.Repeat("i", idLength)}
	tr.write(line("register", "all-fields", "group=1", "mixed=1", "number=1", `in:={"ner":1}`, "--valid-at", moment(1).String()))
	if tr.seed%3 == 0 {
		tr.write(line("projection", "set", projectionName, "--jq", `select(.group != 2)`))
		cat.source = []string{"--projection", projectionName}
	}
	cat.addIndex()
	cat.load(2 * size)
	cat.loadedAt = tr.now
	cat.addIndex()
	return cat
}

func (cat *catalogue) randomID() string {
	return fmt.Sprint(cat.idPadding, cat.IntN(cat.size+cat.size/4))
}

func (cat *catalogue) randomRow(id string, valid moment) object {
	row := object{"_id": id, "_valid_at": valid.cell(), "_ended": cat.chance(12)}
	for _, field := range dataFields {
		value := pick(cat.trial, fieldValues[field]...)
		if outer, inner, isNested := strings.Cut(field, "."); isNested {
			field, value = outer, object{inner: value}
		}
		if cat.chance(85) && row["_ended"] == false {
			row[field] = value
		}
	}
	return row
}

// load imports inserts, ends and corrections, and returns the commit.
func (cat *catalogue) load(count int) int {
	rows := make([]object, count)
	for i := range rows {
		rows[i] = cat.randomRow(cat.randomID(), cat.between(1, lastValid))
	}
	return cat.loadRows(rows)
}

func (cat *catalogue) loadRows(rows []object) int {
	return cat.write(command{[]string{"import", "-", "--on-duplicate", "last", "--replace"}, jsonLines(rows)}).Commit
}

func (cat *catalogue) addIndex() {
	index := cat.randomOrder(dataFields...)
	if slices.ContainsFunc(cat.indexes, func(other order) bool { return other[0].field == index[0].field }) {
		return
	}
	cat.write(line("index", "add").with(cat.source...).with("--", index.String()))
	cat.indexes = append(cat.indexes, index)
}

// disturb makes a random commit, or two.
func (cat *catalogue) disturb() {
	switch n := cat.IntN(20); {
	case n == 0 && len(cat.indexes) > 0:
		cat.write(line("index", "drop").with(cat.source...).with("--", cat.indexes[0].String()))
		cat.indexes = cat.indexes[1:]
	case n <= 2:
		cat.addIndex()
	case n <= 4:
		if commit := cat.load(4); commit != 0 {
			cat.write(line("revert", fmt.Sprint(commit)))
		}
	default:
		cat.load(1 + cat.size/10)
	}
}

func (cat *catalogue) randomOrder(fields ...string) order {
	return mapped(some(cat.trial, 3, fields...), func(field string) sortKey { return sortKey{field, cat.chance(50), cat.chance(25)} })
}

func (cat *catalogue) randomCondition() condition {
	comparison := pick(cat.trial, "!=", "<", "<=", ">", ">=")
	switch field := pick(cat.trial, dataFields...); cat.IntN(8) {
	case 0:
		return condition{"_id", comparison, cat.randomID()}
	case 1:
		return condition{"_valid_at", pick(cat.trial, comparison, "="), cat.between(1, lastValid).String()}
	case 2:
		return condition{field, "~", pick(cat.trial, "^p", "q$|é")}
	default:
		return cat.conditionOn(field, pick(cat.trial, "=", comparison, comparison))
	}
}

// conditionOn returns a condition with an operand that the field can have.
func (cat *catalogue) conditionOn(field, operator string) condition {
	operands := filtered(fieldValues[field], func(v any) bool {
		return v == nil && strings.Trim(operator, "!") == "=" || kindOf(v) == numbers || slices.Contains(operandValues, v)
	})
	return condition{field, operator, pick(cat.trial, operands...)}
}

// randomRequest returns a request that is often one that an index can serve.
func (cat *catalogue) randomRequest() (r request) {
	switch {
	case len(cat.indexes) > 0 && cat.chance(60):
		r.order = pick(cat.trial, cat.indexes...)
		for len(r.order) > 0 && cat.chance(30) {
			r.conditions, r.order = append(r.conditions, cat.conditionOn(r.order[0].field, "=")), r.order[1:]
		}
		for len(r.order) > 0 && cat.chance(30) {
			r.conditions = append(r.conditions, cat.conditionOn(r.order[0].field, pick(cat.trial, "<", "<=", ">", ">=")))
		}
		if cat.chance(20) {
			r.order = mapped(r.order, func(k sortKey) sortKey { return sortKey{k.field, !k.descending, !k.nullsFirst} })
		}
	case cat.chance(80):
		r.order = cat.randomOrder(append([]string{"_id", "_valid_at", "_recorded_at"}, dataFields...)...)
	}
	for cat.chance(25) {
		r.conditions = append(r.conditions, cat.randomCondition())
	}
	return r
}

func (cat *catalogue) randomPin() pin {
	past := func() moment { return pick(cat.trial, unset, unset, cat.between(cat.loadedAt, cat.now)) }
	return pin{pick(cat.trial, unset, cat.between(1, lastValid)), past(), past()}
}

// list returns a reading command on the catalogue's source.
func (cat *catalogue) list(args ...string) command { return line(args...).with(cat.source...) }
