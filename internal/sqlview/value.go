package sqlview

import (
	"strconv"
	"strings"

	"asof/internal/doc"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/sqlview/internal/function"
)

// How values pass between a register and SQLite.

func kindOf(forms doc.Forms) compile.Kind {
	const numbers = doc.FormInt | doc.FormWideInt | doc.FormFloat
	switch {
	case forms == doc.FormBool:
		return compile.Boolean
	case forms&doc.NumberForms == 0:
		return compile.Text
	case forms&^numbers == 0:
		return compile.Number
	}
	return compile.Mixed
}

func headingOf(name string, kind compile.Kind) doc.Heading {
	switch kind {
	case compile.Number:
		return doc.Heading{Name: name, Forms: doc.FormInt} // the rows may widen that
	case compile.Time, compile.Date, compile.TimeLike:
		return doc.Heading{Name: name, Times: doc.SomeTimes}
	default:
		return doc.Heading{Name: name}
	}
}

// The declared types whose values are more than SQLite's own. BLOB in a name
// keeps SQLite from converting what is stored.
const (
	declaredBool    = "BOOLEAN"
	declaredInteger = "INTEGER"
	declaredReal    = "REAL"
	declaredText    = "TEXT"
	declaredTime    = "TEXT COLLATE " + function.TimeCollation
	declaredJSON    = "JSON BLOB" // numbers, and JSON text for the rest
	declaredMixed   = "BLOB"      // as JSON, but text is itself and so cannot be told from it
)

func declaredType(forms doc.Forms) string {
	switch forms.Column() {
	case doc.ColumnBool:
		return declaredBool
	case doc.ColumnInt:
		return declaredInteger
	case doc.ColumnFloat:
		return declaredReal
	case doc.ColumnJSON:
		if forms&doc.FormText != 0 {
			return declaredMixed
		}
		return declaredJSON
	default:
		return declaredText
	}
}

func toSQL(v doc.Value, declared string) function.Value {
	kind := v.Kind()
	switch {
	case kind == doc.KindNull:
		return nil
	case declared == declaredBool:
		return v == doc.True
	case kind != doc.KindNumber || declared == declaredText:
		return v.Plain()
	}
	if declared == declaredReal || strings.ContainsAny(string(v), ".eE") {
		if f, err := strconv.ParseFloat(string(v), 64); err == nil {
			return f
		}
	} else if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return n
	}
	return string(v) // too long for either
}

func fromSQL(value function.Value, declared string, kind compile.Kind) doc.Value {
	switch value := value.(type) {
	case nil:
		return doc.Null
	case int64:
		if declared == declaredBool && (value == 0 || value == 1) {
			return doc.Bool(value == 1)
		}
		return doc.Int(value)
	case float64:
		return doc.Value(function.Spell(value))
	case string:
		if declared == declaredJSON || kind == compile.Decimal {
			if parsed, err := doc.Parse(value); err == nil {
				return parsed
			}
		}
		return doc.Text(strings.ToValidUTF8(value, "\uFFFD"))
	}
	return doc.Text(function.Spell(value))
}
