package picture

import (
	"slices"
	"time"

	"asof/internal/instant"
	"asof/internal/timeline"
)

const microsecondLayout = "15:04:05.000000"

// limit says how finely an axis may be divided.
type limit struct {
	exact  int // the most times that get a band each
	banded int // the number of bands if there are more
}

// axis divides the times on it into bands with equally many each.
type axis struct {
	name   string
	times  int            // distinct ones
	starts []instant.Time // the first of each band
	labels []label
}

// label is the start of a band, spelled just finely enough to tell it from the others.
type label struct{ date, clock string }

func (p Picture) validAxis(most limit) axis {
	return p.axis("valid", most, func(s *timeline.Entry) instant.Time { return s.Valid })
}

func (p Picture) recordedAxis(most limit) axis {
	return p.axis("recorded", most, func(s *timeline.Entry) instant.Time { return s.Recorded })
}

func (p Picture) axis(name string, most limit, timeOf func(*timeline.Entry) instant.Time) axis {
	times := make([]instant.Time, len(p.Snapshots))
	for i := range times {
		times[i] = timeOf(&p.Snapshots[i])
	}
	slices.Sort(times)
	times = slices.Compact(times)

	bands := len(times)
	if bands > most.exact {
		bands = min(most.banded, most.exact)
	}
	a := axis{name: name, times: len(times)}
	for band := range bands {
		a.starts = append(a.starts, times[band*len(times)/bands])
	}
	a.labels = labelsOf(a.starts, p.Zone)
	return a
}

// labelsOf returns the labels of some rising times.
func labelsOf(times []instant.Time, zone instant.Zone) (labels []label) {
	for _, clockLayout := range []string{"", "15:04", time.TimeOnly, microsecondLayout} {
		labels = labels[:0]
		for _, t := range times {
			labels = append(labels, label{zone.In(t).Format(time.DateOnly), zone.In(t).Format(clockLayout)})
		}
		if len(slices.Compact(slices.Clone(labels))) == len(times) {
			break
		}
	}
	return labels
}

func (a axis) bands() int { return len(a.starts) }

// band returns the band that holds t.
func (a axis) band(t instant.Time) int {
	after, _ := slices.BinarySearch(a.starts, t+1)
	return after - 1
}

func (a axis) hasClock() bool { return a.labels[0].clock != "" }

// labelWidth returns the width of a label that has its clock below its date.
func (a axis) labelWidth() int { return max(len(time.DateOnly), len(a.labels[0].clock)) }
