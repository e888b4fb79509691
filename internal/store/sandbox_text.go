package store

import (
	"fmt"
	"regexp"
	"strings"

	"asof/internal/fault"
)

// What the sandbox reads from the text of a query, before SQLite does.

// soleStatement returns the text before the first semicolon, after which only comments may follow.
func soleStatement(query string) (string, error) {
	tokens := regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(\*/|$)|'[^']*'|"[^"]*"|\x60[^\x60]*\x60|\[[^\]]*\]|\S`)
	end := len(query)
	for _, at := range tokens.FindAllStringIndex(query, -1) {
		switch token := query[at[0]:at[1]]; {
		case token == ";":
			end = min(end, at[0])
		case at[0] > end && !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*"):
			return "", fault.New(fault.Invalid, "sql runs one statement, and this has more")
		}
	}
	return query[:end], nil
}

// readsClock looks for the arguments, or the lack of them, that make SQLite's functions for dates ask the machine.
func readsClock(query string) bool {
	return regexp.MustCompile(`(?i)[(,]\s*'(now|localtime|utc)'|\b(date|time|datetime|julianday|unixepoch)\s*\(\s*(\)|'subsec)|\bstrftime\s*\(\s*'[^']*'\s*\)`).MatchString(query)
}

// neededTables returns the tables and columns whose names occur in a query. That
// errs on the safe side, whereas SQLite's authorizer misses the columns in USING.
func neededTables(query string, tables []Table) []*sandboxTable {
	lower := strings.ToLower(query)
	wantsAll := mentions(lower, "natural") || strings.Contains(strings.ReplaceAll(lower, "count(*)", ""), "*")
	var needed []*sandboxTable
	taken := nameSet{}
	for _, t := range tables {
		if t.Name = taken.distinct(t.Name); !mentions(lower, t.Name) {
			continue
		}
		table, columnsTaken := &sandboxTable{Table: t}, nameSet{}
		table.Columns = nil
		for i, c := range t.Columns {
			if name := columnsTaken.distinct(c.Name); i == 0 || mentions(lower, name) || wantsAll && !c.OnlyByName {
				table.Columns, table.names = append(table.Columns, c), append(table.names, name)
			}
		}
		needed = append(needed, table)
	}
	return needed
}

// mentions reports whether a name may occur as an identifier in a query in lower case.
func mentions(query, name string) bool {
	isWord := func(c byte) bool { return c == '_' || c-'a' < 26 || c-'0' < 10 }
	if name = strings.ToLower(name); name == "" || strings.ContainsAny(name, "\"'`") {
		return true
	}
	for at := 0; ; at++ {
		found := strings.Index(query[at:], name)
		if found < 0 {
			return false
		}
		at += found
		if end := at + len(name); (at == 0 || !isWord(query[at-1])) && (end == len(query) || !isWord(query[end])) {
			return true
		}
	}
}

// nameSet hands out names that differ in more than letter case.
type nameSet map[string]bool

func (s nameSet) distinct(name string) string {
	name = strings.ReplaceAll(name, "\x00", "")
	distinct := name
	for n := 2; s[strings.ToLower(distinct)]; n++ {
		distinct = fmt.Sprintf("%s_%d", name, n)
	}
	s[strings.ToLower(distinct)] = true
	return distinct
}
