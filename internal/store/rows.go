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
	// RevertsFrom and RevertsTo are the first and last commit of the first range that a revert undoes.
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
	KindDropType   Kind = "drop type"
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

// FieldChange notes a new field, or all its forms once there is a new one. One
// with the forms [ForgetFields] names no field: those after it take the place of all before.
type FieldChange struct {
	Place
	Stream string
	field.Field
}

// ForgetFields has more bits than any field's forms.
const ForgetFields doc.Forms = 1 << 7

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

// Load is what an import leaves for the next one into its type, and for a replay.
type Load struct {
	Place
	Type         string
	Shape        int64  // a [timeline.Shape]
	Edits        int64  // rows of an edited export, which count as amendments
	DecimalMarks string // that any import so far has settled
	DumpEnding   string // of the latest dump: OpenEnding or ""
	Now          instant.Time
	Fields       doc.Value // a list of those that the file had
	OnEnded      int64     // a [timeline.OnEnded]
	IsExport     bool
	Replays      bool // later events were applied again on top of it
	Part         int
	Releases     int64 // how many of the commit's dumps of the type are its own
	LastSeq      int64 // when it was done
}

// FieldNames returns the fields that the file had.
func (l *Load) FieldNames() (names []string) {
	for name := range l.Fields.Elements() {
		names = append(names, name.Plain())
	}
	return names
}

// OpenEnding is the ending of a file without a last line break.
const OpenEnding = "open"

func (l *Load) columns() []any {
	return []any{
		&l.Commit, &l.Position, &l.Type, &l.Shape, &l.Edits, &l.DecimalMarks, &l.DumpEnding,
		(*micros)(&l.Now), &l.Fields, &l.OnEnded, (*bit)(&l.IsExport), (*bit)(&l.Replays), &l.Part, &l.Releases, &l.LastSeq,
	}
}

// Repeats lists the stored rows that an import said again.
type Repeats struct {
	Place
	Type     string
	Recorded instant.Time // when it did, or None for the recorded time of each
	Seqs     doc.Value    // a [timeline.SeqRuns]
	Part     int
}

func (r *Repeats) columns() []any {
	return []any{&r.Commit, &r.Position, &r.Type, (*micros)(&r.Recorded), &r.Seqs, &r.Part}
}

// Revert is a range of commits that a revert undoes.
type Revert struct {
	Place
	Range
}

func (r *Revert) columns() []any { return []any{&r.Commit, &r.Position, &r.From, &r.To} }

// Contents is what a commit stores beside its packs.
type Contents struct {
	Writes      []Write
	Definitions []Definition
	Fields      []FieldChange
	Dumps       []Dump
	Clocks      []Clock
	Loads       []Load
	Repeats     []Repeats
	Reverts     []Revert
	Parts       []Part
}

// contentTables are the tables of Contents, in the order in which they are hashed.
var contentTables = []string{"writes", "definitions", "fields", "dumps", "clocks", "loads", "repeats", "reverts", "parts"}

// tables returns those of contentTables that the register's format has.
func (v *View) tables() []string { return contentTables[:[]int{1: 4, 2: 9}[v.Format]] }

type contentRow interface {
	columns() []any
	place() *Place
}

// rows returns the rows for each of contentTables.
func (c *Contents) rows() [][]contentRow {
	return [][]contentRow{
		asRows(c.Writes), asRows(c.Definitions), asRows(c.Fields), asRows(c.Dumps), asRows(c.Clocks), asRows(c.Loads), asRows(c.Repeats), asRows(c.Reverts), asRows(c.Parts),
	}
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

// bit is a boolean as tables hold it, and as it is hashed.
type bit bool

func (b *bit) Value() (driver.Value, error) {
	if *b {
		return int64(1), nil
	}
	return int64(0), nil
}

func (b *bit) Scan(stored any) error {
	if stored != int64(0) && stored != int64(1) {
		return fmt.Errorf("%v is neither 0 nor 1", stored)
	}
	*b = stored == int64(1)
	return nil
}

// MadeEventID and its number are the event id of a commit that was given none.
const MadeEventID = "commit-"

// The commands that mean something to the store.
const (
	CommandImport = "import" // in whose commits each row is an event
	CommandApply  = "apply"  // whose commits have parts
	CommandRevert = "revert" // whose commits have no event of their own
)
