// Package schema holds the SQL that makes a register, and the JSON Schemas of
// what asof prints. The format is described in docs/file-format.md.
package schema

import _ "embed"

// The numbers in the header of a register.
const (
	ApplicationID = 0x61736f66 // "asof"
	FormatVersion = 1
)

// The statements that make a register, in the order in which they run.
var (
	//go:embed tables.sql
	Tables string
	//go:embed guards.sql
	Guards string
	//go:embed views.sql
	Views string
)
