// Package source reads users' files as rows: CSV, JSON, workbooks, Parquet and
// SQLite, as people save them. What a file leaves ambiguous is an error, never a guess.
//
// Each format gives a table: a header, and batches of cells. All the rest is the
// same for every format. Workers type the cells and map the columns, and the
// caller receives the rows in file order.
//
// What a cell means can depend on the whole file: 1-3-2024 is in March if a
// 13-1-2024 follows, and 12345 is text if a 01234 does. So each cell's traits are
// tallied by column as it is read. The first batch gives a guess at how to read
// the file, and if the whole tally proves that wrong, the input is read again.
package source

import (
	"io"

	"asof/internal/instant"
)

// Input names the files to read, and how.
type Input struct {
	Files []string // "-" is Stdin
	// Versions, if set, has the content of each of Files, which are then only names.
	Versions []Version
	Stdin    io.Reader
	Dialect  Dialect
	// Progress, if set, is told the raw bytes read so far and their total, which
	// is -1 if unknown. Calls never overlap, and end before the read returns.
	Progress func(done, total int64)
}

// Sink receives what is read, in order and on the caller's goroutine.
type Sink[T any] struct {
	// Add may use the items, their ids and their values only until it returns.
	// Their shapes last.
	Add func([]T) error
	// Reset voids all that was added: the input is about to be read again.
	Reset func()
}

// Headings stands in the place of a time column, for a table that has a column for each time.
const Headings = "(headings)"

// Mapping says what the columns mean. A column that it does not name is found
// by its default names.
type Mapping struct {
	ID                              []string
	Entity                          string // in the place of ID: the one entity that all rows are about
	ValidCol, UntilCol, RecordedCol string
	// RecordedUntilCol says when a table stops holding a row.
	RecordedUntilCol string
	// EventIDCol and EventTypeCol give each row an event of its own.
	EventIDCol, EventTypeCol string
	DumpCol                  string       // in the place of ValidCol, for stacked dumps
	ValidAt, RecordedAt      instant.Time // for rows that give none; None if not given
	// SetsRecorded leaves out a recorded column that no flag names.
	SetsRecorded    bool
	SystemVersioned []string // the columns FROM and TO, in the place of all other times
	EndWhen         []string // COL=VALUE, any of which makes a row an end
	Ignore          []string
	Keep            []string // the columns that stay fields, where the headings are times
	Replace, Sync   bool
	// EndsInclusive makes a period run through the [instant.Unit] in which its until is written.
	EndsInclusive bool

	// Clock, if set, refuses a row that is recorded later than it says once the
	// row has been read. Calls never overlap.
	Clock instant.Clock

	// Known is the type that the rows are for. A CSV column that differs from one
	// of its fields only in letter case or spaces takes that spelling.
	Known

	// AssumedType is the type that the rows go to, if none was named.
	AssumedType string
}
