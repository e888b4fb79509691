package columnar

import (
	"asof/internal/doc"
	"asof/internal/instant"
)

// Column is a column of the file. Any column can hold nulls.
type Column struct {
	Name  string
	Type  Type
	Scale int // the digits after the point, in a Decimal
}

// Type is the type of a column.
type Type uint8

// The types.
const (
	Text Type = iota // also holds numbers, as they are spelled
	JSON             // holds anything
	Bool
	Int     // int64
	Float   // float64
	Decimal // exact, of up to maxDigits
	Instant // microseconds in UTC
	Clock   // microseconds on a wall clock
	Date
)

// Survey finds the narrowest type that holds all of a column's values exactly.
type Survey struct {
	heading      doc.Heading
	forms        doc.Forms // of the values that are not times
	times        instant.Printed
	whole, scale int // the most digits before and after the point
}

// NewSurvey returns a survey that has seen no value yet.
func NewSurvey(heading doc.Heading) Survey { return Survey{heading: heading, forms: heading.Forms} }

// IsSettled reports whether the heading alone gives the type.
func (s *Survey) IsSettled() bool {
	return s.heading.Times == doc.OnlyTimes || s.heading.Forms != 0 && !needsDecimal(s.heading.Forms)
}

// needsDecimal reports whether the forms are those of numbers that fit neither int64 nor float64.
func needsDecimal(forms doc.Forms) bool {
	return forms&^doc.NumberForms == 0 && forms.Column() == doc.ColumnJSON
}

// Add takes in a value.
func (s *Survey) Add(v doc.Value) {
	form := v.Form()
	switch {
	case s.heading.Times == doc.OnlyTimes:
		return
	case s.heading.Times == doc.SomeTimes && form == doc.FormText:
		if _, way := instant.ParsePrinted(v.Plain()); way != 0 {
			s.times |= way
			return
		}
	case form&doc.NumberForms != 0:
		n := splitNumber(string(v))
		s.whole, s.scale = max(s.whole, len(n.digits)+n.exponent), max(s.scale, -n.exponent)
	}
	s.forms |= form
}

// Column returns the column for the values so far.
func (s *Survey) Column() Column {
	c, forms := Column{Name: s.heading.Name}, s.forms
	if s.times != 0 {
		forms |= doc.FormText
	}
	switch {
	case s.heading.Times != doc.NoTimes && s.forms == 0:
		c.Type = typeOfTimes(s.times)
	case needsDecimal(forms) && s.whole+s.scale <= maxDigits:
		c.Type, c.Scale = Decimal, s.scale
	default:
		c.Type = typeOfForms(forms)
	}
	return c
}

func typeOfTimes(ways instant.Printed) Type {
	switch ways {
	case 0, instant.PrintedInstant:
		return Instant
	case instant.PrintedClock:
		return Clock
	case instant.PrintedDate:
		return Date
	default:
		return Text
	}
}

func typeOfForms(forms doc.Forms) Type {
	switch forms.Column() {
	case doc.ColumnBool:
		return Bool
	case doc.ColumnInt:
		return Int
	case doc.ColumnFloat:
		return Float
	}
	if forms&^(doc.NumberForms|doc.FormText) == 0 {
		return Text
	}
	return JSON
}
