package picture

import (
	"cmp"
	"time"

	"asof/internal/instant"
)

// timeScale is the valid times of a plot.
type timeScale struct {
	from, until instant.Time
	zone        instant.Zone
}

// tick is a labelled place on a scale, from 0 to 1.
type tick struct {
	place float64
	label string
}

// timeScaleOf returns the period that was asked for, or else that of the points, with one step for the last.
func timeScaleOf(r *PlotRequest, points []point) timeScale {
	s := timeScale{from: min(cmp.Or(r.First, points[0].valid), instant.Last), until: min(r.Last, instant.Last) + 1, zone: r.Zone}
	if r.Last == instant.None || r.Last == instant.Forever {
		last := points[len(points)-1].valid
		s.until = min(max(last, s.from)+endOf(points)-last, instant.Last+1)
	}
	return s
}

func (s timeScale) place(t instant.Time) float64 { return float64(t-s.from) / float64(s.until-s.from) }

// interval is a distance between ticks, in one of three units.
type interval struct {
	months, days int
	exact        time.Duration
	layout       string
}

func intervals() (all []interval) {
	for d := time.Microsecond; d < time.Second; d *= 10 {
		all = append(all, interval{exact: d, layout: microsecondLayout}, interval{exact: 5 * d, layout: microsecondLayout})
	}
	for _, n := range []time.Duration{1, 2, 5, 10, 30} {
		all = append(all, interval{exact: n * time.Second, layout: time.TimeOnly})
	}
	for _, n := range []time.Duration{1, 2, 5, 15, 30, 60, 180, 360, 720} {
		all = append(all, interval{exact: n * time.Minute, layout: "15:04"})
	}
	for _, n := range []int{1, 2, 7, 14} {
		all = append(all, interval{days: n, layout: time.DateOnly})
	}
	for _, n := range []int{1, 2, 3, 6} {
		all = append(all, interval{months: n, layout: "2006-01"})
	}
	for _, n := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000} {
		all = append(all, interval{months: 12 * n, layout: "2006"})
	}
	return all
}

// micros returns about how long the interval is.
func (i interval) micros() float64 {
	const month = 30 * instant.Day
	return float64(int64(i.months)*month + int64(i.days)*instant.Day + i.exact.Microseconds())
}

// tickAt returns a round time: the one at or before the start for 0, and so on.
func (i interval) tickAt(start time.Time, n int) time.Time {
	year, month, day := start.Date()
	if i.months > 0 {
		months := ((12*year+int(month)-1)/i.months + n) * i.months
		return time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, start.Location())
	}
	midnight := time.Date(year, month, day+n*i.days, 0, 0, 0, 0, start.Location())
	if i.days > 0 {
		return midnight
	}
	return midnight.Add(start.Sub(midnight).Truncate(i.exact) + time.Duration(n)*i.exact)
}

// ticks returns as many round times as have room in a width of characters.
func (s timeScale) ticks(width int) (ticks []tick) {
	const spacing = 4
	var every interval
	for _, every = range intervals() {
		if every.micros()/float64(s.until-s.from)*float64(width) >= float64(len(every.layout)+spacing) {
			break
		}
	}
	start := s.zone.In(s.from)
	for n := 0; instant.Of(every.tickAt(start, n)) <= min(s.until, instant.Last); n++ {
		if at := every.tickAt(start, n); instant.Of(at) >= s.from && at.Year() < 10_000 {
			ticks = append(ticks, tick{s.place(instant.Of(at)), at.Format(every.layout)})
		}
	}
	return ticks
}

// name says where the axis starts, as there may be no tick there.
func (s timeScale) name() string { return "valid time, from " + when(s.from, s.zone) }
