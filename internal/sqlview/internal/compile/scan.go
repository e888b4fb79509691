package compile

import (
	"cmp"
	"fmt"
	"slices"
)

// Table is a table that a query may read.
type Table struct {
	Name    string
	Columns []Column
	// Usage shows how a table that takes arguments is called, and is "" for any other.
	Usage                      string
	MinArguments, MaxArguments int
	// Lacks has a hint for each column that one might expect in vain.
	Lacks map[string]string
}

// Column is a column of a [Table].
type Column struct {
	Name string
	Kind Kind
	Role Role
	// OnlyByName leaves the column out unless the query mentions it.
	OnlyByName bool
	// IsInteger says that it has only integers of up to 15 digits, which add up to the same in any order.
	IsInteger bool
	// IsReal says that its numbers are floats, also those that are whole.
	IsReal bool
}

// Role marks the columns that the compiler has a rule for.
type Role uint8

// The roles.
const (
	ID    Role = iota + 1 // the id of an entity
	Until                 // the end of a period, also of one in which the entity is absent
	Ended                 // whether it is absent
)

// Scan is one mention of a table, with what the query needs of it.
type Scan struct {
	Table *Table
	// Name is that of a virtual table with the Outputs as its columns. Its arguments are those
	// of the table, then the key if IsLookup is set.
	Name    string
	Outputs []Output
	// IDs, unless nil, has the only ids whose rows the query needs.
	IDs []Literal
	// IsLookup says that the query needs only the rows in which LookupColumn may equal a key.
	IsLookup     bool
	LookupColumn int
	// Repeats says that the arguments come from the rows of another table, so that there are likely to be many.
	Repeats bool
	// Asker, if set, is the scan whose rows give all the arguments, as Operands says. So those can be known ahead.
	Asker    *Scan
	Operands []Operand
	// IsSummary lets one row stand for several that agree in all their Values.
	IsSummary bool
	// RefusesEnds says that a row of an absent entity would be mistaken for a state.
	RefusesEnds bool

	// Copy, if set, is the name of a real table from which the query reads the rows instead.
	// SQLite can index that for a join, and it spills to disk.
	Copy string
	// Arguments are the constants that fill the copy.
	Arguments []string
	// Keys are further columns of the copy, and Indexes the columns to index.
	Keys    []Key
	Indexes []string

	sameIDs              []*Scan // each of which has a row with the same id, for each row that matters
	usesUntil, mindsEnds bool
}

// Literal is text, or the spelling of a number.
type Literal struct {
	Text     string
	IsNumber bool
}

// Operand is a literal, or else a column of a table.
type Operand struct {
	Literal *Literal
	Column  int
}

// Key is a column that is computed from another, so that an index can serve a comparison with a conversion.
type Key struct{ Name, SQL string }

// Output is a column of a [Scan].
type Output struct {
	Form   Form
	Column int // in the table; not for Rows
}

// Form is what an [Output] has of its column.
type Form uint8

// The forms.
const (
	Values   Form = iota
	Spelling      // as text, with all the digits of a number
	Sum           // of the rows that a row of a summary stands for
	Count         // of the values in those
	Rows          // how many those are
)

// Name returns the name of the output in the compiled query.
func (o Output) Name() string {
	return fmt.Sprint([...]string{"c", "spelled", "sum", "count", "rows"}[o.Form], o.Column)
}

// need adds an output, and returns its name.
func (s *Scan) need(form Form, column int) string {
	output := Output{form, column}
	if !slices.Contains(s.Outputs, output) {
		s.Outputs = append(s.Outputs, output)
	}
	return output.Name()
}

func (s *Scan) index(name string) {
	if !slices.Contains(s.Indexes, name) {
		s.Indexes = append(s.Indexes, name)
	}
}

// noteRole notes that the query names a column with a role.
func (s *Scan) noteRole(role Role) {
	s.usesUntil = s.usesUntil || role == Until
	s.mindsEnds = s.mindsEnds || role == Ended
}

// finishScans settles what is known only once the whole query has been read.
func finishScans(scans []*Scan) {
	mindsEnds := map[*Table]bool{}
	for _, s := range scans {
		mindsEnds[s.Table] = mindsEnds[s.Table] || s.mindsEnds
	}
	for _, s := range scans {
		s.RefusesEnds = s.usesUntil && !mindsEnds[s.Table]
		if len(s.Outputs) == 0 {
			s.need(Values, 0) // a table has a column
		}
		slices.SortFunc(s.Outputs, func(a, b Output) int { return cmp.Or(cmp.Compare(a.Form, b.Form), cmp.Compare(a.Column, b.Column)) })
	}
	for spread := true; spread; {
		spread = false
		for _, s := range scans {
			if i := slices.IndexFunc(s.sameIDs, func(other *Scan) bool { return other.IDs != nil }); i >= 0 && s.IDs == nil {
				s.IDs, spread = s.sameIDs[i].IDs, true
			}
		}
	}
}
