package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/token"
)

// Equivalent says how to write what other dialects write with a word, or returns "".
// A word may go with the mark that follows it, as in year( and date'.
func Equivalent(word string) string {
	for _, habit := range []struct{ words, hint string }{
		{"asof", "for the state at each row's time, write JOIN T_at(s.day) p ON p._id = s.key"},
		{"anti semi", "write WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.key = a.key), or the same with EXISTS"},
		{"positional", "number the rows of each side with row_number() OVER (ORDER BY ...), and join on that"},
		{"date' time' timestamp' timestamptz'", "a time is text in quotes, with no word before it: '2024-03-01'"},
		{":", "for x::type, write CAST(x AS type); for a time, date(x) or datetime(x)"},
		{"interval date_add( dateadd(", "date(t, '+1 day') and datetime(t, '-2 hours') move a time"},
		{"extract( date_part( datepart( year( month( day( hour( minute(", "strftime gives a part of a time, as in CAST(strftime('%Y', t) AS INTEGER)"},
		{"date_diff( datediff( date_sub(", "julianday(b) - julianday(a) is in days, and unixepoch(b) - unixepoch(a) in seconds"},
		{"ilike", "write LIKE, which ignores the case of A to Z"},
		{"all", "name or number the columns, as in GROUP BY 1, 2"},
		{"qualify", "put the window function in a subquery, and its condition in a WHERE outside"},
		{"within quantile_cont(", "write percentile_cont(x, 0.5), or give an aggregate its order as in group_concat(x ORDER BY y)"},
		{"^", "write pow(x, y)"},
		{"greatest( least(", "max(a, b) and min(a, b) choose among their arguments, and are NULL if one is"},
		{"arg_max( arg_min( max_by( min_by(", "in SELECT x, max(y), the x is that of the row with the greatest y; likewise with min"},
		{"left( right(", "substr(x, 1, n) is the first n characters, and substr(x, -n) the last"},
	} {
		if isOneOf(strings.ToLower(word), habit.words) {
			return habit.hint
		}
	}
	return ""
}

// equivalentOf returns the [Equivalent] of one of the tokens of a query.
func equivalentOf(source string, tokens []token.Token, i int) string {
	word := tokens[i].Text(source)
	if strings.HasPrefix(word, ":") { // with which a parameter starts
		word = ":"
	}
	if strings.EqualFold(word, "all") && (i == 0 || tokens[i-1].Kind != token.BY) {
		return ""
	}
	next := strings.TrimSpace(source[tokens[i].End:])
	return cmp.Or(Equivalent(word+next[:min(1, len(next))]), Equivalent(word))
}

func tokenAt(tokens []token.Token, offset int) int {
	return slices.IndexFunc(tokens, func(t token.Token) bool { return t.End > offset })
}

// equivalentNear returns the [Equivalent] of what may have caused a syntax error, or "".
func equivalentNear(source string, offset int) string {
	const reach = 3 // the parser stops at the FROM of extract(year FROM t)
	tokens := lexer.Lex(source)
	at := tokenAt(tokens, offset)
	for i := at; i >= max(at-reach, 0); i-- {
		if hint := equivalentOf(source, tokens, i); hint != "" {
			return hint
		}
	}
	if at >= 2 && tokens[at].Kind == token.LP && (tokens[at-2].Kind == token.RP || tokens[at-2].Kind == token.AS) {
		return "an alias names no columns; write WITH t(x, y) AS (VALUES ...) SELECT ..."
	}
	return ""
}

// checkJoin refuses the joins that SQLite lacks. Each would run as a plain one: the parser
// passes over the ANTI in a LEFT ANTI JOIN b, and in a ASOF JOIN b takes ASOF for the alias of a.
func (c *compiler) checkJoin(n *ast.TableRef) {
	var words []string
	if n.Join != nil {
		words = slices.Clone(n.Join.Words)
	}
	if n.Alias != nil && !n.HasAs && isOneOf(strings.ToLower(n.Alias.Raw), "asof anti semi positional") {
		next := tokenAt(c.tokens, n.Alias.End())
		if next >= 0 && (c.tokens[next].Kind == token.JOIN || c.tokens[next].Kind == token.JOIN_KW) {
			words = append(words, n.Alias.Name)
		}
	}
	for _, word := range words {
		if !isOneOf(strings.ToLower(word), "natural left right full outer inner cross join") {
			c.fail(invalid("SQLite has no %s JOIN", strings.ToUpper(word)).
				Hint("%s", cmp.Or(Equivalent(word), "the joins are INNER, LEFT, RIGHT, FULL, CROSS and NATURAL")))
		}
	}
	if n.Join != nil && n.Join.Type&(ast.JoinOuter|ast.JoinLeft|ast.JoinRight) == ast.JoinOuter {
		c.fail(invalid("an OUTER JOIN is LEFT, RIGHT or FULL, and this one does not say which"))
	}
}
