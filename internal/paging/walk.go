// Package paging walks through the rows of a query, a page at a time and by key.
package paging

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"asof/internal/cursor"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Request asks for one page. With a cursor, whatever else is set must agree
// with the cursor's own request, except for the size and how rows are shown.
type Request struct {
	query.Target
	listing.Request
	HasZone         bool // Target.Zone was asked for, and is not just the default
	Live, Snapshots bool
	Size, Offset    int // 0 if not given
	TTL             time.Duration

	Cursor cursor.Token
	Secret string // takes the place of the register's cursor key
}

// Pager is a page that is ready to be read.
type Pager struct {
	*query.Scope
	table    *listing.Table
	sealer   *cursor.Sealer
	walk     cursor.Walk
	offset   int
	occasion *query.Occasion
	// boundary is the row just beyond which the page starts, or nil for the first.
	boundary *listing.Row
	rowsRead int64
}

const headPrefix = 12

// ErrFinished is the error for the cursor that follows the last page of a walk.
var ErrFinished = errors.New("the walk is finished")

// Open checks a request, and finds the place where its page starts.
func Open(ctx context.Context, latest *store.View, request Request) (*Pager, error) {
	key, err := latest.CursorKey()
	if err != nil {
		return nil, err
	}
	p := &Pager{offset: request.Offset, occasion: request.Occasion}
	if p.sealer, err = cursor.NewSealer(key, request.Secret); err != nil {
		return nil, err
	}
	if request.Cursor == nil {
		err = p.start(latest, request)
	} else {
		err = p.resume(ctx, latest, request)
	}
	if err != nil {
		return nil, err
	}
	w := &p.walk
	w.Size, w.TTL = cmp.Or(request.Size, w.Size, cursor.DefaultSize), cmp.Or(request.TTL.Microseconds(), w.TTL)
	w.Head = p.View.Head.Hash[:min(len(p.View.Head.Hash), headPrefix)]
	if w.TTL == 0 {
		return p, nil
	}
	now, err := request.Now(latest)
	w.Expires = min(now+instant.Time(w.TTL), instant.Last)
	return p, err
}

func (p *Pager) start(latest *store.View, r Request) error {
	if r.Live && !r.Times.Projected.IsZero() {
		return fault.New(fault.Invalid, "--live reads the latest commit on each page, so it cannot have --projected-at")
	}
	p.walk = cursor.Walk{
		Type: r.Type, Projection: r.Projection, Where: r.Where, Sort: r.Sort, Fields: r.Fields, Meta: r.Meta,
		Snapshots: r.Snapshots, Live: r.Live, Valid: r.Times.Valid, Recorded: r.Times.Recorded, Projected: r.Times.Projected,
	}
	w := &p.walk
	if err := p.open(latest, r.Times, r.Zone, r.Zone); err != nil {
		return err
	}
	w.Type = p.Stream.Type
	if r.Zone != instant.UTC {
		w.Zone = r.Zone.String()
	}
	if w.Live {
		w.Columns = p.columnsSum()
		return nil
	}
	w.Valid.Fixed, w.Recorded.Fixed, w.Projected.Fixed = p.Pin.Valid, p.Pin.Recorded, p.Pin.Projected
	return nil
}

// open resolves the walk's request at some times.
func (p *Pager) open(latest *store.View, times query.Times, walkZone, shownZone instant.Zone) (err error) {
	w := &p.walk
	p.Scope, err = query.Open(latest, query.Target{Type: w.Type, Projection: w.Projection, Times: times, Zone: walkZone, AllValidTimes: w.Snapshots, Occasion: p.occasion})
	if err != nil {
		return err
	}
	p.Zone = shownZone
	l := p.StateLayout()
	if w.Snapshots {
		if l, err = p.SnapshotLayout(); err != nil {
			return err
		}
	}
	if p.table, err = p.NewTable(l, listing.Request{Fields: w.Fields, Meta: w.Meta, Where: w.Where, Sort: w.Sort}); err != nil {
		return err
	}
	if t := p.table; w.Snapshots {
		t.ThenBy(listing.Seq(), doc.Direction{Descending: true})
	} else {
		t.Order = t.Order.Trim()
		p.Basis = &query.Basis{Streams: []string{p.Stream.Name}, LastValid: p.Pin.Valid}
	}
	return nil
}

func (p *Pager) columnsSum() uint32 {
	return crc32.ChecksumIEEE([]byte(doc.TextList(listing.Names(p.table.Columns))))
}

