package extract

import (
	"cmp"
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Report says what a copy has.
type Report struct {
	Snapshots int64
	// ErasedFrom are the types that lost entities to an erasure.
	ErasedFrom []string
	// LeftOut are the types, projections and indexes that only the dropped entities had.
	LeftOut []string
	// Linked are those of the projections among them that take from other entities.
	Linked []string
	// RelativesFrom are the types of which entities are kept for the sake of a projection.
	RelativesFrom []string
	// Failures counts the states on which a linked projection fails without the erased entities, and so gives no result.
	Failures int64
	// RenumberedFrom is the first commit whose seqs had to move to make room for new results, or 0.
	RenumberedFrom int64
	// These stay though they concern dropped entities too, and so may mention them.
	SharedReasons, SharedFiles, SharedEventIDs, SharedEventTypes, SharedAuthors, SharedDefinitions []string
}

// redactor takes out of each commit in turn what only the dropped entities had.
type redactor struct {
	*survey
	report Report
}

// KeepIndex is part of [store.Filter].
func (r *redactor) KeepIndex(index store.Index) bool {
	return !slices.ContainsFunc(r.definitions, func(d store.Definition) bool { return r.leftOut[d.Place] && d.IndexName() == index.Name })
}

// KeepRecord also removes the empty cells of a kept row that name a field of dropped entities.
func (r *redactor) KeepRecord(name string, record *timeline.Record) bool {
	stream, c := r.streamAt(name, record.Commit), &record.Change
	isKept := r.keeps(stream.Type, record.ID) && !r.mayHoldDropped(stream, record.Commit)
	if isKept && record.Asked != nil && record.Asked.Reads != "" {
		record.Asked.Reads = r.withoutPrivate(stream, record.Asked.Reads)
	}
	if !isKept || c.Kind != timeline.Patch || c.Data.Shape == record.State.Shape {
		return isKept
	}
	var members []doc.Member
	for name, value := range c.Data.Members() {
		if !r.isPrivate(stream, name) {
			members = append(members, doc.Member{Name: name, Value: value})
		}
	}
	c.Data = doc.NewObject(members)
	return true
}

// withoutPrivate takes the fields of dropped entities out of a shape.
func (r *redactor) withoutPrivate(stream store.Stream, shape doc.Shape) doc.Shape {
	shape, _ = doc.NewShape(slices.DeleteFunc(slices.Collect(shape.Names()), func(name string) bool { return r.isPrivate(stream, name) }))
	return shape
}

// Redact is part of [store.Filter].
func (r *redactor) Redact(c *store.Commit, contents *store.Contents) {
	by := r.commitUsage(c, contents)
	if r.commits[c.No]&byDropped != 0 || by == byDropped {
		c.Fingerprint = ""
	}
	r.commits[c.No] = by

	isLeftOut := func(name string) bool { return !r.streamStays(r.streamAt(name, c.No)) }
	isNotCopied := func(name string) bool { return isLeftOut(name) || r.mayHoldDropped(r.streamAt(name, c.No), c.No) }
	contents.Writes = slices.DeleteFunc(contents.Writes, func(w store.Write) bool { return isNotCopied(w.Stream) })
	contents.Dumps = slices.DeleteFunc(contents.Dumps, func(d store.Dump) bool { return isLeftOut(d.Type) })
	contents.Loads = slices.DeleteFunc(contents.Loads, func(l store.Load) bool { return isLeftOut(l.Type) })
	contents.Repeats = slices.DeleteFunc(contents.Repeats, func(repeats store.Repeats) bool { return isLeftOut(repeats.Type) })
	contents.Definitions = slices.DeleteFunc(contents.Definitions, func(d store.Definition) bool { return r.leftOut[d.Place] })
	isPrivate := func(stream, name string) bool {
		fieldBy := r.fields[streamField{r.streamAt(stream, c.No), name}]
		return fieldBy == byDropped || fieldBy == 0 && by == byDropped
	}
	contents.Fields = slices.DeleteFunc(contents.Fields, func(f store.FieldChange) bool {
		return isNotCopied(f.Stream) || f.Forms != store.ForgetFields && isPrivate(f.Stream, f.Name)
	})
	for i := range contents.Loads {
		load := &contents.Loads[i]
		load.Fields = doc.TextList(slices.DeleteFunc(load.FieldNames(), func(name string) bool { return isPrivate(load.Type, name) }))
	}
	r.redactWords(c, 0, by, len(contents.Dumps) > 0 || len(contents.Parts) > 0)
	for i := range contents.Parts {
		r.redactPart(&contents.Parts[i], by, contents.Loads)
	}
}

// redactPart is like Redact for a line of a job. One that wrote to no entity is taken to concern all that its job did.
func (r *redactor) redactPart(p *store.Part, ofJob usage, loads []store.Load) {
	part := int(p.Position) + 1
	by := cmp.Or(r.parts[teller{p.Commit, part}], ofJob)
	isDump := slices.ContainsFunc(loads, func(l store.Load) bool { return l.Part == part && l.Releases > 0 })
	if isDump {
		by |= ofJob
	}
	c := p.Of(store.Commit{No: p.Commit})
	r.redactWords(c, part, by, isDump)
	p.By, p.Reason, p.EventID, p.EventType, p.Sources = c.By, c.Reason, c.EventID, c.EventType, c.Sources
	if by&byDropped != 0 {
		p.Fingerprint = ""
	}
}

func (r *redactor) redactWords(c *store.Commit, part int, by usage, sharesFiles bool) {
	switch {
	case by == byDropped:
		c.By, c.Reason, c.EventID, c.EventType, c.Sources = "", "", "", "", doc.TextList(nil)
	case by == byKept|byDropped || r.mayMention(c):
		r.redactShared(c, part, sharesFiles)
	}
}

// commitUsage says whom a commit concerned.
func (r *redactor) commitUsage(c *store.Commit, contents *store.Contents) usage {
	by := r.commits[c.No]
	for no := range r.view.RangesOf(c.No).Commits() {
		by |= r.commits[no]
	}
	concernsAll := func(typeName string, stays bool) {
		if !stays {
			by |= byDropped
			return
		}
		by |= byKept | r.streams[store.Stream{Name: typeName, Type: typeName}]
	}
	for _, d := range contents.Dumps {
		concernsAll(d.Type, r.typeStays(d.Type))
	}
	for _, d := range contents.Definitions {
		if d.Kind != store.KindType && d.Kind != store.KindDropType {
			concernsAll(d.Type, !r.leftOut[d.Place])
		}
		if d.Kind == store.KindLinks && r.takesFromDropped(store.Stream{Name: d.Stream, Type: d.Type}) {
			by |= byDropped
		}
	}
	return by
}

// redactShared keeps the words of a commit, but for the files that gave only dropped entities.
func (r *redactor) redactShared(c *store.Commit, part int, sharesFiles bool) {
	var files []string
	for file := range c.Sources.Elements() {
		name := file.Plain()
		if !sharesFiles && r.files[commitFile{teller{c.No, part}, len(files)}] == byDropped {
			name = ""
		}
		files = append(files, name)
	}
	c.Sources = doc.TextList(files)
	r.report.SharedFiles = append(r.report.SharedFiles, files...)
	r.report.SharedReasons = append(r.report.SharedReasons, c.Reason)
	r.report.SharedEventIDs = append(r.report.SharedEventIDs, c.EventID)
	r.report.SharedAuthors = append(r.report.SharedAuthors, c.By)
	if c.EventType != c.Command { // which is the default
		r.report.SharedEventTypes = append(r.report.SharedEventTypes, c.EventType)
	}
}

// finish completes the report.
func (r *redactor) finish() Report {
	e := &r.report
	for _, d := range r.definitions {
		lostEntities := r.streams[store.Stream{Name: d.Type, Type: d.Type}]&byDropped != 0
		if d.Kind == store.KindType && lostEntities && r.erased != nil {
			e.ErasedFrom = append(e.ErasedFrom, d.Type)
		}
		if d.Kind == store.KindType && len(r.relatives[d.Type]) > 0 {
			e.RelativesFrom = append(e.RelativesFrom, d.Type)
		}
		lostEntities = lostEntities || r.takesFromDropped(store.Stream{Name: d.Stream, Type: d.Type})
		switch {
		case d.Kind == store.KindDropType || d.Kind == store.KindLinks || d.Kind == store.KindDropConstraint:
		case r.leftOut[d.Place] && (d.Kind == store.KindType || r.nameStays(d.Type)):
			e.LeftOut = append(e.LeftOut, r.describe(d))
			if d.Kind == store.KindProjection && d.Type == r.Type && r.linkedSince[d.Stream] != 0 {
				e.Linked = append(e.Linked, d.Stream)
			}
		case !r.leftOut[d.Place] && lostEntities && (d.Kind == store.KindProjection || d.Kind == store.KindSchema):
			e.SharedDefinitions = append(e.SharedDefinitions, fmt.Sprintf("%s %s of commit %d", d.Kind, d.Stream, d.Commit))
		}
	}
	for _, list := range []*[]string{&e.ErasedFrom, &e.LeftOut, &e.Linked, &e.RelativesFrom, &e.SharedReasons, &e.SharedFiles, &e.SharedEventIDs, &e.SharedEventTypes, &e.SharedAuthors, &e.SharedDefinitions} {
		*list = field.Distinct(slices.DeleteFunc(*list, func(text string) bool { return text == "" || text == "-" }), func(text string) string { return text })
	}
	return *e
}

func (r *redactor) describe(d store.Definition) string {
	switch {
	case d.IndexName() != "":
		order, _ := field.DecodeOrder(d.Body) // the source was read through it
		return "index " + order.String() + " of " + d.Stream
	case d.Kind == store.KindConstraint:
		return "constraint " + r.rules[d.Body].String() + " of " + d.Type
	case d.Kind == store.KindProjection && r.streamStays(store.Stream{Name: d.Stream, Type: d.Type}):
		return "earlier versions of projection " + d.Stream
	}
	return string(d.Kind) + " " + d.Stream
}
