// Package sqlite reads a table of another program's SQLite file, and leaves the file as it was.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"asof/internal/fault"
	"asof/internal/scratch"
	"asof/internal/source/internal/grid"
	"asof/schema"
)

// File is an open database.
type File struct {
	db   *sql.DB
	path string
	// unlocked is the file as it was, if it is read without locks.
	unlocked fs.FileInfo
}

// Open takes the path of a database, and its first bytes.
func Open(path, header string) (*File, error) {
	const headerSize, modeAt, walMode, applicationAt = 100, 18, 2, 68
	if len(header) < headerSize {
		return nil, io.ErrUnexpectedEOF
	}
	if binary.BigEndian.Uint32([]byte(header[applicationAt:])) == schema.ApplicationID {
		return nil, fault.New(fault.Invalid, "this is a register, and no table of rows").Hint("import what asof export or asof history -o jsonl gives of it")
	}
	path, err := scratch.Resolve(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// SQLite notices pages that are gone, but fills up one that is cut short with zeros.
	if size := pageSize(header); size == 0 || info.Size()%size != 0 {
		return nil, errors.New("it ends in the middle of a page")
	}
	f, settings := &File{path: path}, "mode=ro&_busy_timeout=2000&_dqs=0&_pragma=trusted_schema(0)"
	// Without a log no program has the file open, and a reader that took locks would leave one behind.
	if _, err := os.Stat(path + "-wal"); header[modeAt] == walMode && errors.Is(err, fs.ErrNotExist) {
		f.unlocked, settings = info, settings+"&immutable=1"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
	f.db, err = sql.Open("sqlite", address.String())
	return f, err
}

func pageSize(header string) int64 {
	const sizeAt, standsForLargest, largest = 16, 1, 1 << 16
	size := binary.BigEndian.Uint16([]byte(header[sizeAt:]))
	if size == standsForLargest {
		return largest
	}
	return int64(size)
}

// Close ends the reading.
func (f *File) Close() error { return f.db.Close() }

// Tables returns the names of the tables and views.
func (f *File) Tables(ctx context.Context) (names []string, err error) {
	rows, err := f.db.QueryContext(ctx, `SELECT name FROM pragma_table_list WHERE type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
	if err != nil {
		return nil, explain(err)
	}
	defer rows.Close() //nolint:errcheck // Err has any failure
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, explain(rows.Err())
}

// Rows reads one table, as it was at one moment.
type Rows struct {
	Names []string

	file    *File
	rows    *sql.Rows
	line    int
	row     []byte
	targets []any
}

// Rows opens a table or a view.
func (f *File) Rows(ctx context.Context, table string) (*Rows, error) {
	quote := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	empty, err := f.db.QueryContext(ctx, "SELECT * FROM "+quote(table)+" LIMIT 0") //nolint:rowserrcheck // no row is read
	if err != nil {
		return nil, explain(err)
	}
	r := &Rows{file: f}
	r.Names, err = empty.Columns()
	if err := errors.Join(err, empty.Close()); err != nil {
		return nil, explain(err)
	}
	var columns []string
	for _, name := range r.Names {
		// The + hides the declared type, by which the driver would rewrite text as times.
		columns, r.targets = append(columns, "+"+quote(name)), append(r.targets, cellScanner{&r.row})
	}
	r.rows, err = f.db.QueryContext(ctx, "SELECT "+strings.Join(columns, ", ")+" FROM "+quote(table)) //nolint:rowserrcheck // AppendRow does
	return r, explain(err)
}

// Close ends the reading.
func (r *Rows) Close() error { return r.rows.Close() }

// AppendRow implements [grid.Rows].
func (r *Rows) AppendRow(dst []byte) (_ []byte, line int, err error) {
	if !r.rows.Next() {
		return dst, 0, cmp.Or(r.file.checkUnchanged(), explain(r.rows.Err()), io.EOF)
	}
	r.row, r.line = dst, r.line+1
	err = r.rows.Scan(r.targets...)
	return r.row, r.line, err
}

// cellScanner appends each value that it is given to a row.
type cellScanner struct{ row *[]byte }

func (s cellScanner) Scan(value any) error {
	row := *s.row
	switch value := value.(type) {
	case int64:
		row = strconv.AppendInt(row, value, 10)
	case float64:
		row = grid.AppendFloat(row, value, 64)
	case string:
		row = grid.AppendText(row, value)
	case []byte:
		row = grid.AppendBytes(row, value)
	}
	row = append(row, grid.CellEnd)
	*s.row = row
	return nil
}

func (f *File) checkUnchanged() error {
	if f.unlocked == nil {
		return nil
	}
	now, err := os.Stat(f.path)
	if err == nil && (!now.ModTime().Equal(f.unlocked.ModTime()) || now.Size() != f.unlocked.Size()) {
		return inUse("it changed while it was read")
	}
	return err
}

func inUse(sign string) error {
	return fault.New(fault.Invalid, "the database is in use: %s", sign).Hint("try again when the program that writes to it is done")
}

// explain says what an error of SQLite means, unless that is damage.
func explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primary = 0xff
	switch failure.Code() & primary {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return err
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return inUse("another program has locked it")
	case codes.SQLITE_READONLY:
		return fault.New(fault.Invalid, "a write to the database was left unfinished").Hint("open it once with sqlite3, or with its own program, which sets that right")
	}
	return fault.New(fault.Invalid, "%w", err)
}
