package function

import (
	"encoding/hex"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/doc"
	"asof/internal/fault"
)

// NumberOf returns a number as it is, the number that a text such as 03, +1.50 or 2e3 spells, or else nil.
func NumberOf(v Value) Value {
	if isNumber(v) {
		return v
	}
	text, _ := v.(string)
	number := doc.SpelledNumber(text)
	if number == doc.Null {
		return nil
	}
	if n, err := strconv.ParseInt(string(number), 10, 64); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(string(number), 64); err == nil {
		return f
	}
	return nil
}

// Spell returns a value as asof prints it.
func Spell(v Value) string {
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		if math.IsInf(v, 1) {
			return "9e999" // as SQLite writes it in JSON
		} else if math.IsInf(v, -1) {
			return "-9e999"
		}
		return string(jsontext.AppendFloat(nil, v, 64))
	case string:
		return v
	case []byte:
		return hex.EncodeToString(v)
	}
	return ""
}

func isNumber(v Value) bool {
	switch v.(type) {
	case int64, float64:
		return true
	}
	return false
}

func toNumber(v Value) (Value, error) {
	if n := NumberOf(v); n != nil {
		return n, nil
	}
	return nil, notANumber(v)
}

// TimeArithmetic is the hint for a query that takes a time as a number.
const TimeArithmetic = "julianday(b) - julianday(a) is in days, and unixepoch in seconds; date(t, '+7 days') moves a time, and strftime('%Y', t) gives a part"

func notANumber(v Value) error {
	err := fault.New(fault.Invalid, "the query takes %s as a number, which it is not", fault.Quote(Spell(v)))
	if IsDay(Spell(v)) {
		return err.Hint("%s", TimeArithmetic)
	}
	return err.Hint("try_number(x) is NULL where x is no number, and sums and averages leave NULL out")
}

func toFloat(v Value) (float64, error) {
	n, err := toNumber(v)
	if whole, ok := n.(int64); ok {
		return float64(whole), nil
	}
	f, _ := n.(float64)
	return f, err
}

// whole returns a number as an int64 if it is one.
func whole(v Value) Value {
	if f, ok := v.(float64); ok && f == math.Trunc(f) && -(1<<63) <= f && f < 1<<63 {
		return int64(f)
	}
	return v
}

func toInteger(v Value) (Value, error) {
	n, err := toNumber(v)
	if _, isInteger := whole(n).(int64); err == nil && !isInteger {
		return nil, fault.New(fault.Invalid, "the query takes %s as an integer, which it is not", Spell(v)).
			Hint("round it first; mod(x, y) is the remainder of any numbers")
	}
	return n, err
}

// KeyOf returns a value that is the same, also to Go, for all values that can be equal.
func KeyOf(v Value) Value {
	if n := NumberOf(v); n != nil {
		return whole(n)
	}
	return v
}

// truth reads the booleans of a column that also has other values, where they are text.
func truth(v Value) Value {
	switch v {
	case "true":
		return int64(1)
	case "false":
		return int64(0)
	}
	return KeyOf(v)
}

func plain(v Value) Value {
	if text, isText := v.(string); isText {
		if n := NumberOf(v); n != nil && Spell(n) == text {
			return n
		}
	}
	return v
}

func toText(v Value) Value {
	if isNumber(v) {
		return Spell(v)
	}
	return v
}

// oneWay guards sets, in which 3 would have to be one member with both '3' and '03'.
func oneWay(v Value) (Value, error) {
	if NumberOf(v) != nil && !isNumber(plain(v)) {
		return nil, fault.New(fault.Invalid, "in a set of rows, asof cannot tell whether %s is a code or the number %s", fault.Quote(Spell(v)), Spell(NumberOf(v))).
			Hint("use = or IN on single values, or make both sides numbers with try_number(x)")
	}
	return v, nil
}

func exact(v Value) (Value, error) {
	_, err := oneWay(v)
	return plain(v), err
}
