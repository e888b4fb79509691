// Package schema holds the SQL that makes a register, and the JSON Schemas of
// what asof prints. The format is described in docs/file-format.md.
package schema

import (
	_ "embed"
	"strings"
)

// The numbers in the header of a register.
const (
	ApplicationID = 0x61736f66 // "asof"
	FormatVersion = 2
)

// The statements that make a register, in the order in which they run.
var (
	//go:embed tables.sql
	tables string
	//go:embed guards.sql
	guards string
	//go:embed views.sql
	views string
	//go:embed format2.sql
	format2 string
)

// Steps returns the statements that take a register from one format to a later one. A new file has format 0.
func Steps(from, to int64) string {
	return strings.Join([]string{tables + guards + views, format2}[from:to], "\n")
}
