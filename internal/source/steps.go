package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// Step is one line of a repair.
type Step struct {
	Type, ID string // Type is "" if the line gives none
	Step     timeline.Step
	Fields   []string // of the data, in written order
}

var stepKeys = []string{"op", "id", "type", "valid_at", "event_type", "data", "replace", "end", "until", "move_to", "retract"}

// Steps reads the steps of a repair. In a table, data is a cell of JSON.
func Steps(ctx context.Context, in Input) ([]Step, error) {
	var steps []Step
	add := func(batch []Step) error {
		for _, step := range batch {
			step.Step.Index = len(steps)
			steps = append(steps, step)
		}
		return nil
	}
	sink := Sink[Step]{add, func() { steps = nil }}
	r := reader[Step]{Input: in, sink: sink, wanted: [][]string{{"id"}, {"valid_at"}, {"data"}}, bind: bindSteps}
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	return steps, nil
}

func bindSteps(h *header) (binding[Step], error) {
	for column, name := range h.names {
		key := h.folded[column]
		switch {
		case h.unnamed[column]:
		case !slices.Contains(stepKeys, key):
			return binding[Step]{}, invalid("a step has no key %s; its keys are %s", fault.Quote(name), strings.Join(stepKeys, ", ")).Suggest(name, stepKeys)
		case h.find(key) != column:
			return binding[Step]{}, invalid("the key %s comes twice", fault.Quote(key))
		}
	}
	if h.find("id") == absent {
		return binding[Step]{}, h.lacks("a step needs an id")
	}
	return binding[Step]{appendStep, func() {}}, nil
}

// stepLine is a step as it was written.
type stepLine struct {
	op, id, entityType, eventType string
	validAt, until, moveTo        instant.Time
	data                          []doc.Member
	hasData                       bool
	replace, end, retract         bool
}

func appendStep(steps []Step, r *record) ([]Step, error) {
	line, err := readStepLine(r)
	if err == nil {
		err = line.check()
	}
	if err != nil {
		return steps, err
	}
	step := timeline.Step{Verb: timeline.Recreate, At: line.validAt, MoveTo: line.moveTo, Origin: timeline.Origin{File: r.file, Line: r.line}}
	if line.op == timeline.Amend.String() {
		step.Verb = timeline.Amend
	}
	step.Change = timeline.Change{Kind: line.kind(), Until: line.until, EventType: line.eventType}
	if line.hasData {
		step.Change.Data = doc.NewObject(line.data)
	}
	return append(steps, Step{line.entityType, line.id, step, doc.NamesOf(line.data)}), nil
}

func (l *stepLine) kind() timeline.Kind {
	switch {
	case l.retract:
		return timeline.Retract
	case l.end:
		return timeline.End
	case l.replace:
		return timeline.Replace
	case l.hasData:
		return timeline.Patch
	}
	return 0
}

// check refuses a step that says nothing, or contradicts itself.
func (l *stepLine) check() error {
	isAmend, hasUntil, moves := l.op == timeline.Amend.String(), l.until != instant.None, l.moveTo != instant.None
	switch {
	case !isAmend && l.op != timeline.Recreate.String():
		return invalid("op is recreate or amend, not %s", fault.Quote(l.op))
	case !isAmend && l.validAt == instant.None:
		return invalid("a recreate step needs valid_at")
	case isAmend && (hasUntil || moves || l.retract):
		return invalid("until, move_to and retract go with the op recreate, not amend")
	case l.retract && (l.hasData || l.replace || l.end || hasUntil || moves):
		return invalid("retract goes with none of data, replace, end, until and move_to")
	case moves && (l.replace || l.end || hasUntil):
		return invalid("move_to goes with none of replace, end and until")
	case l.end && (l.hasData || l.replace):
		return invalid("end goes with neither data nor replace")
	case l.replace && !l.hasData:
		return invalid("replace needs data")
	case l.kind() == 0 && !moves:
		return invalid("the step says nothing: it needs data, end, move_to or retract")
	case hasUntil && l.until <= l.validAt:
		return invalid("until must be after valid_at")
	}
	return nil
}

// stepReader reads the keys of a step, and keeps the first error. What it
// returns outlives the record.
type stepReader struct {
	*record
	err error
}

func readStepLine(r *record) (*stepLine, error) {
	for column, unnamed := range r.header.unnamed {
		if unnamed && isFilled(r.cells[column]) {
			return nil, r.inColumn(column, invalid("%s is under no key", fault.Quote(r.cells[column])))
		}
	}
	s := stepReader{record: r}
	id, err := r.readID([]int{r.header.find("id")})
	s.err = err
	line := &stepLine{
		id: strings.Clone(id), op: cmp.Or(strings.ToLower(s.word("op")), timeline.Recreate.String()),
		entityType: s.word("type"), eventType: s.word("event_type"),
		validAt: s.instant("valid_at"), until: s.expiry(), moveTo: s.instant("move_to"),
		replace: s.flag("replace"), end: s.flag("end"), retract: s.flag("retract"),
	}
	line.data, line.hasData = s.data()
	return line, s.err
}

func (s *stepReader) fail(column int, err error) { s.err = cmp.Or(s.err, s.inColumn(column, err)) }

// cell returns the column of a key, and its text unless that counts as empty.
func (s *stepReader) cell(key string) (column int, text string) {
	column = s.header.find(key)
	text = strings.TrimSpace(s.text(column))
	if s.dialect.isEmpty(text) {
		return column, ""
	}
	return column, text
}

func (s *stepReader) word(key string) string {
	column, text := s.cell(key)
	if text != "" && s.header.typed && doc.Value(s.cells[column]).Kind() != doc.KindText {
		s.fail(column, invalid("expected text, not %s", fault.Quote(text)))
	}
	return strings.Clone(text)
}

func (s *stepReader) flag(key string) bool {
	column, text := s.cell(key)
	value := doc.Infer(text)
	if text != "" && value.Kind() != doc.KindBool {
		s.fail(column, invalid("expected true or false, not %s", fault.Quote(text)))
	}
	return value == doc.True
}

func (s *stepReader) instant(key string) instant.Time {
	t, err := s.time(s.header.find(key), instant.None)
	s.err = cmp.Or(s.err, err)
	return t
}

func (s *stepReader) expiry() instant.Time {
	if _, text := s.cell("until"); strings.EqualFold(text, "forever") {
		return instant.Forever
	}
	return s.instant("until")
}

func (s *stepReader) data() (members []doc.Member, ok bool) {
	column, text := s.cell("data")
	if text == "" {
		return nil, false
	}
	if s.header.typed {
		text = writtenMember(s.json, column) // the cell has its members sorted
	}
	members, err := doc.ParseMembers(strings.Clone(text))
	if err != nil {
		s.fail(column, err)
	}
	for _, m := range members {
		if doc.IsReserved(m.Name) {
			s.fail(column, invalid("the name %s is reserved", fault.Quote(m.Name)))
		}
	}
	return members, true
}

// writtenMember returns the text of the value at an index of a valid JSON object.
func writtenMember(object string, index int) string {
	decoder := jsontext.NewDecoder(strings.NewReader(object))
	_, err := decoder.ReadToken()
	var value jsontext.Value
	for read := 0; err == nil && read < 2*(index+1); read++ { // names and values alternate
		value, err = decoder.ReadValue()
	}
	return string(value)
}
