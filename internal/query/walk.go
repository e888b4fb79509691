package query

import (
	"cmp"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"asof/internal/cursor"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
)

// PageRequest asks for one page. With a cursor, whatever else is set must agree
// with the cursor's own request, except for the size and how rows are shown.
type PageRequest struct {
	Target
	Listing
	HasZone         bool // Target.Zone was asked for, and is not just the default
	Live, Snapshots bool
	Size, Offset    int // 0 if not given
	TTL             time.Duration

	Cursor cursor.Token
	Secret string // takes the place of the register's cursor key
}

// Pager is a page that is ready to be read.
type Pager struct {
	*Scope
	table  *table
	sealer *cursor.Sealer
	walk   cursor.Walk
	offset int
	// boundary is the row just beyond which the page starts, or nil for the first.
	boundary *row
	rowsRead atomic.Int64
}

const headPrefix = 12

// ErrFinished is the error for the cursor that follows the last page of a walk.
var ErrFinished = errors.New("the walk is finished")

// OpenPage checks a request, and finds the place where its page starts.
func OpenPage(s *store.Store, request PageRequest) (*Pager, error) {
	latest, err := At(s, Target{OnlyCommits: true})
	if err != nil {
		return nil, err
	}
	key, err := latest.View.CursorKey()
	if err != nil {
		return nil, err
	}
	p := &Pager{offset: request.Offset}
	if p.sealer, err = cursor.NewSealer(key, request.Secret); err != nil {
		return nil, err
	}
	if request.Cursor == nil {
		err = p.start(latest, request)
	} else {
		err = p.resume(latest, request)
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
	now, err := latest.now()
	w.Expires = min(now+instant.Time(w.TTL), instant.Last)
	return p, err
}

func (p *Pager) start(latest *Scope, r PageRequest) error {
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
	p.pinType(r.Target)
	if w.Type = p.Stream.Type; r.Zone != instant.UTC {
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
func (p *Pager) open(latest *Scope, times Times, walkZone, shownZone instant.Zone) error {
	w := &p.walk
	scope, err := latest.at(Target{Times: times, Zone: walkZone, AllValidTimes: w.Snapshots})
	if err != nil {
		return err
	}
	stream, err := scope.View.Stream(w.Type, w.Projection)
	if err != nil {
		return err
	}
	if p.Scope, err = scope.of(stream); err != nil {
		return err
	}
	p.Zone, p.walkZone = shownZone, &walkZone
	l := p.stateLayout()
	if w.Snapshots {
		if l, err = p.allVersions(); err != nil {
			return err
		}
	}
	if p.table, err = p.newTable(l, Listing{Fields: w.Fields, Meta: w.Meta, Where: w.Where, Sort: w.Sort}); err != nil {
		return err
	}
	if t := p.table; w.Snapshots {
		t.order, t.keys = append(t.order, newestFirst), append(t.keys, seqColumn())
	} else {
		t.order = t.order.Trim()
	}
	return nil
}

func (p *Pager) columnsSum() uint32 {
	return crc32.ChecksumIEEE([]byte(doc.TextList(columnNames(p.table.columns))))
}

var newestFirst = field.Key{Name: "_seq", Direction: doc.Direction{Descending: true}}

func (p *Pager) resume(latest *Scope, r PageRequest) error {
	walk, err := p.sealer.Open(r.Cursor, latest.now)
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
	if w.Meta = w.Meta || r.Meta; len(r.Fields) > 0 {
		w.Fields = r.Fields
	}
	times := Times{w.Valid, w.Recorded, w.Projected}
	if !w.Live {
		times = Times{instant.At(w.Valid.Fixed), instant.At(w.Recorded.Fixed), instant.At(w.Projected.Fixed)}
	}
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
	if implied, _ := p.View.TypeOr(""); implied != w.Type {
		p.pinType(Target{Type: w.Type, Projection: w.Projection})
	}
	record, err := p.View.RecordAt(p.Stream.Name, w.Seq)
	if err != nil {
		return err
	}
	// A copy of the file has the same key, but may have gone its own way since.
	if record == nil || !record.IsSnapshot() || !w.Live && !strings.HasPrefix(p.View.Head.Hash, w.Head) {
		return cursor.Bad("is from another register, or from a copy of this one with other commits")
	}
	p.boundary = new(row)
	p.boundary.setRecord(record)
	_, err = p.table.admits(p.boundary)
	return err
}

// differingPart names what a request gives beside a cursor that the walk does not have.
func differingPart(latest *Scope, w *cursor.Walk, r *PageRequest) string {
	projected := r.Times.Projected
	if projected.Fixed != instant.None && projected.Fixed != w.Projected.Fixed {
		// The walk has the time of the commit, which may lie before what was typed.
		if scope, err := latest.at(Target{Times: Times{Projected: projected}}); err == nil {
			projected.Fixed = scope.Pin.Projected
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
	case differs(projected, w.Projected):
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
		name, operator, operand, _ := splitFilter(condition, nil)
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
