package source

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// Row is what one row of a file says about one entity.
type Row struct {
	ID              string
	Valid, Recorded instant.Time // Recorded is None if nothing gives it
	Exported        instant.Time // the recorded time in asof's own output, under [Mapping.SetsRecorded]
	RecordedUntil   instant.Time // None without such a column, Forever if open, and First for a row that is left out
	PeriodEnd       instant.Time // None without an until column, Forever if open, and Valid for an empty period; or a version's TO
	EndUnit         instant.Unit // in which the until is written
	Kind            timeline.Kind
	Data            doc.Object // none for an end
	Untyped         bool       // the values were cells, to which [Respells] or [SameValue] applies
	Origin          timeline.Origin
}

// Report sums up what an import read.
type Report struct {
	Rows   int64
	Fields []string // in the order first seen
	Tables []string // the sheets, tables, members or lists that were read, as --table names them

	// The columns used, as the first file that has each spells it.
	IDColumns                                []string
	ValidColumn, UntilColumn, RecordedColumn string
	RecordedUntilColumn                      string
	Unpivoted                                Unpivoted

	// Unnamed are those of the fields that had no heading.
	Unnamed []string
	// MissingCells counts the words such as NA that were read as empty cells, in MissingFields.
	MissingCells  int64
	MissingFields []string
	// What asof itself writes as Parquet or a workbook has both kinds of cells: lists, long numbers
	// or the numbers of a mixed field are text there. In its workbooks, times are cut to the millisecond.
	HasTextCells, HasTypedCells, HasCutTimes bool
	// MayHaveBeenCSV is set for that, and for a workbook that asof did not write: a spreadsheet may have guessed what the cells are.
	MayHaveBeenCSV bool
	// MayKeepGuards is set if such a file has none of asof's columns, so that nothing says to take a formula's guard off.
	MayKeepGuards bool
	// LostOffsets is set for an edited export whose times do not say their zone, as when a workbook is saved as CSV.
	LostOffsets bool
	// NumbersAsText are the columns of a sheet in which some text spells a number.
	NumbersAsText []string
	// Decimal is the mark that the flag or the files themselves settled: ".", "," or "".
	Decimal string
	// UnmatchedEnds are the conditions of --end-when that no row met, as they were given.
	UnmatchedEnds []string
	// EndsInLineBreak is about the last file. One that is cut off seldom does.
	EndsInLineBreak bool
}

// Import gives the sink the rows of the files. Bad rows are reported together at
// the end, and an error voids the rows that came before it.
func Import(ctx context.Context, in Input, m Mapping, sink Sink[Row]) (Report, error) {
	r := reader[Row]{Input: in, sink: sink, ignored: m.Ignore}
	im, err := newImporter(m, &r.Dialect)
	if err != nil {
		return Report{}, err
	}
	r.known, r.wanted, r.bind = im.known, im.roles.wanted(), im.bind
	if err := r.run(ctx); err != nil {
		return Report{}, err
	}
	if err := cmp.Or(im.checkFlagsUsed(r.jqColumns.names), checkNotBlank(in.Files, m.Sync)); err != nil {
		return Report{}, err
	}
	im.report.Rows, im.report.Fields = r.records, r.fields.names
	im.report.Tables, im.report.NumbersAsText = r.tables.names, r.numbersAsText.names
	im.report.MissingCells, im.report.MissingFields, im.report.EndsInLineBreak = r.missingCells, r.missingFields.names, r.endsInLineBreak
	im.report.Unnamed = slices.DeleteFunc(im.unnamed.names, func(name string) bool { return !r.fields.has[name] || slices.Contains(im.report.IDColumns, name) })
	im.report.LostOffsets = im.lostOffsets.Load()
	if r.decimal != 0 {
		im.report.Decimal = string(r.decimal)
	}
	for i, when := range im.endWhen {
		if !when.isMet.Load() {
			im.report.UnmatchedEnds = append(im.report.UnmatchedEnds, m.EndWhen[i])
		}
	}
	return im.report, nil
}

// importer is what all the files of an import share.
type importer struct {
	Mapping
	known   *Known
	dialect *Dialect
	roles   roles
	endWhen []*condition

	mutex     sync.Mutex // guards spellings, and calls of Clock
	spellings spellings

	lostOffsets atomic.Bool

	// Announcements fill these.
	report  Report
	seen    nameList // the columns of all headers
	unnamed nameList
}

// condition is one --end-when.
type condition struct {
	column, value string
	isMet         atomic.Bool // by some row
}

