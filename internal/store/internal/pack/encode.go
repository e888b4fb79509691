package pack

import (
	"slices"
	"strconv"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

const (
	// pageSize is the most that fits on one page of SQLite's, which a lookup then reads once.
	pageSize = 16_200
	// An entry this large would leave much of a page empty, so its pack spans several.
	largeEntry    = 1 << 10
	largePackSize = 128 << 10
	// maxBuffer is where the buffers for the text of packs stop doubling.
	maxBuffer = 2 << 20
)

// Encoder turns entries into packs. Their bytes do not depend on where a commit's
// seqs begin, so batches can be encoded side by side and numbered afterwards.
type Encoder struct {
	// EventType and FirstSeq are those of the commit.
	EventType string
	FirstSeq  int64

	packs      []Pack
	texts      []byte // of those packs
	seq        int64  // of the open pack
	body       []byte
	shapes     []doc.Shape
	shapesSize int
	id         string
	nextSeq    int64 // with which the open list of entries would go on
}

// Add appends an entry of an entity. Seqs must rise.
func (enc *Encoder) Add(id string, e *timeline.Entry) timeline.Ref {
	size, shapes, shapesSize := len(enc.body), len(enc.shapes), enc.shapesSize
	switch {
	case size == 0:
		enc.seq = e.Seq
		enc.openEntity("[[", id, e.Seq)
	case id != enc.id || e.Seq != enc.nextSeq:
		enc.openEntity("]],[", id, e.Seq)
	default:
		enc.body = append(enc.body, ',')
	}
	offset := len(enc.body)
	enc.appendEntry(e)

	limit := pageSize
	if len(enc.body)-size >= largeEntry || size+shapesSize > pageSize {
		limit = largePackSize
	}
	if size > 0 && len(enc.body)+enc.shapesSize > limit {
		enc.body, enc.shapes = enc.body[:size], enc.shapes[:shapes]
		enc.closePack()
		return enc.Add(id, e)
	}
	enc.id, enc.nextSeq = id, e.Seq+1
	return e.RefAt(Location{enc.seq, uint32(offset), uint32(len(enc.body) - offset)}.Address())
}

// Finish closes the open pack, and returns what [Encoder.Full] does.
func (enc *Encoder) Finish() Batch {
	if len(enc.body) > 0 {
		enc.closePack()
	}
	return enc.Full()
}

// Full returns the packs that were closed since the last call.
func (enc *Encoder) Full() Batch {
	full := Batch{enc.packs, enc.texts}
	enc.packs, enc.texts = nil, nil
	return full
}

// Batch is packs whose text shares one buffer.
type Batch struct {
	Packs []Pack
	texts []byte
}

// Reuse gives the encoder the memory of a batch whose packs are no longer used.
func (enc *Encoder) Reuse(b Batch) {
	clear(b.Packs) // which point into earlier buffers too
	enc.packs, enc.texts = b.Packs[:0], b.texts[:0]
}

func (enc *Encoder) closePack() {
	if size := enc.shapesSize + len(enc.body) + len("[]]]]"); cap(enc.texts)-len(enc.texts) < size {
		enc.texts = bulk.Make[byte](min(2*cap(enc.texts), maxBuffer) + size) // earlier packs keep the old one
	}
	start := len(enc.texts)
	enc.texts = append(enc.texts, '[')
	for i, shape := range enc.shapes {
		if i > 0 {
			enc.texts = append(enc.texts, ',')
		}
		enc.texts = append(enc.texts, shape...)
	}
	shapesEnd := len(enc.texts) + 1 - start
	enc.texts = append(append(append(enc.texts, ']'), enc.body...), "]]]"...)
	text := bulk.View(enc.texts[start:]) // unchanged until Reuse
	enc.packs = append(enc.packs, Pack{enc.seq, text[:shapesEnd], text[shapesEnd:]})
	enc.body, enc.shapes, enc.shapesSize = enc.body[:0], enc.shapes[:0], 0
}

func (enc *Encoder) openEntity(brackets, id string, seq int64) {
	enc.body = append(doc.AppendText(append(enc.body, brackets...), id), ',')
	enc.body = append(strconv.AppendInt(enc.body, seq-enc.seq, 10), ",["...)
}

func (enc *Encoder) appendEntry(e *timeline.Entry) {
	previous := e.PreviousSeq
	if previous >= enc.FirstSeq {
		previous -= e.Seq
	}
	enc.body = append(appendHead(enc.body, e, previous), '{')
	enc.appendExtras(e)
	enc.body = append(enc.body, '}', ',')
	enc.appendObject(e.State)
	enc.body = append(enc.body, ']')
}

// appendHead appends the numbers with which an entry starts.
func appendHead(b []byte, e *timeline.Entry, previous int64) []byte {
	b = append(appendTime(append(b, '['), e.Valid), ',')
	b = append(appendTime(b, e.Recorded), ',', '0'+byte(e.Operation), ',')
	b = append(strconv.AppendInt(b, previous, 10), ',')
	b = strconv.AppendInt(b, int64(e.Origin.Line), 10)
	return append(b, ',', '0'+byte(e.Change.Kind), ',', '0'+byte(e.Change.Source), ',')
}

func (enc *Encoder) appendExtras(e *timeline.Entry) {
	c := &e.Change
	switch {
	case !c.Data.Exists() || c.Data == e.State:
	case e.State.Exists() && e.State.Restrict(c.Data.Shape) == c.Data:
		enc.name(extraNames)
		enc.appendShape(c.Data.Shape)
	default:
		enc.name(extraData)
		enc.appendObject(c.Data)
	}
	enc.time(extraUntil, c.Until)
	enc.time(extraPeriodEnd, c.PeriodEnd)
	enc.number(extraNesting, int64(c.Nesting))
	if c.Keeps != "" {
		enc.name(extraKeeps)
		enc.appendShape(c.Keeps)
	}
	enc.time(extraRepeatOf, c.RepeatOf)
	enc.number(extraDump, c.DumpCommit)
	enc.number(extraFile, int64(e.Origin.File))
	enc.number(extraMark, int64(e.Mark))
	enc.number(extraEvent, e.Event)
	enc.number(extraPart, int64(e.Origin.Part))
	if e.Origin.Label != "" {
		id, eventType := e.Origin.Label.Parts()
		enc.text(extraEventID, id)
		enc.text(extraEventType, eventType)
	}
	if asked := e.Asked; asked != nil {
		enc.number(extraVerb, int64(asked.Verb))
		enc.number(extraStep, int64(asked.Index))
		enc.time(extraAskedUntil, asked.Until)
		enc.time(extraMoveFrom, asked.At)
		enc.time(extraMoveTo, asked.MoveTo)
		enc.number(extraFirstRewrite, int64(asked.FirstRewrite))
		if asked.Restores {
			enc.number(extraRestores, 1)
		}
		if asked.Reads != "" {
			enc.name(extraReads)
			enc.appendShape(asked.Reads)
		}
	}
	if c.Kind != 0 {
		enc.eventType(extraType, c.EventType)
	}
	if e.Operation.IsUpend() {
		enc.eventType(extraSubType, e.SubEventType)
		enc.number(extraSubIndex, int64(e.SubEventIndex))
	}
}

func (enc *Encoder) name(quoted string) {
	if enc.body[len(enc.body)-1] != '{' {
		enc.body = append(enc.body, ',')
	}
	enc.body = append(append(enc.body, quoted...), ':')
}

func (enc *Encoder) number(name string, n int64) {
	if n != 0 {
		enc.name(name)
		enc.body = strconv.AppendInt(enc.body, n, 10)
	}
}

func (enc *Encoder) time(name string, t instant.Time) {
	if t == instant.None {
		return
	}
	enc.name(name)
	if t == instant.Forever {
		enc.body = append(enc.body, forever...)
	} else {
		enc.body = appendTime(enc.body, t)
	}
}

func (enc *Encoder) text(name, text string) {
	if text != "" {
		enc.name(name)
		enc.body = doc.AppendText(enc.body, text)
	}
}

func (enc *Encoder) eventType(name, eventType string) {
	if eventType != enc.EventType {
		enc.name(name)
		enc.body = doc.AppendText(enc.body, eventType)
	}
}

func (enc *Encoder) appendObject(o doc.Object) {
	if !o.Exists() {
		enc.body = append(enc.body, doc.Null...)
		return
	}
	enc.body = append(enc.body, '[')
	enc.appendShape(o.Shape)
	if o.Values != "" {
		enc.body = append(append(enc.body, ','), o.Values...)
	}
	enc.body = append(enc.body, ']')
}

func (enc *Encoder) appendShape(shape doc.Shape) {
	i := slices.Index(enc.shapes, shape)
	if i < 0 {
		i, enc.shapes, enc.shapesSize = len(enc.shapes), append(enc.shapes, shape), enc.shapesSize+len(shape)+1
	}
	enc.body = strconv.AppendInt(enc.body, int64(i), 10)
}
