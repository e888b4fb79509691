package sqlview

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/store"
)

// sandboxTable is a table, or the part that a query needs, under its name in SQL.
type sandboxTable struct {
	Table
	names []string // of its columns, in SQL
}

// The declared types whose values are more than SQLite's own. BLOB in a name
// keeps SQLite from converting what is stored.
const (
	declaredBool  = "BOOLEAN"
	declaredJSON  = "JSON BLOB" // numbers, and JSON text for the rest
	declaredMixed = "BLOB"      // as JSON, but text is itself and so cannot be told from it
	timeCollation = "time"
)

func (c *TableColumn) declaredType() string {
	switch c.Forms.Column() {
	case doc.ColumnBool:
		return declaredBool
	case doc.ColumnInt:
		return "INTEGER"
	case doc.ColumnFloat:
		return "REAL"
	case doc.ColumnJSON:
		if c.Forms&doc.FormText != 0 {
			return declaredMixed
		}
		return declaredJSON
	default:
		if c.IsTime {
			return "TEXT COLLATE " + timeCollation
		}
		return "TEXT"
	}
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (t *sandboxTable) definition() string {
	columns := make([]string, len(t.Columns))
	for i := range t.Columns {
		columns[i] = quoteName(t.names[i]) + " " + t.Columns[i].declaredType()
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", quoteName(t.Name), strings.Join(columns, ", "))
}

// valuesPerInsert spreads the cost of a statement over many rows.
const valuesPerInsert = 256

func (b *sandbox) fill(ctx context.Context, t *sandboxTable) error {
	width := len(t.Columns)
	names := make([]string, width)
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	insertOf := func(rows int) string {
		row := "(?" + strings.Repeat(",?", width-1) + ")"
		return "INSERT INTO " + quoteName(t.Name) + " VALUES " + row + strings.Repeat(","+row, rows-1)
	}
	rows := max(1, valuesPerInsert/width)
	full, err := b.conn.Prepare(insertOf(rows))
	if err != nil {
		return err
	}
	defer func() { _ = full.Close() }()
	values := make([]driver.NamedValue, 0, rows*width)
	uncancelled := context.WithoutCancel(ctx) // the driver would start a goroutine for each statement
	err = cmp.Or(b.exec(ctx, "BEGIN"), t.Fill(names, func(cells []doc.Cell) (err error) {
		start := len(values)
		for i := range width {
			values = append(values, driver.NamedValue{Ordinal: start + i + 1})
		}
		for _, cell := range cells {
			values[start+cell.Column].Value = toSQL(cell.Value, t.Columns[cell.Column].Forms)
		}
		if len(values) == cap(values) {
			_, err = full.(driver.StmtExecContext).ExecContext(uncancelled, values)
			values = values[:0]
		}
		return err
	}))
	if err == nil && len(values) > 0 {
		_, err = b.conn.(driver.ExecerContext).ExecContext(ctx, insertOf(len(values)/width), values)
	}
	return store.Explain(cmp.Or(err, b.exec(ctx, "COMMIT")))
}

func toSQL(v doc.Value, column doc.Forms) driver.Value {
	switch form := v.Form(); {
	case form == 0:
		return nil
	case column == doc.FormBool:
		return v == doc.True
	case form == doc.FormInt || form == doc.FormWideInt:
		n, _ := strconv.ParseInt(string(v), 10, 64) // its form says that it fits
		return n
	case form == doc.FormFloat || form == doc.FormDecimal && strings.ContainsAny(string(v), ".eE"):
		if f, err := strconv.ParseFloat(string(v), 64); err == nil {
			return f
		}
	}
	return v.Plain()
}

func fromSQL(value driver.Value, declared string) doc.Value {
	switch value := value.(type) {
	case int64:
		if declared == declaredBool && (value == 0 || value == 1) {
			return doc.Bool(value == 1)
		}
		return doc.Int(value)
	case float64:
		if math.IsInf(value, 1) {
			return "9e999" // as SQLite writes it in JSON
		} else if math.IsInf(value, -1) {
			return "-9e999"
		}
		return doc.Value(jsontext.AppendFloat(nil, value, 64))
	case string:
		if declared == declaredJSON {
			if parsed, err := doc.Parse(value); err == nil {
				return parsed
			}
		}
		return doc.Text(strings.ToValidUTF8(value, "\uFFFD"))
	case []byte:
		return doc.Text(hex.EncodeToString(value))
	}
	return doc.Null
}

// compareTimes lets a time column be compared with a time in any spelling, as
// text alone would put 09:00:00.5Z before 09:00:00Z. Other text sorts last.
func compareTimes(zone instant.Zone, a, b string) int {
	const plainLength = len("2006-01-02T15:04:05Z")
	isPlain := func(s string) bool { return len(s) == plainLength && s[10] == 'T' && s[plainLength-1] == 'Z' }
	if isPlain(a) && isPlain(b) {
		return strings.Compare(a, b)
	}
	timeA, errA := zone.Parse(a)
	timeB, errB := zone.Parse(b)
	switch {
	case errA == nil && errB == nil:
		return cmp.Compare(timeA, timeB)
	case errA == nil:
		return -1
	case errB == nil:
		return +1
	}
	return strings.Compare(a, b)
}
