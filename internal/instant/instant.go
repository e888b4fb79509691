// Package instant is time as asof keeps it: microseconds, in years 1 to 9999.
package instant

import (
	"math"
	"time"
)

// Time is an instant. Times compare with < and ==, and the zero Time, None,
// comes before every real one.
type Time int64

// Microseconds in a second and in a day.
const (
	Second = 1_000_000
	Day    = 86_400 * Second
)

const unixEpoch = 1 + 719_162*Day

// The ends of the time line.
const (
	None    Time = 0               // no time was given
	First   Time = 1               // 0001-01-01T00:00:00Z
	Last    Time = 3_652_059 * Day // 9999-12-31T23:59:59.999999Z
	Forever Time = math.MaxInt64   // the end of a period that never ends
)

// Clock tells the time. Tests pass one that they control.
type Clock func() Time

// SystemClock reads the clock of the machine.
func SystemClock() Time { return Of(time.Now()) }

// Of cuts t to microseconds.
func Of(t time.Time) Time { return FromUnixMicro(t.UnixMicro()) }

// Clamped returns the real time that is nearest to t. A zone can move 9999-12-31 23:59:59 past the last.
func (t Time) Clamped() Time { return min(max(t, First), Last) }

// FromUnixMicro returns the time that many microseconds after 1970 began.
func FromUnixMicro(micros int64) Time { return Time(micros + unixEpoch) }

// UnixMicro returns the microseconds since 1970 began.
func (t Time) UnixMicro() int64 { return int64(t) - unixEpoch }

// Std returns t as a [time.Time] in UTC.
func (t Time) Std() time.Time { return time.UnixMicro(t.UnixMicro()).UTC() }

// IsReal reports whether t lies in years 1 to 9999, as None and Forever do not.
func (t Time) IsReal() bool { return First <= t && t <= Last }

// String returns t in RFC 3339, in UTC.
func (t Time) String() string { return UTC.Format(t) }
