package instant

import (
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"asof/internal/fault"
)

// Pattern is how a file writes its times: as strftime does, or as a count since 1970.
type Pattern struct {
	given string
	// standard spells just the parts that given has, so that 03/2024 stays a month.
	standard string
}

// The patterns that are counts.
const (
	unixSeconds      = "unix"
	unixMilliseconds = "unix-ms"
)

// NewPattern takes a strftime pattern, unix or unix-ms.
func NewPattern(text string) (*Pattern, error) {
	p := &Pattern{given: text}
	if text == unixSeconds || text == unixMilliseconds {
		return p, nil
	}
	// What comes back of a sample shows which parts the pattern has.
	sample := time.Date(2013, time.November, 22, 10, 30, 15, 0, time.FixedZone("", 3600))
	directives := strings.ReplaceAll(text, "%%", "")
	back, err := timefmt.Parse(timefmt.Format(sample, text), text)
	switch {
	case strings.Contains(directives, "%Z") || strings.Contains(directives, "%+"):
		return nil, fault.New(fault.Invalid, "the name of a zone, as in %%Z, does not say its offset").
			Hint("write the name itself in the pattern, and give the zone with --tz")
	case err != nil || back.Year() != sample.Year():
		return nil, fault.New(fault.Invalid, "%s is not unix, unix-ms or a strftime pattern with a year, such as %%d.%%m.%%y", fault.Quote(text))
	case back.Location() != time.UTC || strings.Contains(directives, "%s"):
		p.standard = "%FT%T.%f%:z"
	case back.Hour() != 0:
		p.standard = "%FT%T.%f"
	case back.Month() != sample.Month():
		p.standard = "%Y"
	case back.Day() == 1:
		p.standard = "%Y-%m"
	case back.Weekday() == time.Monday:
		p.standard = "%G-W%V"
	default:
		p.standard = "%F"
	}
	return p, nil
}

// IsCount reports whether the pattern is unix or unix-ms.
func (p *Pattern) IsCount() bool { return p.standard == "" }

// Standard returns a time that fits the pattern as [Zone.Read] reads it.
func (p *Pattern) Standard(text string) (standard string, fits bool) {
	if p.IsCount() {
		return p.count(text)
	}
	t, err := timefmt.Parse(text, p.given)
	// The library makes 31 February a day in March, which is then spelled with other digits.
	if err != nil || significantDigits(timefmt.Format(t, p.given)) != significantDigits(text) {
		return "", false
	}
	return strings.Replace(timefmt.Format(t, p.standard), ".000000", "", 1), true
}

func (p *Pattern) count(text string) (standard string, fits bool) {
	unit := int64(Second)
	if p.given == unixMilliseconds {
		unit, text = Second/1000, strings.TrimSuffix(text, ".")
	}
	t, err := parseUnix(text, text, unit)
	return t.String(), err == nil
}

func significantDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '1' || r > '9' {
			return -1
		}
		return r
	}, text)
}
