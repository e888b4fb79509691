package load

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"asof/internal/fault"
	"asof/internal/printable"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// With --sync, a file speaks of every entity of its type: as dumps that each give all
// states at one valid time, or as vintages that each give all timelines. Each is a release.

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

// noteRelease notes the dump or the vintage that a row belongs to.
func (im *importer) noteRelease(r *source.Row) {
	if r.PeriodEnd == r.Valid {
		return
	}
	release := timeline.Release{Recorded: r.Recorded}
	if im.Mapping.ValidCol == "" {
		release.Valid = r.Valid
	}
	if release != im.lastRelease || r.Origin.File != im.lastRow.File || len(im.releases) == 0 {
		im.noteFile(release, r.Origin.File)
	}
	im.lastRelease, im.lastRow, im.isTable = release, r.Origin, r.Untyped
}

// noteFile notes that a file has a release. If that comes in several files, no one of them lacks a row.
func (im *importer) noteFile(release timeline.Release, file int) {
	origin := timeline.Origin{File: file, Line: timeline.WholeFile}
	if earlier, isKnown := im.releases[release]; isKnown && earlier != origin || len(im.Input.Files) == 1 {
		origin = timeline.Origin{}
	}
	im.releases[release] = origin
}

// describeReleases puts the releases in order, each with any standing one that has its times.
func (im *importer) describeReleases() {
	l, standing := &im.load, map[timeline.Release]int64{}
	for _, d := range im.earlier.dumps.All {
		standing[timeline.Release{Valid: d.Valid, Recorded: d.Recorded}] = d.Commit
	}
	for release, origin := range im.releases {
		release.Commit = standing[release] // none for one that is recorded now, whatever an earlier line of its job has
		release.Recorded, release.Origin = cmp.Or(release.Recorded, im.w.Now), origin
		l.Releases = append(l.Releases, release)
	}
	slices.SortFunc(l.Releases, func(a, b timeline.Release) int {
		return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Valid, b.Valid))
	})
	l.FirstVintage = im.earlier.dumps.FirstVintage
	if l.Shape == timeline.Vintages && len(l.Releases) > 0 {
		l.FirstVintage = l.FirstVintage.Earlier(im.ownDumps()[0].Turn())
	}
}

// ownDumps returns the releases that speak of every entity.
func (im *importer) ownDumps() (dumps []timeline.Dump) {
	for _, release := range im.load.Releases {
		if !im.Partial {
			dumps = append(dumps, timeline.Dump{Valid: release.Valid, Recorded: release.Recorded, Commit: im.w.Tx.Pending.No, Part: im.w.Origin().Part, EventType: im.w.EventType})
		}
	}
	return dumps
}

func (im *importer) checkReleases() error {
	m, releases, zone := &im.Mapping, im.load.Releases, im.w.Zone
	switch {
	case !m.Sync:
		return nil
	case len(releases) == 0:
		var names []string
		for _, path := range im.Input.Files {
			names = append(names, source.Name(path))
		}
		return fault.New(fault.Conflict, "%s has no rows, so --sync would end every entity", strings.Join(names, ", ")).
			Hint("check that the export or download succeeded")
	case im.load.Shape.IsVintage() && im.RecordedColumn == "" && !m.SetsRecorded:
		flag := "--valid-col"
		if m.ValidCol == source.Headings {
			flag = "--unpivot valid"
		}
		return fault.New(fault.Invalid, "--sync with %s loads vintages, and nothing says when these were recorded", flag).
			Hint("if the file is one release of whole timelines, add --recorded-at now or the time of that release; for several, --recorded-col").
			Hint("if it has a full dump for each value of %s, give %s in the place of %s", m.ValidCol, printable.Flag("dump-col", m.ValidCol), flag).
			Hint("if it is a log of changes, leave out --sync")
	case im.load.Shape.IsVintage():
		return nil
	}
	for i, next := range releases[1:] {
		if before := releases[i]; next.Valid == before.Valid {
			return fault.New(fault.Invalid, "a dump has one recorded time, and that of %s has both %s and %s",
				zone.Format(next.Valid), zone.Format(before.Recorded), zone.Format(next.Recorded)).
				Hint("load each dump by itself, or name --valid-col to load vintages")
		} else if next.Valid < before.Valid {
			return fault.New(fault.Invalid, "the dump of %s was recorded after that of %s", zone.Format(next.Valid), zone.Format(before.Valid)).
				Hint("load the rows recorded before %s first, and then the rest", zone.Format(next.Recorded))
		}
	}
	return nil
}

