package source

import (
	"net/netip"
	"strings"

	"asof/internal/doc"
)

// appendLocalNumber appends the number in a cell that has a decimal or a
// thousands mark, and reports whether it is one.
func (r *record) appendLocalNumber(dst []byte, cell string, column int) ([]byte, bool) {
	lead, rest := cutWhile(strings.TrimPrefix(cell, "-"), isDigit)
	if lead == "" || rest == "" {
		return dst, false
	}
	groups, tail := 0, rest
	if len(lead) <= 3 && lead[0] != '0' {
		groups, tail = cutThousands(rest)
	}
	grouper := rest[0]
	if groups == 1 && tail != "" && tail[0]|0x20 == 'e' { // 1,234E+05
		groups, tail = 0, rest
	}
	if tail == "" && isMark(grouper) {
		if groups == 3 && isAddress(cell) {
			return dst, false
		}
		m := markOf(grouper)
		if groups > 1 {
			r.note(manyGroups, column)
		}
		r.note(m.doubtful, column)
		if r.guess.meaning(m) != m.grouping {
			return appendNumber(dst, cell[:len(cell)-len(rest)], rest)
		}
	}
	whole := cell[:len(cell)-len(tail)]
	if tail == "" {
		return appendNumber(dst, whole, "")
	}
	decimal := tail[0]
	if given := r.dialect.decimal; !isMark(decimal) || given != 0 && given != decimal || groups > 0 && grouper == decimal {
		return dst, false
	}
	dst, ok := appendNumber(dst, whole, tail)
	if ok {
		r.note(markOf(decimal).decimal, column)
		if groups > 0 && isMark(grouper) {
			r.note(markOf(grouper).grouping, column)
		}
	}
	return dst, ok
}

func isMark(c byte) bool { return c == '.' || c == ',' }

// isAddress keeps 192.168.100.200 from passing for a number.
func isAddress(cell string) bool {
	_, err := netip.ParseAddr(cell)
	return err == nil
}

// cutThousands counts the groups of three digits, all after the same mark, with
// which s starts.
func cutThousands(s string) (groups int, rest string) {
	for _, grouper := range [...]string{".", ",", "\u00a0", "\u202f"} {
		for strings.HasPrefix(s, grouper) {
			digits, after := cutWhile(s[len(grouper):], isDigit)
			if len(digits) != 3 {
				break
			}
			groups, s = groups+1, after
		}
		if groups > 0 {
			break
		}
	}
	return groups, s
}

// appendNumber joins a whole part, less its thousands marks, to a fraction that
// starts with its decimal mark. It appends nothing unless that makes a number.
func appendNumber(dst []byte, whole, fraction string) ([]byte, bool) {
	start := len(dst)
	for i := range len(whole) {
		if c := whole[i]; isDigit(c) || c == '-' {
			dst = append(dst, c)
		}
	}
	if fraction != "" {
		dst = append(append(dst, '.'), fraction[1:]...)
	}
	if !doc.IsNumber(view(dst[start:])) {
		return dst[:start], false
	}
	return dst, true
}
