package sqlview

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

// nameTables gives tables and their columns the names that they have in SQL.
func nameTables(tables []Table) []*sandboxTable {
	named := make([]*sandboxTable, len(tables))
	for i, name := range sqlNames(tables, func(t Table) string { return t.Name }) {
		named[i] = &sandboxTable{tables[i], sqlNames(tables[i].Columns, func(c TableColumn) string { return c.Name })}
		named[i].Name = name
	}
	return named
}

// sqlNames numbers all the names that SQL cannot tell apart. If one of them kept
// its name, a query that meant another would get a wrong answer and no error.
func sqlNames[T any](items []T, nameOf func(T) string) []string {
	names, counts, taken := make([]string, len(items)), map[string]int{}, nameSet{}
	for i, item := range items {
		names[i] = strings.ReplaceAll(nameOf(item), "\x00", "")
		counts[strings.ToLower(names[i])]++
		taken[strings.ToLower(names[i])] = true
	}
	for i, name := range names {
		if counts[strings.ToLower(name)] > 1 {
			names[i] = taken.numbered(name, 1)
		}
	}
	return names
}

// neededTables returns the tables and columns whose names occur in a query. That
// errs on the safe side, whereas SQLite's authorizer misses the columns in USING.
func neededTables(query string, tables []*sandboxTable) (needed []*sandboxTable) {
	lower := strings.ToLower(query)
	wantsAll := mentions(lower, "natural") || strings.Contains(strings.ReplaceAll(lower, "count(*)", ""), "*")
	for _, t := range tables {
		if !mentions(lower, t.Name) {
			continue
		}
		part := &sandboxTable{Table: Table{Name: t.Name, Fill: t.Fill}}
		for i, c := range t.Columns {
			if i == 0 || mentions(lower, t.names[i]) || wantsAll && !c.OnlyByName {
				part.Columns, part.names = append(part.Columns, c), append(part.names, t.names[i])
			}
		}
		needed = append(needed, part)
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
	if s[strings.ToLower(name)] {
		return s.numbered(name, 2)
	}
	s[strings.ToLower(name)] = true
	return name
}

// numbered adds the first number, from some on, that makes a name new.
func (s nameSet) numbered(name string, from int) string {
	for n := from; ; n++ {
		if numbered := fmt.Sprintf("%s_%d", name, n); !s[strings.ToLower(numbered)] {
			return s.distinct(numbered)
		}
	}
}
