package pack

import (
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// Decoder reads entries. The zero Decoder is ready for [Decoder.Use], and a copy stays with its pack.
type Decoder struct {
	// SkipData leaves out the data of changes, for readers of states alone.
	SkipData bool

	eventType  string
	shapesText string
	shapes     []doc.Shape
}

// Use prepares for the entries of a pack, whose commit has the given event type.
// It copies what it keeps, as the pack may only be lent.
func (d *Decoder) Use(p *Pack, eventType string) {
	if eventType != d.eventType {
		d.eventType = strings.Clone(eventType)
	}
	if p.Shapes == d.shapesText {
		return // the same strings as before let callers compare shapes by pointer
	}
	d.shapesText, d.shapes = strings.Clone(p.Shapes), make([]doc.Shape, 0, len(d.shapes))
	for shape := range doc.Value(d.shapesText).Elements() {
		d.shapes = append(d.shapes, doc.Shape(shape))
	}
}

// Text returns the entry at a location. If that lies outside the pack, the text is one that fails to decode.
func (p *Pack) Text(at Location) string {
	end := uint64(at.Offset) + uint64(at.Size)
	if end > uint64(len(p.Body)) {
		return ""
	}
	return p.Body[at.Offset:end]
}

// Decode reads the text of one entry into e, whose strings will share its memory.
func (d *Decoder) Decode(e *timeline.Entry, seq int64, text string) error {
	r := reader{Decoder: d, ok: true}
	r.rest = r.inside(text, '[')
	*e = timeline.Entry{Seq: seq, Valid: r.time(), Recorded: r.time()}
	e.Operation = timeline.Operation(r.upTo(int64(timeline.NewToUpend)))
	e.PreviousSeq = r.integer()
	if e.PreviousSeq < 0 { // counted back from the entry, within its commit
		e.PreviousSeq += seq
	}
	e.Origin.Line = int(r.integer())
	e.Change.Kind = timeline.Kind(r.upTo(int64(timeline.Mention)))
	e.Change.Source = timeline.Source(r.upTo(int64(timeline.Held)))
	extras := r.value()
	e.State = r.object(r.rest)

	if e.IsChange() {
		e.Change.EventType = d.eventType
	}
	if e.Operation.IsUpend() {
		e.SubEventType = d.eventType
	}
	if e.Change.Kind == timeline.Patch || e.Change.Kind == timeline.Replace {
		e.Change.Data = e.State
	}
	for r.rest = r.inside(string(extras), '{'); r.rest != "" && r.ok; {
		r.extra(e)
	}
	if !r.ok || e.Change.Reach() != instant.None && e.Change.Reach() <= e.Valid {
		return malformed(seq)
	}
	return nil
}

// Walk decodes each entry of the pack that is in use into a record, and then visits that.
func (d *Decoder) Walk(p *Pack, record *timeline.Record, visit func(*timeline.Record) error) error {
	r := reader{Decoder: d, ok: true}
	r.rest = p.Body
	r.expect("[")
	for more := true; more && r.ok; more = r.skip(",") {
		r.expect("[")
		id, seq := r.value().Plain(), p.Seq+r.integer()
		r.expect("[")
		for last := false; !last && r.ok; seq++ {
			offset := len(p.Body) - len(r.rest)
			text := r.value()
			last = !strings.HasPrefix(p.Body[offset+len(text):], ",")
			if err := d.Decode(&record.Entry, seq, string(text)); err != nil {
				return err
			}
			record.ID, record.Address = id, Location{p.Seq, uint32(offset), uint32(len(text))}.Address()
			if err := visit(record); err != nil {
				return err
			}
		}
		r.expect("]")
	}
	if !r.ok || r.rest != "]" {
		return malformed(p.Seq)
	}
	return nil
}

// reader consumes a list of values, and remembers whether all were well formed.
type reader struct {
	*Decoder
	rest string
	ok   bool
}

func (r *reader) skip(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *reader) expect(prefix string) { r.ok = r.skip(prefix) && r.ok }

// inside returns text without its brackets.
func (r *reader) inside(text string, open byte) string {
	const toClosing = ']' - '[' // and from { to }
	if len(text) < 2 || text[0] != open || text[len(text)-1] != open+toClosing {
		r.ok = false
		return ""
	}
	return text[1 : len(text)-1]
}

func (r *reader) value() (v doc.Value) {
	v, r.rest = doc.Cut(r.rest)
	return v
}

func (r *reader) integer() (n int64) {
	if s := r.rest; len(s) > 1 && s[1] == ',' && s[0]-'0' <= 9 { // as most are
		r.rest = s[2:]
		return int64(s[0] - '0')
	}
	negative := r.skip("-")
	s, i := r.rest, 0
	for ; i+8 <= len(s); i += 8 { // a time has sixteen digits
		eight, ok := eightDigits(s[i : i+8])
		if !ok {
			break
		}
		n = n*1e8 + eight
	}
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		n = n*10 + int64(s[i]-'0')
	}
	r.ok = r.ok && 0 < i && i <= 18 && (i == len(s) || s[i] == ',')
	r.rest = s[min(i+1, len(s)):]
	if negative {
		return -n
	}
	return n
}

