package store

import (
	"database/sql/driver"
	"fmt"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
)

// The types here are the rows of the tables in schema/tables.sql. Each columns
// method lists the fields in the table's order, for reading, inserting and hashing alike.

// Commit is one write command.
type Commit struct {
	No          int64
	ProjectedAt instant.Time
	LastSeq     int64
	Command     string
	By, Reason  string
	EventID     string
	EventType   string
	Fingerprint string
	Sources     doc.Value // a list of file names
	// RevertsFrom and RevertsTo are the first and last commit that a revert undoes.
	RevertsFrom, RevertsTo int64
	Hash                   string
}

func (c *Commit) columns() []any {
	return []any{
		&c.No, (*micros)(&c.ProjectedAt), &c.LastSeq, &c.Command, &c.By, &c.Reason, &c.EventID, &c.EventType,
		&c.Fingerprint, &c.Sources, &c.RevertsFrom, &c.RevertsTo, &c.Hash,
	}
}

// Source returns the name of the file with an index, or "".
func (c *Commit) Source(index int) string {
	for name := range c.Sources.Elements() {
		if index == 0 {
			return name.Plain()
		}
		index--
	}
	return ""
}

// CommitRange returns a range of commits as revert takes it.
func CommitRange(from, to int64) string {
	if from == to {
		return fmt.Sprint(from)
	}
	return fmt.Sprintf("%d..%d", from, to)
}

// Place is where a row stands among those of its commit. The store sets it.
type Place struct{ Commit, Position int64 }

func (p *Place) place() *Place { return p }

// Write counts what a commit added to a stream.
type Write struct {
	Place
	Stream              string
	Entities, Snapshots int64
}

func (w *Write) columns() []any {
	return []any{&w.Commit, &w.Position, &w.Stream, &w.Entities, &w.Snapshots}
}

// Kind is what a definition defines.
type Kind string

// The kinds of definition.
const (
	KindType       Kind = "type"
	KindProjection Kind = "projection"
	KindSchema     Kind = "schema"
	KindIndex      Kind = "index"
	KindDropIndex  Kind = "drop index"
)

// Definition brings in a type, a version of a projection or schema, or an index.
type Definition struct {
	Place
	Kind   Kind
	Stream string
	Type   string // the stream itself, or the type that it projects
	Body   string // a jq program, a JSON Schema, or an encoded order
}

func (d *Definition) columns() []any {
	return []any{&d.Commit, &d.Position, &d.Kind, &d.Stream, &d.Type, &d.Body}
}

// FieldChange notes a new field, or all its forms once there is a new one.
type FieldChange struct {
	Place
	Stream string
	field.Field
}

func (f *FieldChange) columns() []any {
	return []any{&f.Commit, &f.Position, &f.Stream, &f.Name, &f.Forms}
}

// Dump notes a file that gave a whole type. Valid is None for a vintage.
type Dump struct {
	Place
	Type            string
	Valid, Recorded instant.Time
}

func (d *Dump) columns() []any {
	return []any{&d.Commit, &d.Position, &d.Type, (*micros)(&d.Valid), (*micros)(&d.Recorded)}
}

// Clock is the time at which a commit was made, where that is not its projected time.
type Clock struct {
	Place
	At instant.Time
}

func (c *Clock) columns() []any { return []any{&c.Commit, &c.Position, (*micros)(&c.At)} }

// Load is what an import leaves for the next one into its type.
type Load struct {
	Place
	Type         string
	Shape        int64  // a [timeline.Shape]
	Edits        int64  // rows of an edited export, which count as amendments
	DecimalMarks string // that any import so far has settled
	DumpEnding   string // of the latest dump: OpenEnding or ""
}

// OpenEnding is the ending of a file without a last line break.
const OpenEnding = "open"

func (l *Load) columns() []any {
	return []any{&l.Commit, &l.Position, &l.Type, &l.Shape, &l.Edits, &l.DecimalMarks, &l.DumpEnding}
}

// Contents is what a commit stores beside its packs.
type Contents struct {
	Writes      []Write
	Definitions []Definition
	Fields      []FieldChange
	Dumps       []Dump
	Clocks      []Clock
	Loads       []Load
}

// contentTables are the tables of Contents, in the order in which they are hashed.
var contentTables = []string{"writes", "definitions", "fields", "dumps", "clocks", "loads"}

// tables returns those of contentTables that the register's format has.
func (v *View) tables() []string { return contentTables[:[]int{1: 4, 2: 6}[v.Format]] }

type contentRow interface {
	columns() []any
	place() *Place
}

// rows returns the rows for each of contentTables.
func (c *Contents) rows() [][]contentRow {
	return [][]contentRow{asRows(c.Writes), asRows(c.Definitions), asRows(c.Fields), asRows(c.Dumps), asRows(c.Clocks), asRows(c.Loads)}
}

func asRows[T any, P interface {
	*T
	contentRow
}](list []T) []contentRow {
	rows := make([]contentRow, len(list))
	for i := range list {
		rows[i] = P(&list[i])
	}
	return rows
}

// micros is a time as tables hold it. None is NULL.
type micros instant.Time

func (m *micros) Value() (driver.Value, error) {
	if t := instant.Time(*m); t != instant.None {
		return t.UnixMicro(), nil
	}
	return nil, nil
}

func (m *micros) Scan(stored any) error {
	if n, ok := stored.(int64); ok && instant.FromUnixMicro(n).IsReal() {
		*m = micros(instant.FromUnixMicro(n))
		return nil
	}
	*m = 0
	if stored != nil {
		return fmt.Errorf("%v is not a time", stored)
	}
	return nil
}

// MadeEventID and its number are the event id of a commit that was given none.
const MadeEventID = "commit-"

// CommandImport is the command of the commits in which each row is an event.
const CommandImport = "import"
