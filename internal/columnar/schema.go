package columnar

import (
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

func newSchema(columns []Column, pages []pageWriter) *parquet.Schema {
	var root orderedGroup
	for i, name := range distinctNames(columns) {
		root.fields = append(root.fields, parquet.Group{name: parquet.Optional(columns[i].leaf(&pages[i]))}.Fields()...)
	}
	return parquet.NewSchema("asof", root)
}

func (c Column) leaf(pages *pageWriter) parquet.Node {
	switch c.Type {
	case JSON:
		return parquet.Leaf(textType{parquet.JSON().Type(), pages})
	case Bool:
		return parquet.Leaf(parquet.BooleanType)
	case Int:
		return packed(parquet.Leaf(parquet.Int64Type))
	case Float:
		return parquet.Leaf(parquet.DoubleType)
	case Decimal:
		return parquet.Decimal(c.Scale, maxDigits, parquet.FixedLenByteArrayType(decimalBytes))
	case Instant, Clock:
		return packed(parquet.TimestampAdjusted(parquet.Microsecond, c.Type == Instant))
	case Date:
		return parquet.Date()
	default:
		return parquet.Leaf(textType{parquet.String().Type(), pages})
	}
}

// packed stores integers as packed differences, in which zstd finds next to nothing.
func packed(leaf parquet.Node) parquet.Node {
	return parquet.Compressed(parquet.Encoded(leaf, &parquet.DeltaBinaryPacked), &parquet.Uncompressed)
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