func (r *reader) upTo(greatest int64) int64 {
	n := r.integer()
	if n < 0 || n > greatest {
		r.ok = false
		return 0
	}
	return n
}

func (r *reader) time() instant.Time {
	t := instant.FromUnixMicro(r.integer())
	r.ok = r.ok && t.IsReal()
	return t
}

func (r *reader) end() instant.Time {
	if strings.HasPrefix(r.rest, forever) {
		r.value()
		return instant.Forever
	}
	return r.time()
}

func (r *reader) shape() doc.Shape {
	if i := r.upTo(int64(len(r.shapes)) - 1); r.ok {
		return r.shapes[i]
	}
	return ""
}

func (r *reader) object(text string) doc.Object {
	if text == string(doc.Null) {
		return doc.Object{}
	}
	outer := r.rest
	r.rest = r.inside(text, '[')
	o := doc.Object{Shape: r.shape()}
	o.Values, r.rest = r.rest, outer
	return o
}

func (r *reader) extra(e *timeline.Entry) {
	switch c, name := &e.Change, r.value(); name {
	case extraData:
		c.Data = r.object(string(r.value()))
	case extraNames:
		if shape := r.shape(); !r.SkipData {
			c.Data = e.State.Restrict(shape)
		}
	case extraUntil:
		c.Until = r.end()
	case extraPeriodEnd:
		c.PeriodEnd = r.end()
	case extraNesting:
		c.Nesting = timeline.Nesting(r.upTo(int64(timeline.InsideAny)))
	case extraKeeps:
		c.Keeps = r.shape()
	case extraRepeatOf:
		c.RepeatOf = r.time()
	case extraType:
		c.EventType = r.value().Plain()
	case extraDump:
		c.DumpCommit = r.integer()
	case extraFile:
		e.Origin.File = int(r.upTo(1 << 30))
	case extraSubType:
		e.SubEventType = r.value().Plain()
	case extraSubIndex:
		e.SubEventIndex = int(r.integer())
	case extraMark:
		e.Mark = timeline.Mark(r.upTo(int64(timeline.Skipped)))
	case extraEvent:
		e.Event = r.upTo(1 << 53)
	case extraPart:
		e.Origin.Part = int(r.upTo(1 << 30))
	case extraEventID:
		e.Origin.Label = timeline.NewLabel(r.value().Plain(), "")
	case extraEventType:
		id, _ := e.Origin.Label.Parts()
		e.Origin.Label = timeline.NewLabel(id, r.value().Plain())
	case extraVerb:
		e.Asked = &timeline.Asked{Verb: timeline.Verb(r.upTo(int64(timeline.Recreate)))}
	default:
		r.ok = r.ok && e.Asked != nil
		if r.ok {
			r.asked(name, e.Asked)
		}
	}
}

func (r *reader) asked(name doc.Value, asked *timeline.Asked) {
	switch name {
	case extraStep:
		asked.Index = int(r.integer())
	case extraAskedUntil:
		asked.Until = r.end()
	case extraMoveFrom:
		asked.At = r.time()
	case extraMoveTo:
		asked.MoveTo = r.time()
	case extraFirstRewrite:
		asked.FirstRewrite = int(r.integer())
	case extraRestores:
		asked.Restores = r.upTo(1) == 1
	case extraReads:
		asked.Reads = r.shape()
	default:
		r.ok = false
	}
}
