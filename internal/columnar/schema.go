package columnar

import (
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"asof/internal/doc"
)

// Column is a column of the file. Any column can hold nulls.
type Column struct {
	Name string
	Type doc.ColumnType
}

func newSchema(columns []Column) *parquet.Schema {
	leaves := map[doc.ColumnType]parquet.Node{
		doc.ColumnText:  parquet.Leaf(textType{parquet.String().Type()}),
		doc.ColumnJSON:  parquet.Leaf(textType{parquet.JSON().Type()}),
		doc.ColumnBool:  parquet.Leaf(parquet.BooleanType),
		doc.ColumnInt:   parquet.Leaf(parquet.Int64Type),
		doc.ColumnFloat: parquet.Leaf(parquet.DoubleType),
		doc.ColumnTime:  parquet.Timestamp(parquet.Microsecond),
	}
	var root orderedGroup
	for i, name := range distinctNames(columns) {
		root.fields = append(root.fields, parquet.Group{name: parquet.Optional(leaves[columns[i].Type])}.Fields()...)
	}
	return parquet.NewSchema("asof", root)
}

// orderedGroup keeps its fields in order, where a [parquet.Group] sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// distinctNames adds a suffix to each name that DuckDB and Spark, which ignore letter
// case, would take for an earlier one: name, Name and name_2 become name, Name_3 and name_2.
func distinctNames(columns []Column) []string {
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	names, taken := make([]string, len(columns)), map[string]bool{}
	var clashing []int
	for i, c := range columns {
		if taken[fold(c.Name)] {
			clashing = append(clashing, i)
		}
		names[i], taken[fold(c.Name)] = c.Name, true
	}
	for _, i := range clashing {
		for n := 2; taken[fold(names[i])]; n++ {
			names[i] = columns[i].Name + "_" + strconv.Itoa(n)
		}
		taken[fold(names[i])] = true
	}
	return names
}
