package load

import (
	"strconv"
	"strings"

	"asof/internal/fault"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// With --sync, a file speaks of every entity of its type: as a dump at one valid time,
// or as vintages that each give all timelines. Each recorded time in it is a release.

// MaxEnds limits how many entities a dump may end. The zero value is the
// default: a tenth of them or ten, whichever is more.
type MaxEnds struct {
	count   int64
	percent float64
	isSet   bool
}

// ParseMaxEnds reads a count such as 25, or a percentage such as 2.5%.
func ParseMaxEnds(text string) (m MaxEnds, err error) {
	if number, isPercent := strings.CutSuffix(text, "%"); isPercent {
		m.percent, err = strconv.ParseFloat(number, 64)
	} else {
		m.count, err = strconv.ParseInt(text, 10, 64)
	}
	if inRange := m.count >= 0 && m.percent >= 0 && m.percent <= 100; err != nil || !inRange {
		return m, fault.New(fault.Invalid, "%s is neither a count such as 25 nor a percentage such as 20%%", fault.Quote(text))
	}
	m.isSet = true
	return m, nil
}

func (m MaxEnds) of(present int64) int64 {
	if !m.isSet {
		return max(10, present/10)
	}
	return m.count + int64(m.percent*float64(present)/100)
}

func (im *importer) checkReleases() error {
	switch {
	case !im.Mapping.Sync:
	case im.sorted.count == 0:
		var names []string
		for _, path := range im.Input.Files {
			names = append(names, source.Name(path))
		}
		return fault.New(fault.Conflict, "%s has no rows, so --sync would end every entity", strings.Join(names, ", ")).
			Hint("check that the export or download succeeded")
	case im.load.Shape == timeline.FullDump && len(im.load.Releases) > 1:
		return fault.New(fault.Invalid, "a dump has one recorded time, and these rows have %d", len(im.load.Releases)).
			Hint("load each dump by itself, or name --valid-col to load vintages")
	}
	return nil
}

// tallyOf adds up what the editors counted of a release.
func (im *importer) tallyOf(release int) (total timeline.ReleaseTally) {
	for _, ed := range im.editors {
		total.Present += ed.loader.Tallies[release].Present
		total.Ended += ed.loader.Tallies[release].Ended
	}
	return total
}

func (im *importer) checkEnds() error {
	for i := range im.load.Releases {
		tally := im.tallyOf(i)
		limit := im.MaxEnds.of(tally.Present)
		if tally.Ended <= limit {
			continue
		}
		what := "the dump would end"
		if im.load.Shape == timeline.Vintages {
			what = "the vintage of " + im.w.Zone.Format(im.load.Releases[i]) + " would retract points of"
		}
		return fault.New(fault.Conflict, "%s %d of %s, and --max-ends allows %d", what, tally.Ended, fault.Count(tally.Present, "entity"), limit).
			Hint("check that the file is complete; if it is, pass --max-ends %d", tally.Ended)
	}
	return nil
}

// noteReleases records the dump or the vintages, unless they are all a retry.
func (im *importer) noteReleases(earlier store.Dumps, wroteEntities bool) {
	contents := &im.w.Tx.Contents
	for _, recorded := range im.load.Releases {
		dump := store.Dump{Type: im.typeName, Recorded: recorded}
		isNew := recorded > earlier.Recorded || wroteEntities && recorded == earlier.Recorded
		if im.load.Shape == timeline.FullDump {
			_, stands := timeline.FindDump(earlier.Points, im.Mapping.ValidAt)
			dump.Valid, isNew = im.Mapping.ValidAt, wroteEntities || !stands
		}
		if isNew {
			contents.Dumps = append(contents.Dumps, dump)
		}
	}
	if len(contents.Dumps) > 0 && !wroteEntities {
		im.w.NoteWrite(store.Stream{Name: im.typeName, Type: im.typeName}, 0, 0)
	}
}
