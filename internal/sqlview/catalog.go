package sqlview

import (
	"slices"
	"strings"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/store"
	"asof/internal/timeline"
)

// aspect is one of the tables that each stream has. Its value is the suffix of the table's name.
type aspect string

const (
	states    aspect = ""
	history   aspect = "_history"
	revisions aspect = "_revisions"
	releases  aspect = "_releases"
	events    aspect = "_events"
	statesAt  aspect = "_at"
	// commits is the one table that is of no stream.
	commits aspect = "asof_log"
)

func (a aspect) mode() timeline.HistoryMode {
	return map[aspect]timeline.HistoryMode{history: timeline.Points, revisions: timeline.Revisions, releases: timeline.Releases}[a]
}

// table is an aspect of a stream. It has only a name until a query uses it.
type table struct {
	compile.Table
	stream store.Stream
	aspect aspect

	scope   *query.Scope
	columns []listing.Column // one for each of the Columns

	hasRows atomic.Bool // whether a scan has found one
}

// catalog is the tables at a pin.
type catalog struct {
	scope *query.Scope
	// plain are the tables that take no arguments, and functions those that do. So a type
	// with the name price_at keeps it, and price_at(t) is still the states of price.
	plain, functions []*table
	calendar         compile.Table
	used             map[*compile.Table]*table
}

func newCatalog(s *query.Scope) *catalog {
	streams := s.View.Streams()
	tablesOf := func(aspects ...aspect) (tables []*table) {
		for _, stream := range streams {
			for _, a := range aspects {
				tables = append(tables, &table{Table: compile.Table{Name: stream.Name + string(a)}, stream: stream, aspect: a})
			}
		}
		return tables
	}
	numbered := func(tables []*table) []*table {
		for i, name := range sqlNames(tables, func(t *table) string { return t.Name }) {
			tables[i].Name = name
		}
		return tables
	}
	// Of two tables with one name, the first is found. So a type with the name gdp_releases keeps it.
	plain := append(numbered(append(tablesOf(states), tablesOf(history, revisions)...)), numbered(tablesOf(releases))...)
	plain = append(plain, numbered(slices.DeleteFunc(tablesOf(events), func(t *table) bool { return t.stream.IsProjection() }))...)
	plain = append(plain, &table{Table: compile.Table{Name: string(commits)}, aspect: commits})
	return &catalog{scope: s, plain: plain, functions: numbered(tablesOf(statesAt)), calendar: calendarTable(), used: map[*compile.Table]*table{}}
}

// Hint implements [compile.Catalog].
func (c *catalog) Hint() string {
	var names []string
	for _, t := range c.plain {
		if t.aspect == states || t.aspect == commits || t.Name != t.stream.Name+string(t.aspect) { // it was numbered
			names = append(names, t.Name)
		}
	}
	return "the tables are " + fault.List(names) + "; a type T also has T_at(valid), T_history, T_revisions, T_releases and T_events; " +
		`a name with spaces, or a keyword such as "default", needs those double quotes`
}

// Table implements [compile.Catalog].
func (c *catalog) Table(name string, hasArguments bool) (*compile.Table, error) {
	candidates := slices.Concat(c.plain, c.functions)
	if hasArguments {
		candidates = slices.Concat(c.functions, c.plain)
	}
	i := slices.IndexFunc(candidates, func(t *table) bool { return strings.EqualFold(t.Name, name) })
	switch {
	case strings.EqualFold(name, c.calendar.Name) && (hasArguments || i < 0):
		return &c.calendar, nil
	case i < 0:
		return nil, fault.New(fault.Invalid, "no such table: %s", name).Hint("%s", c.Hint())
	case hasArguments && candidates[i].aspect != statesAt:
		return nil, fault.New(fault.Invalid, "%s takes no arguments", name).Hint("for the states at a time, use %s_at(valid)", candidates[i].stream.Name)
	}
	t := candidates[i]
	if t.scope == nil {
		var err error
		if t.scope, err = c.scope.Of(t.stream); err != nil {
			return nil, err
		}
		t.describe()
	}
	c.used[&t.Table] = t
	return &t.Table, nil
}

// doubts returns likely reasons why tables had no rows.
func (c *catalog) doubts() (all []string) {
	for _, t := range c.plain {
		if t.scope != nil && !t.hasRows.Load() {
			all = append(all, t.scope.Doubts...)
		}
	}
	return slices.Compact(all)
}

// basis returns nil unless the query used only the states at the pin.
func (c *catalog) basis() *query.Basis {
	basis := &query.Basis{LastValid: c.scope.Pin.Valid}
	for _, t := range c.used {
		if t.aspect != states || t.stream.Name == "" {
			return nil
		}
		basis.Streams = append(basis.Streams, t.stream.Name)
	}
	return basis
}

// ownForms returns the forms of a column that is not data.
func ownForms(name string) doc.Forms {
	switch name {
	case listing.Ended.Name:
		return doc.FormBool
	case "_revision", "_release", "_seq", "_commit", "_previous_seq", "_sub_event_index", "line", "commit", "entities", "snapshots", "reverted_by":
		return doc.FormInt
	case "data", "sources", "types":
		return doc.FormNested
	}
	return doc.FormText
}

// describe gives a table its columns.
func (t *table) describe() {
	var l listing.Layout
	switch t.aspect {
	case states, statesAt:
		l = t.scope.StateLayout()
	case events:
		l = query.EventLayout()
	case commits:
		l = query.LogLayout()
	default:
		l = t.scope.HistoryLayout(t.aspect.mode())
	}
	until := listing.ValidUntil.Name
	switch t.aspect {
	case statesAt:
		t.Usage, t.MinArguments, t.MaxArguments = t.Name+"(valid) or "+t.Name+"(valid, recorded)", 1, 2
	case revisions, releases: // where an until would be as known now, beside a state as known then
		l.Before = slices.DeleteFunc(l.Before, func(c listing.Column) bool { return c.Name == until })
		t.Lacks = map[string]string{until: "the states at a valid and a recorded time are in " + t.stream.Name + "_at(valid, recorded)"}
	}
	t.columns = slices.Concat(l.Before, l.DataColumns(), l.Meta)
	roles := map[string]compile.Role{field.ID: compile.ID, until: compile.Until, listing.Ended.Name: compile.Ended}
	for i, name := range sqlNames(t.columns, func(c listing.Column) string { return c.Name }) {
		c := &t.columns[i]
		if c.Path == nil {
			c.Forms = ownForms(c.Name)
		}
		column := compile.Column{Name: name, Role: roles[c.Name], Kind: kindOf(c.Forms), OnlyByName: i >= len(l.Before)+len(l.Fields)}
		column.IsInteger, column.IsReal = c.Forms == doc.FormInt, c.Forms&(doc.FormFloat|doc.FormWideInt|doc.FormDecimal) == doc.FormFloat
		if c.Time != nil {
			column.Kind = compile.Time
		}
		t.Columns = append(t.Columns, column)
	}
}
