package doc

import (
	"strconv"
	"strings"
)

// Forms is a set of the forms that a field's values have taken. It decides
// which typed column can hold them all without losing a digit.
type Forms uint8

// The forms. Their values are stored in registers.
const (
	FormBool    Forms = 1 << iota
	FormInt           // an integer that both int64 and float64 hold
	FormWideInt       // an integer that only int64 is sure to hold
	FormFloat         // any other number that comes back from a float64 with the same value
	FormDecimal       // a number that fits neither
	FormText
	FormNested // an array or an object
)

// NumberForms are all the forms of a number.
const NumberForms = FormInt | FormWideInt | FormFloat | FormDecimal

// AnyForm stands for the forms of a field of which nothing is known.
const AnyForm = FormBool | NumberForms | FormText | FormNested

// exactDigits is how many decimal digits always survive a float64.
const exactDigits = 15

// Form returns the form of v, which is none for null.
func (v Value) Form() Forms {
	switch v.Kind() {
	case KindNull:
		return 0
	case KindBool:
		return FormBool
	case KindText:
		return FormText
	case KindNumber:
		return numberForm(string(v))
	default:
		return FormNested
	}
}

func numberForm(number string) Forms {
	digits, rest := cutDigits(strings.TrimPrefix(number, "-"))
	if rest == "" {
		if len(digits) <= exactDigits {
			return FormInt
		}
		if _, err := strconv.ParseInt(number, 10, 64); err == nil {
			return FormWideInt
		}
		return FormDecimal
	}
	fraction, exponent := cutDigits(rest[1:])
	if rest[0] == '.' && exponent == "" && len(digits)+len(fraction) <= exactDigits {
		return FormFloat
	}
	f, err := strconv.ParseFloat(number, 64)
	if err != nil || !IsSameNumber(Value(number), Value(strconv.FormatFloat(f, 'e', -1, 64))) {
		return FormDecimal
	}
	return FormFloat
}

// ColumnType is a type that columns have in both SQL and Parquet.
type ColumnType uint8

// The column types. Each also holds null.
const (
	ColumnText  ColumnType = iota // text
	ColumnBool                    // booleans
	ColumnInt                     // int64
	ColumnFloat                   // float64
	ColumnJSON                    // nested or mixed values, or numbers too long for the others
)

// Column returns the narrowest column type that holds values of all the forms.
func (f Forms) Column() ColumnType {
	switch {
	case f&^FormText == 0:
		return ColumnText
	case f == FormBool:
		return ColumnBool
	case f&^(FormInt|FormWideInt) == 0:
		return ColumnInt
	case f&^(FormInt|FormFloat) == 0:
		return ColumnFloat
	}
	return ColumnJSON
}
