package source

import (
	"fmt"
	"strings"

	"asof/internal/fault"
	"asof/internal/printable"
)

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, format, args...)
}

// located puts the place of an error before it. Line 0 stands for the whole file.
func located(file string, line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", file, err)
	}
	return fmt.Errorf("%s line %d: %w", file, line, err)
}

func rowTooLong() *fault.Error { return invalid("the row is past the limit of 16 MiB") }

func repeatsHeader() *fault.Error { return joinsTables("the row repeats the header") }

func joinsTables(sign string) *fault.Error {
	return invalid("%s", sign).Hint("give tables one by one, not joined together")
}

func tooManyFields() *fault.Error { return invalid("the fields are past the limit of 10,000") }

// columnFlag spells a flag that takes a list of columns, which is written as a row of CSV.
func columnFlag(flag string, columns ...string) string {
	var cells []string
	for _, column := range columns {
		if strings.ContainsAny(column, ",\"\n") {
			column = `"` + strings.ReplaceAll(column, `"`, `""`) + `"`
		}
		cells = append(cells, column)
	}
	return printable.Flag(flag, strings.Join(cells, ","))
}