func newImporter(m Mapping, d *Dialect) (*importer, error) {
	roles, err := newRoles(&m, d)
	if err != nil {
		return nil, err
	}
	im := &importer{Mapping: m, known: m.prepare(), dialect: d, roles: roles, spellings: spellings{}}
	im.spellings.add(field.Names(m.Fields))
	for _, text := range m.EndWhen {
		column, value, ok := strings.Cut(text, "=")
		if !ok || isBlank(column) {
			return nil, invalid("--end-when takes COL=VALUE, not %s", fault.Quote(text))
		}
		im.endWhen = append(im.endWhen, &condition{column: column, value: strings.TrimSpace(value)})
	}
	switch r := &im.roles; {
	case len(m.SystemVersioned) > 0:
		if len(m.SystemVersioned) != 2 || slices.Contains(m.SystemVersioned, "") || m.SystemVersioned[0] == m.SystemVersioned[1] {
			return nil, invalid("--system-versioned takes two columns, FROM,TO")
		}
		r.valid = role{flag: "--system-versioned", given: m.SystemVersioned[0]}
		r.until = role{flag: "--system-versioned", given: m.SystemVersioned[1]}
		r.recorded = r.valid
	case m.DumpCol != "":
		r.valid, r.until.defaults, r.recorded.defaults = role{flag: "--dump-col", given: m.DumpCol}, nil, nil
	case m.Sync && m.ValidCol == "":
		r.valid.defaults, r.until.defaults, r.recorded.defaults = nil, nil, nil
	}
	if im.roles.valid.isSupplied() {
		im.report.ValidColumn = im.roles.valid.given
	}
	if im.roles.recorded.isSupplied() {
		im.report.RecordedColumn = im.roles.recorded.given
	}
	return im, nil
}

// now returns the time after which no row may be recorded.
func (im *importer) now() instant.Time {
	if im.Clock == nil {
		return instant.Forever
	}
	im.mutex.Lock()
	defer im.mutex.Unlock()
	return im.Clock()
}

func (im *importer) bind(h *header) (binding[Row], error) {
	maker, err := im.newRowMaker(h)
	if err != nil {
		return binding[Row]{}, err
	}
	return binding[Row]{maker.appendRows, func() { im.announce(h, maker) }, maker.id}, nil
}

func (im *importer) announce(h *header, c *rowMaker) {
	im.seen.add(h.names...)
	if len(c.timeColumns) > 0 {
		im.report.Unpivoted.add(h, c.timeColumns, c.columns)
		im.seen.add(valueField)
	}
	for i, name := range h.names {
		if h.unnamed[i] {
			im.unnamed.add(name)
		}
	}
	r := &im.report
	if !h.isJSON() {
		isOwn := c.isOwn || h.isFromAsof
		r.HasTextCells, r.HasTypedCells = r.HasTextCells || !h.typed || isOwn, r.HasTypedCells || h.typed
		r.MayHaveBeenCSV = r.MayHaveBeenCSV || h.mayHaveBeenCSV()
		r.MayKeepGuards = r.MayKeepGuards || h.mayHaveBeenCSV() && !h.isGuarded
		r.HasCutTimes = r.HasCutTimes || h.isSheet && isOwn
	}
	if r.IDColumns == nil {
		for _, column := range c.id {
			r.IDColumns = append(r.IDColumns, h.nameOf(column))
		}
	}
	r.ValidColumn = cmp.Or(r.ValidColumn, h.nameOf(c.valid))
	r.UntilColumn = cmp.Or(r.UntilColumn, h.nameOf(c.until))
	r.RecordedColumn = cmp.Or(r.RecordedColumn, h.nameOf(c.recorded))
	r.RecordedUntilColumn = cmp.Or(r.RecordedUntilColumn, h.nameOf(c.recordedUntil))
}

// checkFlagsUsed catches a mistyped column that some files may lack, but not all.
func (im *importer) checkFlagsUsed(jqColumns []string) error {
	if len(im.seen.names) == 0 {
		return nil
	}
	all := (&table{typed: true}).newHeader(im.seen.names)
	if im.unpivots() && len(im.report.Unpivoted.Times) == 0 {
		return noTimeColumns(all)
	}
	check := func(flag string, names ...string) error {
		for _, name := range names {
			if _, isNested := im.roles.met.Load(name); !isNested && all.find(name) == absent {
				return noSuchColumn(all, flag, name)
			}
		}
		return nil
	}
	var errs []error
	for _, r := range im.roles.all() {
		if r.given != "" && !r.isSupplied() {
			errs = append(errs, check(r.flag, r.given))
		}
	}
	errs = append(errs, check("--keep", im.Keep...))
	// These two also apply to what a jq program is given.
	all = all.newHeader(slices.Concat(im.seen.names, jqColumns))
	return cmp.Or(append(errs, check("--ignore", im.Ignore...), check("--text", im.roles.text...))...)
}

// checkNotBlank refuses a table without even a header, as a failed download leaves.
// An empty dump is refused later, as a conflict.
func checkNotBlank(paths []string, isDump bool) error {
	for _, path := range paths {
		isTable := slices.Contains([]string{".csv", ".tsv", ".xlsx", ".parquet", ".zip", ".sqlite", ".db"}, strings.ToLower(filepath.Ext(path)))
		info, err := os.Stat(path)
		if err == nil && isTable && !isDump && info.Mode().IsRegular() && info.Size() == 0 {
			return invalid("%s is empty, and has not even a header", path)
		}
	}
	return nil
}
