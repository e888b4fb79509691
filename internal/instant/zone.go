package instant

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"asof/internal/fault"
)

//go:generate go run ./zonegen

// zoneArchive is the IANA time zone database (public domain). The host's own is
// never read, so that every machine prints the same.
//
//go:embed zoneinfo.zip
var zoneArchive string

// openZoneArchive reads the list of zones once, as each line of a job and each receipt may name one.
var openZoneArchive = sync.OnceValues(func() (*zip.Reader, error) {
	return zip.NewReader(strings.NewReader(zoneArchive), int64(len(zoneArchive)))
})

//go:embed zoneinfo.version
var zoneVersion string

// ZoneRulesVersion returns IANA's name for the release of the built-in rules: a year and a letter.
func ZoneRulesVersion() string { return strings.TrimSpace(zoneVersion) }

// Zone is the time zone in which times are printed, and in which those without
// an offset are read. The zero Zone is UTC.
type Zone struct{ location *time.Location }

// UTC is the default zone.
var UTC Zone

// LoadZone returns the zone with an IANA name, a fixed offset such as +02:00,
// or the name "Local" for that of the machine.
func LoadZone(name string) (Zone, error) {
	if name == "" || strings.EqualFold(name, "UTC") {
		return UTC, nil
	}
	if strings.EqualFold(name, "Local") {
		return machineZone()
	}
	if offset, ok := parseOffset(name); ok {
		return Zone{time.FixedZone(name, offset)}, nil
	}
	archive, err := openZoneArchive()
	if err != nil {
		return UTC, err
	}
	rules, err := fs.ReadFile(archive, name)
	if err != nil {
		var names []string
		for _, file := range archive.File {
			names = append(names, file.Name)
		}
		return UTC, fault.New(fault.Invalid, "unknown time zone %s", fault.Quote(name)).Suggest(name, names)
	}
	location, err := time.LoadLocationFromTZData(name, rules)
	return Zone{location}, err
}

// String returns the name that [LoadZone] takes.
func (z Zone) String() string { return z.location.String() }

// In returns t on the wall clock of the zone.
func (z Zone) In(t Time) time.Time {
	if z == UTC {
		return t.Std()
	}
	return t.Std().In(z.location)
}

// WallClock returns what the zone's clocks showed at t, as if that were UTC.
func (z Zone) WallClock(t Time) Time { return t + Time(z.offsetAt(t))*Second }

// ShowsTwice reports whether the zone's clock shows at another time too what it shows at t, as when summer time ends.
func (z Zone) ShowsTwice(t Time) bool {
	if z == UTC {
		return false
	}
	_, err := z.fromWall(z.WallClock(t), false)
	return err != nil
}

func (z Zone) offsetAt(t Time) int {
	_, seconds := z.In(t).Zone()
	return seconds
}

// Format returns t in RFC 3339, with six decimals or none; or "forever".
func (z Zone) Format(t Time) string { return string(z.Append(nil, t)) }

// Append appends what [Zone.Format] returns.
func (z Zone) Append(dst []byte, t Time) []byte {
	if t == Forever {
		return append(dst, "forever"...)
	}
	offset := 0
	if z != UTC {
		// RFC 3339 has no room for the seconds in old offsets, or for year 10000.
		if seconds := z.offsetAt(t); seconds%60 == 0 && (t + Time(seconds)*Second).IsReal() {
			offset = seconds
		}
	}
	dst = (t + Time(offset)*Second).appendWall(dst)
	if offset == 0 {
		return append(dst, 'Z')
	}
	return appendOffset(dst, offset)
}

// appendWall appends the date and the clock. For fixed decimals, package time would go through its layout at each call.
func (t Time) appendWall(dst []byte) []byte {
	year, month, day := t.Std().Date()
	clock := int((t - First + Day) % Day)
	seconds, micros := clock/Second, clock%Second
	dst = appendPair(appendPair(dst, year/100), year%100)
	dst = appendPair(append(dst, '-'), int(month))
	dst = appendPair(append(dst, '-'), day)
	dst = appendPair(append(dst, 'T'), seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if micros == 0 {
		return dst
	}
	return appendPair(appendPair(appendPair(append(dst, '.'), micros/10_000), micros/100%100), micros%100)
}

func appendPair(dst []byte, n int) []byte { return append(dst, '0'+byte(n)/10, '0'+byte(n)%10) }

// fromWall returns the instant at which the zone's clocks showed wall, which is
// given as if it were UTC. [time.Date] would silently pick one around a clock change.
func (z Zone) fromWall(wall Time, dateOnly bool) (Time, error) {
	if z == UTC {
		return wall, nil
	}
	early, late := z.readings(wall)
	isEarly, isLate := z.WallClock(early) == wall, z.WallClock(late) == wall
	switch {
	case isEarly && (!isLate || early == late || dateOnly):
		return early, nil
	case isLate && !isEarly:
		return late, nil
	case dateOnly: // midnight was skipped, so the day began with the change
		start, _ := z.In(early).ZoneBounds()
		return Of(start), nil
	}
	what := "was skipped by"
	if isEarly {
		what = "came twice because of"
	}
	text := strings.TrimSuffix(wall.String(), "Z")
	return None, fault.New(fault.Invalid, "%s %s a clock change in %s; add an offset: %s or %s",
		text, what, z, appendOffset([]byte(text), int((wall-early)/Second)), appendOffset([]byte(text), int((wall-late)/Second)))
}

// readings returns the instant that wall is by the offset of the day before, and by that of the day after.
func (z Zone) readings(wall Time) (early, late Time) {
	return wall - Time(z.offsetAt(wall-Day))*Second, wall - Time(z.offsetAt(wall+Day))*Second
}

func appendOffset(dst []byte, seconds int) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	return appendPair(append(appendPair(append(dst, sign), seconds/3600), ':'), seconds/60%60)
}

// machineZone returns the zone of the machine, by its name if it has one, so that a pin can carry it to another.
func machineZone() (Zone, error) {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, inFolder, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = inFolder
	}
	if name = strings.TrimPrefix(name, ":"); name == "UTC" || strings.Contains(name, "/") {
		if zone, err := LoadZone(name); err == nil {
			return zone, nil
		}
	}
	if isSet && name != "" && time.Local.String() == "UTC" { // which is what Go makes of a TZ that it cannot read
		return UTC, fault.New(fault.Invalid, "TZ is %s, which names no zone that asof knows", fault.Quote(os.Getenv("TZ"))).
			Hint("give --tz a name such as Europe/Amsterdam, or an offset such as +01:00")
	}
	return Zone{time.Local}, nil
}
