package compile

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"asof/internal/sqlview/internal/function"
)

func isOneOf(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

func isAggregate(f *ast.FuncCall) bool {
	name := strings.ToLower(f.Name.Name)
	if name == "min" || name == "max" {
		return len(f.Args) == 1
	}
	return function.IsAggregate(name) ||
		isOneOf(name, "count sum total avg group_concat string_agg json_group_array json_group_object jsonb_group_array jsonb_group_object")
}

// The functions by what they take and give. One that is in no list gives Unknown, which is always safe.
const (
	onNumbers = `sum total avg abs sign round ceil ceiling floor trunc sqrt exp ln log log2 log10 pow power mod
		sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh degrees radians ntile
		median percentile percentile_cont variance var_samp var_pop stddev stddev_samp stddev_pop corr`
	givingNumbers = `count length octet_length instr unicode pi json_array_length
		row_number rank dense_rank percent_rank cume_dist`
	givingText = `lower upper trim ltrim rtrim replace substr substring concat concat_ws char hex quote format printf typeof
		group_concat string_agg json_type json_array json_object json_group_array json_group_object`
	givingFirst = `first_value last_value nth_value likely unlikely likelihood`
	onDates     = `date time datetime julianday unixepoch strftime timediff`
	// These would give another answer next time, or reach outside.
	forbidden = `random randomblob load_extension current_time current_date current_timestamp changes total_changes last_insert_rowid`
)

// IsForbidden reports whether no query may call a function.
func IsForbidden(name string) bool { return isOneOf(strings.ToLower(name), forbidden) }

func (c *compiler) call(f *ast.FuncCall, s *scope) term {
	if t, ok := c.overSummary(f, s); ok {
		return t
	}
	name := strings.ToLower(f.Name.Name)
	switch {
	case IsForbidden(name):
		return c.fail(NotAllowed())
	case strings.HasPrefix(name, function.Prefix):
		return c.fail(invalid("no such function: %s", f.Name.Name))
	}
	args := c.exprs(f.Args, s)
	order, suffix := clause("ORDER BY", c.sortTerms(f.OrderBy, s)...), c.filterAndWindow(f, s)
	apply := func(name string, args ...string) string {
		if f.Distinct {
			return name + "(DISTINCT " + strings.Join(args, ", ") + order + ")" + suffix
		}
		return name + "(" + strings.Join(args, ", ") + order + ")" + suffix
	}
	switch {
	case name == function.TryNumber && len(args) == 1:
		return term{sql: args[0].asItsNumbers(apply(name, args[0].sql)), kind: Number}
	case isOneOf(name, onDates):
		operands, kind := c.dateOperands(name, args)
		return term{sql: apply(name, operands...), kind: kind}
	case (name == "min" || name == "max") && len(args) > 0:
		return extreme(name, args, apply)
	case name == "round" && len(args) == 2 && (args[1].literal == nil || !args[1].literal.IsNumber): // SQLite takes places below zero for zero
		x, places := c.number(args[0]), c.number(args[1])
		return term{sql: call("iif", places+" < 0", call(function.Round, x, places), apply(name, x, places)), kind: Number}
	case name == "nullif" && len(args) == 2 && suffix == "":
		return term{sql: "CASE WHEN " + c.compare(args[0], "=", args[1]).sql + " THEN NULL ELSE " + args[0].sql + " END", kind: args[0].kind}
	}
	operands, kind := c.operands(name, args)
	if f.Distinct && len(args) == 1 && !isOneOf(name, onNumbers) {
		if args[0].kind == Unknown && name == "count" {
			args[0].kind = Mixed
		}
		operands[0] = args[0].grouped()
	}
	return term{sql: apply(quoteName(name), operands...), kind: kind}
}

// operands returns the arguments of a function as it is to get them, and the kind of its result.
func (c *compiler) operands(name string, args []term) ([]string, Kind) {
	operands := sqlOf(args)
	switch {
	case len(args) == 0 && !isOneOf(name, givingNumbers):
		return operands, Unknown
	case isOneOf(name, onNumbers):
		return each(args, c.number), Number
	case isOneOf(name, givingNumbers):
		return operands, Number
	case name == "substr" || name == "substring":
		return append(operands[:1], each(args[1:], c.number)...), Text
	case name == "printf" || name == "format":
		return c.formatOperands(args), Text
	case isOneOf(name, givingText):
		return operands, Text
	case isOneOf(name, givingFirst):
		return operands, args[0].kind
	}
	switch name {
	case "decimal_sum":
		return each(args, spelling), Decimal
	case "date_trunc", "try_time":
		c.checkTimeOperand(args[len(args)-1])
		return operands, Time
	case "coalesce", "ifnull":
		return operands, kindOfAll(args)
	case "lag", "lead":
		if len(args) > 1 {
			operands[1] = c.number(args[1])
		}
		return operands, args[0].kind.or(kindOfAll(args[min(2, len(args)):]))
	case "iif", "if":
		var kind Kind
		for i, arg := range args {
			if i%2 == 0 && i < len(args)-1 {
				operands[i] = c.converted(function.Condition, arg)
			} else {
				kind = kind.or(arg.kind)
			}
		}
		return operands, kind
	}
	return operands, Unknown
}

// formatOperands keeps printf('%d', x) from printing 0 for a word.
func (c *compiler) formatOperands(args []term) []string {
	operands := sqlOf(args)
	if args[0].literal == nil || strings.Contains(args[0].literal.Text, "*") {
		return operands
	}
	if len(args) > 1 && !strings.Contains(args[0].literal.Text, "%") {
		c.fail(invalid("the format %s has no %% to take a value", args[0].sql).Hint("a format is as in C: printf('%%s costs %%.2f', name, price)"))
	}
	specifiers := strings.Split(strings.ReplaceAll(args[0].literal.Text, "%%", ""), "%")
	for i := 1; i < min(len(specifiers), len(args)); i++ {
		verb := strings.TrimLeft(specifiers[i], "0123456789-+ #!,.l")
		if strings.IndexAny(verb, "diufeEgGxXo") == 0 {
			operands[i] = c.number(args[i])
		}
	}
	return operands
}

// extreme compiles min and max, as aggregates or not. They choose among values that sort as they compare.
func extreme(name string, args []term, apply func(string, ...string) string) term {
	kind, rank := kindOfAll(args), function.Rank
	switch {
	case kind == Time || kind == TimeLike:
		rank = function.RankTime
	case kind == Text && !slices.ContainsFunc(args, term.sortsAsSpelled):
		rank = function.RankText
	case !kind.isLoose() || args[0].collation != "":
		return term{sql: apply(name, sqlOf(args)...), kind: kind}
	}
	// A word is not greater than every number, so max refuses one that it finds among numbers.
	amongNumbers := "0"
	if name == "max" && kind.isLoose() {
		tests := each(args, func(t term) string { return "typeof(" + t.sql + ") IN ('integer', 'real')" })
		amongNumbers = strings.Join(tests, " OR ")
		if len(args) == 1 {
			amongNumbers = apply("total", amongNumbers)
		}
	}
	ranked := each(args, func(t term) string { return call(rank, t.sql) })
	return term{sql: call(function.Unrank, apply(name, ranked...), amongNumbers), kind: kind}
}

// dateOperands hands SQLite's functions for dates a time that is already in the zone, with its modifiers applied.
func (c *compiler) dateOperands(name string, args []term) ([]string, Kind) {
	timeArgs := args
	if name == "strftime" && len(args) > 0 {
		timeArgs = args[1:]
	}
	if len(timeArgs) == 0 {
		c.fail(function.ClockError())
		return nil, Null
	}
	if first := timeArgs[0]; name == "strftime" && first.literal != nil && strings.Contains(first.literal.Text, "%") {
		c.fail(invalid("strftime takes its format first").Hint("swap the arguments, as in strftime(%s, t)", first.sql))
	}
	// This modifier is about the result, and not about the time.
	var precision []string
	if slices.ContainsFunc(timeArgs[1:], func(t term) bool {
		return t.literal != nil && strings.HasPrefix(strings.ToLower(t.literal.Text), "subsec")
	}) {
		precision = []string{"'subsec'"}
	}
	on := func(clock string) []string { return append([]string{call(clock, sqlOf(timeArgs)...)}, precision...) }
	switch name {
	case "timediff":
		return each(args, func(t term) string { return call(function.Wall, t.sql) }), Text
	case "unixepoch":
		return on(function.UTC), Number
	case "julianday":
		return on(function.Wall), Number
	case "time":
		return on(function.Wall), Text
	case "strftime":
		seconds := "0"
		if pattern := args[0].literal; pattern == nil || strings.Contains(pattern.Text, "%s") {
			seconds = call("unixepoch", on(function.UTC)...)
		}
		return append([]string{call(function.Format, args[0].sql, seconds)}, on(function.Wall)...), Text
	}
	return on(function.Wall), Date
}
