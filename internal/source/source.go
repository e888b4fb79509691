// Package source reads users' files as rows: CSV, JSON Lines or a JSON array,
// as people save them. What a file leaves ambiguous is an error, never a guess.
//
// One goroutine cuts the text of a file into chunks of whole records, workers
// turn the records into rows, and the caller receives them in file order.
package source

import (
	"io"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Input names the files to read, and how.
type Input struct {
	Files   []string // "-" is Stdin
	Stdin   io.Reader
	Dialect Dialect
	// Progress, if set, is told the raw bytes read so far and their total, which
	// is -1 if unknown. Calls never overlap, and end before the read returns.
	Progress func(done, total int64)
}

// Dialect holds what a file cannot say for itself.
type Dialect struct {
	Encoding  string       // of a file without a byte order mark; default UTF-8
	Separator string       // one character, or "tab"
	Decimal   string       // "." or ","
	DateOrder string       // "dmy" or "mdy"
	Ragged    bool         // rows may be shorter or longer than the header
	Text      []string     // columns whose cells are never numbers or booleans
	Null      []string     // words that count as an empty cell
	Zone      instant.Zone // of times without an offset
}

// Mapping says what the columns mean. A column that it does not name is found
// by its default names.
type Mapping struct {
	ID                              []string
	ValidCol, UntilCol, RecordedCol string
	ValidAt, RecordedAt             instant.Time // for rows that give none; None if not given
	SystemVersioned                 []string     // the columns FROM and TO
	EndWhen                         []string     // COL=VALUE, any of which makes a row an end
	Ignore                          []string
	Replace, Sync                   bool

	// Clock, if set, refuses a row that is recorded later than it says once the
	// row has been read. Calls never overlap.
	Clock instant.Clock
	// Known lists the fields that the type has. A CSV column that differs from
	// one only in letter case or spaces takes its spelling.
	Known []string
	// Accepts, if set, returns the forms that a field may take, or 0 for any.
	// Cells are typed to fit where they can. Calls never overlap.
	Accepts func(field string) doc.Forms
}
