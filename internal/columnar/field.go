package columnar

import (
	"strconv"
	"strings"

	"asof/internal/fault"
)

// field is a column of the file.
type field struct {
	name string
	kind *kind
	path []string // nil for the id and the times
}

var timeNames = [...]string{
	"_valid_at", "_valid_until", "_recorded_at", "_recorded_until", "_projected_at", "_projected_until",
}

// The places of the columns in the file.
const (
	idColumn  = 0
	firstTime = 1
	firstData = firstTime + len(timeNames)
)

func newFields(columns []Column) ([]field, error) {
	fields := []field{{name: "_id", kind: textKind}}
	for _, name := range timeNames {
		fields = append(fields, field{name: name, kind: timeKind})
	}
	for _, c := range columns {
		k, known := dataKinds[c.Type]
		if !known || len(c.Path) == 0 {
			return nil, fault.New(fault.Failure, "column %s needs a path and a known type", fault.Quote(c.Name))
		}
		fields = append(fields, field{name: c.Name, kind: k, path: c.Path})
	}
	makeDistinct(fields)
	return fields, nil
}

// makeDistinct adds a suffix to each name that DuckDB and Spark, which ignore
// letter case, would take for an earlier one. All other names stay as they are.
func makeDistinct(fields []field) {
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	taken := make(map[string]bool, len(fields))
	var clashing []*field
	for i, f := range fields {
		if taken[fold(f.name)] {
			clashing = append(clashing, &fields[i])
		}
		taken[fold(f.name)] = true
	}
	for _, f := range clashing {
		given := f.name
		for n := 2; taken[fold(f.name)]; n++ {
			f.name = given + "_" + strconv.Itoa(n)
		}
		taken[fold(f.name)] = true
	}
}
