package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Impact is the register before and after some commits, at all valid times. It compares
// those two views, since the entries of a revert or a late write do not say what changed.
type Impact struct {
	Comparison
	streams []store.Stream // to compare, by name
}

// OpenImpact returns the impact of a range of commits on all types, or on the stream that a target names.
func OpenImpact(latest *store.View, target Target, first, last int64) (*Impact, error) {
	target.AllValidTimes, target.OnlyCommits = true, true
	to, err := At(latest, target)
	if err != nil {
		return nil, err
	}
	end, endErr := to.View.TimeOf(last)
	start, startErr := to.View.TimeOf(first)
	if err := cmp.Or(endErr, startErr); err != nil {
		return nil, err
	}
	if target.Times.Recorded.IsZero() {
		to.Pin.Recorded = end // nothing is recorded after its commit
	}
	to.now, to.Pin.Type = to.Pin.Recorded, target.Type
	before, beforeErr := to.atProjected(start - 1)
	after, afterErr := to.atProjected(end)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	im := &Impact{Comparison: Comparison{before, after}}
	if target.Type != "" || target.Projection != "" {
		stream, err := im.stream(target)
		im.streams = []store.Stream{stream}
		return im, err
	}
	return im.ofAllTypes(), nil
}

// PendingImpact returns the impact on all types of a commit in the making, given the views before and after it.
func PendingImpact(before, after *store.View, zone instant.Zone) *Impact {
	from, to := Pending(before, zone, Pin{Recorded: instant.Last}), Pending(after, zone, Pin{Recorded: instant.Last})
	from.Latest = after
	return (&Impact{Comparison: Comparison{from, to}}).ofAllTypes()
}

func (im *Impact) ofAllTypes() *Impact {
	for _, name := range slices.Sorted(slices.Values(im.Types())) {
		im.streams = append(im.streams, store.Stream{Name: name, Type: name})
	}
	return im
}

func (s Scope) atProjected(projected instant.Time) (_ *Scope, err error) {
	if s.View, err = s.View.At(projected); err != nil {
		return nil, err
	}
	s.Pin.Projected = cmp.Or(s.View.Head.ProjectedAt, projected)
	return &s, nil
}

// List lists the rows of [Comparison.Diff] for every valid time, each with the whole period in which it holds.
func (im *Impact) List(ctx context.Context, ids []string, request listing.Request, out listing.Output) error {
	var fields [][]field.Field
	for _, stream := range im.streams {
		after, afterErr := im.To.View.Fields(stream.Name)
		before, beforeErr := im.From.View.Fields(stream.Name)
		if err := cmp.Or(afterErr, beforeErr); err != nil {
			return err
		}
		fields = append(fields, after, before)
	}
	t, newDiffer, err := im.To.diffTable([]listing.Column{listing.TypeName, listing.ID, listing.ValidAt, listing.ValidUntil}, field.Unite(fields...), request)
	if err != nil {
		return err
	}
	touched, err := im.touched(ctx)
	if err != nil {
		return err
	}
	im.addDoubts(touched)
	known := map[string]bool{}
	err = t.Write(ctx, func(emit func(listing.Job) error) error {
		for _, stream := range im.streams {
			reader := &entityReader{ids: ids, choose: im.chooser(known, ids != nil), newRowMaker: func() rowMaker {
				return (&periodDiffer{differ: newDiffer(), typeName: stream.Type, valid: im.To.Pin.Valid}).rows
			}}
			if ids == nil {
				reader.ids = touched.of(stream.Name)
			}
			scope := *im.To
			scope.Stream = stream
			if err := scope.source(reader)(emit); err != nil {
				return err
			}
		}
		return nil
	}, out)
	if unknown := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return known[id] }); err == nil && len(unknown) > 0 {
		return fault.New(fault.NotFound, "there is no record of %s before or after those commits", fault.List(unknown))
	}
	return err
}

// touchedIDs has, for each stream, the entities with an entry that stands on one side only. It is nil if those may be any.
type touchedIDs map[string]map[string]bool

// of returns a stream's ids, where nil is all.
func (t touchedIDs) of(stream string) []string {
	if t == nil {
		return nil
	}
	return slices.AppendSeq([]string{}, maps.Keys(t[stream]))
}

// touched reads the entries that the commits wrote or reverted, unless it is quicker to look at every entity.
func (im *Impact) touched(ctx context.Context) (touchedIDs, error) {
	const shareOfRegister, always = 8, 10_000
	after := im.To.View
	ranges, entries := after.ChangedSince(im.From.View), int64(0)
	for _, r := range ranges {
		entries += r.Last - r.First + 1
	}
	if entries > max(after.LastSeq/shareOfRegister, always) {
		return nil, nil
	}
	touched := touchedIDs{}
	for _, r := range ranges {
		err := after.EachRecord(ctx, r, func(stream string, record *timeline.Record) error {
			if touched[stream] == nil {
				touched[stream] = map[string]bool{}
			}
			touched[stream][strings.Clone(record.ID)] = true
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return touched, nil
}

// addDoubts says where else to look, should there be no rows.
func (im *Impact) addDoubts(touched touchedIDs) {
	var types, projections []string
	var wroteToCompared bool
	for _, stream := range im.To.View.Unmasked().Streams() {
		switch {
		case touched != nil && touched[stream.Name] == nil:
		case slices.Contains(im.streams, stream):
			wroteToCompared = true
		case stream.IsProjection():
			projections = append(projections, stream.Name)
		default:
			types = append(types, stream.Name)
		}
	}
	if wroteToCompared {
		im.To.Doubts = append(im.To.Doubts, "what was recorded later can hide a late write, which an earlier --recorded-at then shows")
	}
	if len(types) > 0 {
		im.To.Doubts = append(im.To.Doubts, "--type may show changes in "+fault.List(types))
	}
	if len(projections) > 0 {
		im.To.Doubts = append(im.To.Doubts, "--projection may show changes in "+fault.List(projections))
	}
}

// chooser wants the snapshots of both sides from where those part to where they meet again, and
// sets those after the commits apart. If asked to, it notes the ids that either side knows.
func (im *Impact) chooser(known map[string]bool, notes bool) func(*store.Planner[int], string, []timeline.Ref) (int, error) {
	var before, after []timeline.Ref
	return func(p *store.Planner[int], id string, refs []timeline.Ref) (int, error) {
		before, after = im.From.appendDeciders(before[:0], refs), im.To.appendDeciders(after[:0], refs)
		if notes && len(before)+len(after) > 0 {
			known[id] = true
		}
		if slices.Equal(before, after) {
			return 0, nil
		}
		from, to := before, after
		for len(from) > 1 && len(to) > 1 && from[0] == to[0] && from[1] == to[1] {
			from, to = from[1:], to[1:]
		}
		for len(from) > 1 && len(to) > 1 && slices.Equal(from[len(from)-2:], to[len(to)-2:]) {
			from, to = from[:len(from)-1], to[:len(to)-1]
		}
		for _, side := range [][]timeline.Ref{from, to} {
			for i := range side {
				p.Want(&side[i])
			}
		}
		return len(to), nil
	}
}

// appendDeciders appends, for each valid time of an entity's snapshots, the one that gives its state from then on.
func (s *Scope) appendDeciders(deciders, refs []timeline.Ref) []timeline.Ref {
	for _, ref := range s.View.Current(refs) {
		switch last := len(deciders) - 1; {
		case !ref.IsSnapshot || !s.isRecorded(&ref):
		case last >= 0 && deciders[last].Valid == ref.Valid:
			deciders[last] = ref
		default:
			deciders = append(deciders, ref)
		}
	}
	return deciders
}
