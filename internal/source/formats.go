package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/printable"
	"asof/internal/scratch"
	"asof/internal/source/internal/parquet"
	"asof/internal/source/internal/sqlite"
)

// The first bytes of the formats that are not text.
const (
	zipMagic      = "PK\x03\x04"
	emptyZipMagic = "PK\x05\x06"
	parquetMagic  = "PAR1\x15"
	sqliteMagic   = "SQLite format 3\x00"
)

// ownName is what asof calls the sheet of a workbook, and the schema of a Parquet file.
const ownName = "asof"

// opener finds the table in one input, which may lie in a workbook in a zip archive.
type opener struct {
	name    string
	dialect *Dialect
	// wanted lists the columns by which a header is known, each by the names that it may go by.
	wanted  [][]string
	ignored []string
	// checkRow says why a JSON object with these names cannot be a row, and so may be a wrapper.
	checkRow func(names []string) error

	choice    string   // what is left of --table to be matched
	chosen    []string // the parts so far, such as a member and its sheet
	inArchive bool
	opened    []io.Closer
}

func (o *opener) keep(c io.Closer) { o.opened = append(o.opened, c) }

func (o *opener) close() {
	for _, c := range slices.Backward(o.opened) {
		_ = c.Close() // it was only read
	}
}

// open returns nil for an input without a header or records.
func (o *opener) open(ctx context.Context, raw content) (*table, error) {
	o.choice = o.dialect.Table
	t, err := o.openContent(ctx, raw)
	if t != nil && o.choice != "" {
		refusal := invalid("%s is one table, so there is no %s in it for --table", o.name, fault.Quote(o.choice))
		if t.isJSON() {
			return nil, refusal.Hint("if each of its records has such a list, give %s", printable.Flag("jq", jqForList(o.choice)))
		}
		return nil, refusal
	}
	return t, err
}

// openContent tells a format by its first bytes.
func (o *opener) openContent(ctx context.Context, raw content) (t *table, err error) {
	c, start, err := raw.unpack(o.name)
	if err != nil {
		return nil, err
	}
	switch {
	case strings.HasPrefix(start, zipMagic) && !isOpenDocument(start), strings.HasPrefix(start, emptyZipMagic):
		return o.openZip(ctx, c)
	case strings.HasPrefix(start, parquetMagic):
		return o.openParquet(c)
	case strings.HasPrefix(start, sqliteMagic):
		return o.openSQLite(ctx, c, start)
	}
	text, err := o.dialect.decode(o.name, c, start)
	if err != nil {
		return nil, err
	}
	return o.openText(text)
}

func (o *opener) openParquet(c content) (*table, error) {
	c, err := o.onDisk(c, scratch.New)
	if err != nil {
		return nil, err
	}
	format := format{o.name, "a Parquet file"}
	rows, err := parquet.Open(c.whole, c.whole.Size())
	if err != nil {
		return nil, format.explain(err)
	}
	o.keep(rows)
	g := &gridTable{format: format, rows: rows, table: table{isFromAsof: rows.SchemaName() == ownName}}
	return g.withHeader(rows.Names, 0)
}

func (o *opener) openSQLite(ctx context.Context, c content, start string) (*table, error) {
	c, err := o.onDisk(c, scratch.NewNamed) // SQLite opens only files that have a name
	if err != nil {
		return nil, err
	}
	format := format{o.name, "a SQLite database"}
	db, err := sqlite.Open(c.path, start)
	if err != nil {
		return nil, format.explain(err)
	}
	o.keep(db)
	names, err := db.Tables(ctx)
	if err != nil {
		return nil, format.explain(err)
	}
	chosen, err := o.choose("table", names, names)
	if err != nil {
		return nil, err
	}
	rows, err := db.Rows(ctx, names[chosen])
	if err != nil {
		return nil, format.explain(err)
	}
	o.keep(rows)
	g := &gridTable{format: format, rows: rows}
	return g.withHeader(rows.Names, 0)
}

// choose returns the index of the part that --table names, or else of the only likely one.
func (o *opener) choose(noun string, all, likely []string) (int, error) {
	chosen := -1
	switch {
	case o.choice != "":
		chosen = field.Match(o.choice, all)
	case len(likely) == 1:
		chosen = slices.Index(all, likely[0])
	}
	if chosen < 0 {
		return 0, o.askFor(noun, all, likely)
	}
	o.choice, o.chosen = "", append(o.chosen, all[chosen])
	return chosen, nil
}

// askFor returns the error for a --table that is lacking or names no part.
func (o *opener) askFor(noun string, all, likely []string) error {
	switch {
	case len(all) == 0 || o.choice == "" && len(likely) == 0:
		return invalid("%s has no %s with rows", o.name, noun)
	case o.choice != "":
		choice, all := o.tableName(o.choice), o.tableNames(all)
		return invalid("%s has no %s %s; it has %s", o.name, noun, fault.Quote(choice), listParts(all)).Suggest(choice, all)
	}
	return invalid("%s has %s; pick one with --table: %s", o.name, fault.Count(len(likely), noun), listParts(o.tableNames(likely)))
}

// tableName spells the next part as --table takes it, after any member that it is in.
func (o *opener) tableName(part string) string {
	return strings.Join(append(slices.Clip(o.chosen), part), "/")
}

func (o *opener) tableNames(parts []string) (names []string) {
	for _, part := range parts {
		names = append(names, o.tableName(part))
	}
	return names
}

// listParts names far more than [fault.List] does, as the user may have no other way to see them.
func listParts(names []string) string {
	const most = 200
	var words []string
	for _, name := range names[:min(len(names), most)] {
		words = append(words, printable.Command([]string{name}))
	}
	if len(names) > most {
		words = append(words, "and more")
	}
	return strings.Join(words, ", ")
}

// format is a file that a library reads.
type format struct {
	name string
	what string // "a Parquet file"
}

// explain takes any error of the library for a sign of damage, unless it is the system's or has a kind.
func (f format) explain(err error) error {
	if _, isIO := errors.AsType[*fs.PathError](err); isIO || err == nil {
		return err
	}
	if _, hasKind := errors.AsType[*fault.Error](err); hasKind {
		return located(f.name, 0, err)
	}
	return invalid("%s is %s that is cut off or damaged: %s", f.name, f.what, fault.Excerpt(err.Error()))
}

// explained is a reader of a format.
type explained struct {
	format
	io.Reader
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		err = e.explain(err)
	}
	return n, err
}
