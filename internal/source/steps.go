package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/timeline"
)

// Step is one line of a repair.
type Step struct {
	Type, ID string // Type is "" if the line gives none; ID is as written, for [Known.MatchID]
	Step     timeline.Step
	HasOp    bool     // the line named its verb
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
	r := reader[Step]{Input: in, sink: sink, known: new(Known), wanted: [][]string{{"id"}, {"valid_at"}, {"data"}}, bind: bindSteps}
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
			return binding[Step]{}, noSuchKey(h, name)
		case h.find(key) != column:
			return binding[Step]{}, invalid("the key %s comes twice", fault.Quote(key))
		}
	}
	if h.find("id") == absent {
		return binding[Step]{}, h.lacks("a step needs an id")
	}
	return binding[Step]{convert: appendStep, announce: func() {}}, nil
}

// noSuchKey tells a mistyped key from a field that stands outside data.
func noSuchKey(h *header, name string) error {
	err := invalid("a step has no key %s; its keys are %s", fault.Quote(name), strings.Join(stepKeys, ", "))
	isNear := func(key string) bool { return 2*levenshtein.ComputeDistance(field.Fold(name), key) <= len(key) }
	if slices.ContainsFunc(stepKeys, isNear) {
		err = err.Suggest(name, stepKeys)
	}
	if h.find("data") != absent {
		return err
	}
	var keys, fields []string
	for column, written := range h.names {
		switch quoted := string(doc.Text(written)); {
		case h.unnamed[column]:
		case slices.Contains(stepKeys, h.folded[column]):
			keys = append(keys, quoted)
		default:
			fields = append(fields, quoted)
		}
	}
	program := "{" + strings.Join(append(keys, `"data": {`+strings.Join(fields, ", ")+"}"), ", ") + "}"
	return err.Hint("fields go in data; if these columns are fields, give %s", printable.Flag("jq", program))
}

func appendStep(steps []Step, r *record) ([]Step, error) {
	for column, unnamed := range r.header.unnamed {
		if unnamed && isFilled(r.cells[column]) {
			return steps, r.inColumn(column, invalid("%s is under no key", fault.Quote(r.cells[column])))
		}
	}
	column := r.header.find("id")
	key, err := r.readKey([]int{column})
	id := strings.Clone(key.id())
	s := stepReader{r, cmp.Or(err, r.inColumn(column, timeline.CheckID(id)))}
	op, entityType, eventType := strings.ToLower(s.word("op")), s.word("type"), s.word("event_type")
	line := timeline.Request{
		Verb: timeline.Recreate, At: s.instant("valid_at"), Until: s.expiry(), MoveTo: s.instant("move_to"),
		Replace: s.flag("replace"), End: s.flag("end"), Retract: s.flag("retract"),
	}
	var data []doc.Member
	data, line.HasData = s.data()
	switch {
	case s.err != nil:
		return steps, s.err
	case op == timeline.Amend.String():
		line.Verb = timeline.Amend
	case op != timeline.Recreate.String() && op != "":
		return steps, invalid("op is recreate or amend, not %s", fault.Quote(op))
	}
	if err := line.Check(func(key string) string { return key }); err != nil {
		return steps, err
	}
	step := timeline.Step{Verb: line.Verb, At: line.At, MoveTo: line.MoveTo, Origin: timeline.Origin{File: r.file, Line: r.line}}
	step.Change = timeline.Change{Kind: line.Kind(), Until: line.Until, EventType: eventType}
	if line.HasData {
		step.Change.Data = doc.NewObject(data)
	}
	return append(steps, Step{entityType, id, step, op != "", doc.NamesOf(data)}), nil
}

// stepReader reads the keys of a step, and keeps the first error. What it
// returns outlives the record.
type stepReader struct {
	*record
	err error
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
	var written map[string]jsontext.Value
	if s.json != "" && json.Unmarshal([]byte(s.json), &written) == nil {
		text = string(written[s.names[column]]) // the cell has its members sorted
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
