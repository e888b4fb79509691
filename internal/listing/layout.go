package listing

import (
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
)

// Layout is the columns that a listing has.
type Layout struct {
	Before []Column
	Fields []field.Field
	After  []Column
	Meta   []Column // shown only with --meta, or by name
	// Rename, if set, gives the name under which a field shows.
	Rename func(string) string
}

// DataColumns returns a column for each field.
func (l *Layout) DataColumns() []Column {
	columns := make([]Column, len(l.Fields))
	for i, f := range l.Fields {
		columns[i] = Column{Name: f.Name, Path: []string{f.Name}, Forms: f.Forms}
		if l.Rename != nil {
			columns[i].Name = l.Rename(f.Name)
		}
	}
	return columns
}

// Names returns the names of columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// OwnColumns returns the columns that are not data.
func (l *Layout) OwnColumns() []Column { return slices.Concat(l.Before, l.After, l.Meta) }

// find returns the column that a user named.
func (l *Layout) find(name string) (Column, error) {
	own := l.OwnColumns()
	names := append(Names(own), field.Names(l.Fields)...)
	if l.Rename != nil {
		own = append(own, l.DataColumns()...)
		names = Names(own)
	}
	if i := field.Match(name, names); i >= 0 && i < len(own) {
		return own[i], nil
	}
	path, err := field.Path(name, l.Fields, Names(own))
	c := Column{Name: strings.Join(path, "."), Path: path, Forms: doc.AnyForm} // no forms are kept of nested values
	if len(path) == 1 {
		c.Forms = l.Fields[slices.IndexFunc(l.Fields, func(f field.Field) bool { return f.Name == path[0] })].Forms
	}
	return c, err
}

// Pick returns the columns for --fields and --meta. A column named twice shows once.
func (l *Layout) Pick(request Request) ([]Column, error) {
	var columns []Column
	if len(request.Fields) == 0 {
		columns = slices.Concat(l.Before, l.DataColumns(), l.After)
	}
	for _, name := range request.Fields {
		if name == "*" {
			columns = append(columns, l.DataColumns()...)
			continue
		}
		c, err := l.find(name)
		if err != nil {
			return nil, fault.New(fault.Invalid, "--fields: %w", err)
		}
		columns = append(columns, c)
	}
	if request.Meta {
		columns = append(columns, l.Meta...)
	}
	return field.Distinct(columns, func(c Column) string { return c.Name }), nil
}