// checkEnds refuses a release that takes away so much that the file is likely wrong.
func (im *importer) checkEnds(t *tally) error {
	for i, release := range im.load.Releases {
		problem := im.doubt(t.PerRelease[i], im.lastRowDiffers(t, i))
		if problem == "" {
			continue
		}
		needed := mostEnded(t)
		if im.load.Shape == timeline.FullDumps {
			return fault.New(fault.Conflict, "the dump of %s %s", im.w.Zone.Format(release.Valid), problem).
				Hint("check that the file is complete; if it is, pass --max-ends %d", needed)
		}
		err := fault.New(fault.Conflict, "the vintage of %s %s", im.w.Zone.Format(release.Recorded), problem)
		if im.Partial {
			err = err.Hint("if the file has only what is new, leave out --sync and --partial")
		} else {
			err = err.Hint("if the file has only what is new, leave out --sync").Hint("if each release has whole timelines, but of some entities only, add --partial")
		}
		return err.Hint("if %s may lose the points that it lacks, pass --max-ends %d", fault.Count(needed, "entity"), needed)
	}
	return nil
}

func mostEnded(t *tally) int64 {
	return slices.MaxFunc(t.PerRelease, func(a, b timeline.ReleaseTally) int { return cmp.Compare(a.Ended, b.Ended) }).Ended
}

// lastRowDiffers reports whether a release is the last, and its last row changed something.
func (im *importer) lastRowDiffers(t *tally, release int) bool {
	return release == len(im.load.Releases)-1 && t.LastApplied == im.lastRow
}

// doubt says what speaks against a release, if anything does. A limit that the user set replaces all such rules.
func (im *importer) doubt(found timeline.ReleaseTally, lastRowDiffers bool) string {
	isDump, entities := im.load.Shape == timeline.FullDumps, fault.Count(found.Present, "entity")
	switch limit := im.MaxEnds.of(found.Present); {
	case found.Ended > limit && isDump:
		return fmt.Sprintf("would end %d of %s, and --max-ends allows %d", found.Ended, entities, limit)
	case found.Ended > limit:
		return fmt.Sprintf("would retract points of %d of %s, and --max-ends allows %d", found.Ended, entities, limit)
	case found.Ended == 0 || im.MaxEnds.isSet:
	case found.Retracted > 10 && 4*found.Retracted > found.Points || !isDump && found.Retracted == found.Points:
		return fmt.Sprintf("would retract %d of %s", found.Retracted, fault.Count(found.Points, "point"))
	case im.Partial && found.Emptied > 0:
		return "would retract every point of " + fault.Count(found.Emptied, "entity")
	case isDump && found.Ended == found.Present && found.Ended > 1:
		return "would end all " + entities
	case isDump && lastRowDiffers && im.ending() == store.OpenEnding && im.earlier.load.DumpEnding != store.OpenEnding:
		return fmt.Sprintf("seems cut off: it would end %d of %s, and its last line has changed and lacks a line break", found.Ended, entities)
	}
	return ""
}

// ending tells whether the last file stops in the middle of a line. JSON that is cut off does not parse.
func (im *importer) ending() string {
	if im.isTable && !im.EndsInLineBreak {
		return store.OpenEnding
	}
	return ""
}

// noteWrite reports whether the load is an event, as all but a retry are. The releases that it only
// repeats then count too, should their first telling be reverted. So does a retry that is a line of a job.
func (im *importer) noteWrite(t *tally, wroteEntities bool) bool {
	if wroteEntities {
		return true
	}
	for i := range im.ownDumps() {
		if im.isNewRelease(&im.load.Releases[i], &t.PerRelease[i]) {
			im.w.NoteWrite(store.Stream{Name: im.Type, Type: im.Type}, 0, 0)
			return true
		}
	}
	isLine := im.w.Origin().Part > 0 && t.Skipped > 0
	if isLine {
		im.w.NoteIdleWrite(im.Type)
	}
	return isLine
}

func (im *importer) isNewRelease(release *timeline.Release, found *timeline.ReleaseTally) bool {
	earlier := &im.earlier.dumps
	if release.Commit != 0 {
		return false
	}
	if im.load.Shape.IsVintage() {
		return release.Recorded > earlier.Recorded || release.Recorded == im.w.Now || im.w.Late
	}
	dump, stands := timeline.FindDump(earlier.Points, release.Valid)
	return !stands || found.Applied > 0 || im.w.Late && release.Recorded < dump.Recorded
}