func (p *Pager) resume(ctx context.Context, latest *store.View, r Request) error {
	walk, err := p.sealer.Open(r.Cursor, func() (instant.Time, error) { return r.Now(latest) })
	if err != nil {
		return err
	}
	p.walk = *walk
	w := &p.walk
	if what := differingPart(latest, w, &r); what != "" {
		return cursor.Bad("belongs to a walk with another %s", what)
	}
	if w.Finished {
		return ErrFinished
	}
	w.Meta = w.Meta || r.Meta
	if len(r.Fields) > 0 {
		w.Fields = r.Fields
	}
	times, moves := p.resumedTimes()
	walkZone, err := instant.LoadZone(w.Zone)
	if !r.HasZone {
		r.Zone = walkZone
	}
	if err == nil {
		err = p.open(latest, times, walkZone, r.Zone)
	}
	if kind := fault.KindOf(err); kind == fault.NotFound || kind == fault.Invalid && len(r.Fields) == 0 {
		return cursor.Bad("asks for a type, field or time that the register does not have")
	} else if err != nil {
		return err
	}
	if moves {
		w.Recorded.Fixed, w.Projected.Fixed, w.Head = p.Pin.Recorded, p.Pin.Projected, ""
	}
	if implied, _ := p.View.TypeOr(""); implied == w.Type {
		p.Pin.Type = ""
	}
	var record timeline.Record
	err = p.View.EachRecord(ctx, store.LogRange{Stream: p.Stream.Name, First: w.Seq, Last: w.Seq}, func(_ string, found *timeline.Record) error {
		record = *found
		return nil
	})
	if err != nil {
		return err
	}
	// A copy of the file has the same key, but may have gone its own way since.
	if !record.IsSnapshot() || !w.Live && !strings.HasPrefix(p.View.Head.Hash, w.Head) {
		return cursor.Bad("is from another register, or from a copy of this one with other commits")
	}
	p.boundary = new(listing.Row)
	p.boundary.SetRecord(&record)
	_, err = p.table.Admits(p.boundary)
	return err
}

// resumedTimes returns the times of a walk that goes on, and whether its pin moves to today's knowledge.
// A cursor cannot tell whether its recorded time was typed, so that stays only if it lies before its commit.
func (p *Pager) resumedTimes() (times query.Times, moves bool) {
	w := &p.walk
	if w.Live {
		return query.Times{Valid: w.Valid, Recorded: w.Recorded, Projected: w.Projected}, false
	}
	times = query.Times{Valid: instant.At(w.Valid.Fixed), Recorded: instant.At(w.Recorded.Fixed), Projected: instant.At(w.Projected.Fixed)}
	moves = p.occasion != nil && p.occasion.MovesProjected
	if moves && w.Recorded.Fixed >= w.Projected.Fixed {
		// A projected time that moves is still what "now" means in a filter.
		times.Recorded, times.Projected = instant.Expr{}, times.Recorded
	}
	return times, moves
}

// differingPart names what a request gives beside a cursor that the walk does not have.
func differingPart(latest *store.View, w *cursor.Walk, r *Request) string {
	projected := r.Times.Projected
	if projected.Commit != 0 || projected.Fixed != instant.None && projected.Fixed != w.Projected.Fixed {
		// The walk has the time of the commit, which may lie before what was typed.
		if scope, err := query.At(latest, query.Target{Times: query.Times{Projected: projected}}); err == nil {
			projected = instant.At(scope.Pin.Projected)
		}
	}
	switch {
	case r.Type != "" && r.Type != w.Type:
		return "--type"
	case r.Projection != "" && r.Projection != w.Projection:
		return "--projection"
	case len(r.Where) > 0 && !slices.Equal(normalFilters(r.Where), normalFilters(w.Where)):
		return "--where"
	case len(r.Sort) > 0 && normalOrder(r.Sort, w) != normalOrder(w.Sort, w):
		return "--sort"
	case r.Live && !w.Live || r.Snapshots && !w.Snapshots:
		return "mode"
	case differs(r.Times.Valid, w.Valid):
		return "--valid-at"
	case differs(r.Times.Recorded, w.Recorded):
		return "--recorded-at"
	case differs(projected, w.Projected) || projected.Commit != 0:
		return "--projected-at"
	}
	return ""
}

func differs(given, own instant.Expr) bool {
	return given.Relative != "" && given.Relative != own.Relative || given.Fixed != instant.None && given.Fixed != own.Fixed
}

func normalFilters(conditions []string) []string {
	normal := make([]string, len(conditions))
	for i, condition := range conditions {
		name, operator, operand, _ := listing.SplitFilter(condition, nil)
		normal[i] = name + operator + operand
	}
	slices.Sort(normal)
	return slices.Compact(normal)
}

func normalOrder(keys []string, w *cursor.Walk) string {
	order, err := field.ParseOrder(keys)
	if err != nil {
		return err.Error()
	}
	if !w.Snapshots {
		order = order.Trim()
	}
	return order.String()
}
