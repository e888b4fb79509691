package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"asof/internal/fault"
	"asof/internal/git"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

// GitSummary says what became of the versions of a file.
type GitSummary struct {
	Read, Earlier, Skipped int // Earlier ones had been loaded before
	IsShallow              bool
}

// version is one of a file's versions, as a source of rows.
type version struct {
	git.Version
	name       string // such as data.csv@0123456789ab, which is what blame shows
	at         instant.Time
	isLoaded   bool
	fault      error
	isMisdated bool // which is its fault
}

func (v *version) shortHash() string { return v.Commit[:12] }

// GitCommits names commits, each by the start of its hash.
type GitCommits struct {
	Skip   []string // are left out
	Redate []string // take the time of the version before them
}

// ImportGit loads the new versions of a file in one commit, each as a dump at the time
// of its git commit; or with a valid column as a vintage.
func ImportGit(ctx context.Context, db write.Register, r write.Request, options Options, commits GitCommits) (Summary, error) {
	m, path := &options.Mapping, options.Input.Files[0]
	m.Sync, m.RecordedCol = true, source.CommitTime
	if m.ValidCol == "" {
		m.DumpCol = source.CommitTime
	}
	history, err := git.Open(ctx, path)
	if err != nil {
		return Summary{}, err
	}
	defer history.Close()
	versions, err := versionsOf(path, history.Versions, commits)
	if err != nil {
		return Summary{}, err
	}
	typeName, err := markLoaded(ctx, db, r.Type, versions)
	if err != nil {
		return Summary{}, err
	}
	setTimes(versions, r.Zone, db.Clock())
	fresh := slices.DeleteFunc(slices.Clone(versions), func(v *version) bool { return v.isLoaded })
	summary := Summary{Type: typeName}
	if len(fresh) > 0 {
		summary, err = (&gitImport{db, r, options, history, fresh, len(fresh) < len(versions)}).run(ctx)
	}
	summary.Git = &GitSummary{len(fresh), len(versions) - len(fresh), len(history.Versions) - len(versions), history.IsShallow}
	return summary, err
}

// versionsOf leaves out and redates the versions that the user has named.
func versionsOf(path string, all []git.Version, commits GitCommits) (versions []*version, err error) {
	isSkipped, err := findCommits("--skip-commit", commits.Skip, path, all)
	if err != nil {
		return nil, err
	}
	isRedated, err := findCommits("--redate-commit", commits.Redate, path, all)
	if err != nil {
		return nil, err
	}
	var last time.Time // a first version takes the time of the next that is trusted
	if i := slices.IndexFunc(all, func(v git.Version) bool { return !isSkipped[v.Commit] && !isRedated[v.Commit] }); i >= 0 {
		last = all[i].Time
	} else if len(isRedated) > 0 {
		return nil, fault.New(fault.Invalid, "--redate-commit leaves no version of %s to take a time from", path)
	}
	for _, committed := range all {
		if isSkipped[committed.Commit] {
			continue
		}
		v := &version{Version: committed}
		v.name = path + "@" + v.shortHash()
		if isRedated[v.Commit] {
			v.Time = last
		}
		versions, last = append(versions, v), v.Time
	}
	return versions, nil
}

// findCommits returns the commits whose hashes start as the values of a flag do.
func findCommits(flag string, starts []string, path string, all []git.Version) (map[string]bool, error) {
	const shortest = 4 // as in git
	found := map[string]bool{}
	for _, start := range starts {
		isNamed := func(v git.Version) bool { return strings.HasPrefix(v.Commit, start) }
		i := slices.IndexFunc(all, isNamed)
		if len(start) < shortest || i < 0 || slices.ContainsFunc(all[i+1:], isNamed) {
			return nil, fault.New(fault.Invalid, "%s %s is not the hash of one commit that changed %s", flag, fault.Quote(start), path)
		}
		found[all[i].Commit] = true
	}
	return found, nil
}

// markLoaded finds the versions that the standing releases of a type came from, by whatever path.
func markLoaded(ctx context.Context, db write.Register, given string, versions []*version) (typeName string, err error) {
	sources := map[string]bool{}
	err = db.View(ctx, func(view *store.View) error {
		if typeName, err = view.TypeOr(given); err != nil {
			return err
		}
		dumps, err := view.Dumps(typeName)
		if err != nil {
			return err
		}
		for _, d := range slices.CompactFunc(dumps.All, func(a, b timeline.Dump) bool { return a.Commit == b.Commit && a.Part == b.Part }) {
			commit, err := view.Teller(d.Commit, d.Part)
			if err != nil {
				return err
			}
			for name := range commit.Sources.Elements() {
				sources[filepath.Base(name.Plain())] = true
			}
		}
		return nil
	})
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return "", err
	}
	for _, v := range versions {
		v.isLoaded = sources[filepath.Base(v.name)]
	}
	return cmp.Or(typeName, given, store.DefaultType), nil
}

// setTimes gives each version the time of its commit, and those of one second a microsecond
// more each. Where time runs backwards, the odd one out is faulty: the 9 of 1, 9, 2, 3, and the 0 of 1, 2, 0, 3.
func setTimes(versions []*version, zone instant.Zone, now instant.Time) {
	var inOrder []*version
	describe := func(v *version) string { return zone.Format(instant.Of(v.Time)) }
	for i, v := range versions {
		if !v.isLoaded && instant.Of(v.Time) > now {
			v.fault, v.isMisdated = fault.New(fault.Invalid, "%s is dated %s, which lies in the future", v.name, describe(v)), true
		}
		next := versions[min(i+1, len(versions)-1)]
		for len(inOrder) > 0 && v.fault == nil && v.Time.Before(inOrder[len(inOrder)-1].Time) {
			before := inOrder[len(inOrder)-1]
			odd, other := v, before
			if !before.isLoaded && next.Time.Before(before.Time) {
				odd, other, inOrder = before, v, inOrder[:len(inOrder)-1]
			}
			odd.isMisdated = true
			odd.fault = fault.New(fault.Invalid, "%s is dated %s, which is out of order with the %s of %s", odd.name, describe(odd), describe(other), other.shortHash())
		}
		if v.fault == nil {
			inOrder = append(inOrder, v)
		}
	}
	last := instant.None
	for _, v := range inOrder {
		v.at = max(instant.Of(v.Time), last+1)
		last = v.at
	}
}

// gitImport is the versions that are to be loaded.
type gitImport struct {
	db       write.Register
	request  write.Request
	options  Options
	history  *git.History
	versions []*version
	isRerun  bool // others have been loaded before
}

// run loads all versions or none. Some faults show as a version is read, and others only as it applies.
// So the others are tried again, without writing, until all that is left against them is what they end.
func (g *gitImport) run(ctx context.Context) (summary Summary, err error) {
	tried := slices.DeleteFunc(slices.Clone(g.versions), (*version).isFaulty)
	for len(tried) > 0 {
		summary, err = g.try(ctx, tried)
		faulty, _ := errors.AsType[source.FaultyVersions](err)
		for i, v := range tried {
			v.fault = faulty[i]
		}
		if !slices.ContainsFunc(tried, (*version).isBroken) {
			break
		}
		tried = slices.DeleteFunc(tried, (*version).isBroken)
	}
	if !slices.ContainsFunc(g.versions, (*version).isFaulty) || ctx.Err() != nil {
		return summary, cmp.Or(err, context.Cause(ctx))
	}
	return Summary{}, g.refusal(ctx)
}

func (v *version) isFaulty() bool { return v.fault != nil }

// isBroken tells a version that is faulty in itself from one that ends too much of what came before.
func (v *version) isBroken() bool { return v.isFaulty() && fault.KindOf(v.fault) != fault.Conflict }

func (g *gitImport) try(ctx context.Context, versions []*version) (Summary, error) {
	request, options := g.request, g.options
	request.DryRun = request.DryRun || len(versions) < len(g.versions)
	in := &options.Input
	in.Files = nil
	for _, v := range versions {
		read := func() (io.Reader, error) { return g.history.Read(ctx, v.Version) }
		in.Files = append(in.Files, v.name)
		in.Versions = append(in.Versions, source.Version{At: v.at, Size: v.Size, MayBeEmpty: options.MaxEnds.isSet, Read: read})
	}
	return Import(ctx, g.db, request, options)
}

func (g *gitImport) refusal(ctx context.Context) error {
	var faults fault.Problems
	for i, v := range g.versions {
		if v.isFaulty() {
			faults.Add(fault.Place{File: i}, func() error { return v.fault })
		}
	}
	count, all := int(faults.Count), len(g.versions)
	if count == all && all > 1 && !g.isRerun { // then the flags are more likely at fault
		return fmt.Errorf("none of the %d versions can be loaded; the last: %w", all, g.versions[all-1].fault)
	}
	err := faults.List(fault.KindOf(faults.First()), fault.Count(count, "faulty version"))
	if 2*count > all && count > 1 {
		err = err.Hint("that is most of the %d, so see first whether a flag is missing", all)
	}
	if misdated := g.hashes(func(v *version) bool { return v.isMisdated }); misdated != "" {
		err = err.Hint("if only its date is wrong, a version can follow right after the one before it: give --redate-commit %s", misdated)
	}
	broken := g.hashes((*version).isBroken)
	if broken != g.hashes((*version).isFaulty) {
		if broken != "" {
			err = err.Hint("along with --max-ends, leave out those with other faults: --skip-commit %s", broken)
		}
		if !g.passesWithoutFaulty(ctx) {
			return err.Hint("it does not help to leave out all that end too much, as the next versions lack those entities too")
		}
	}
	return err.Hint("to leave out all that are faulty, add --skip-commit %s", g.hashes((*version).isFaulty))
}

// passesWithoutFaulty reports whether leaving out versions is a way. Without one that ends too much, the next may end
// the same. That is so for a few downloads that were cut off, which it marks as faulty, and for all after a real change.
func (g *gitImport) passesWithoutFaulty(ctx context.Context) bool {
	const longestRun = 3 // each costs a trial of all versions
	for range longestRun {
		tried := slices.DeleteFunc(slices.Clone(g.versions), (*version).isFaulty)
		if len(tried) == 0 {
			return true
		}
		_, err := g.try(ctx, tried)
		faulty, ok := errors.AsType[source.FaultyVersions](err)
		if !ok {
			return true
		}
		for i, cause := range faulty {
			tried[i].fault = cause
		}
		if tried[len(tried)-1].isFaulty() {
			break
		}
	}
	return false
}

func (g *gitImport) hashes(isWanted func(*version) bool) string {
	var hashes []string
	for _, v := range g.versions {
		if isWanted(v) {
			hashes = append(hashes, v.shortHash())
		}
	}
	return strings.Join(hashes, ",")
}

// versionDuplicates keeps the duplicates of each version apart, so that no version hides another.
type versionDuplicates struct {
	mutex  sync.Mutex
	byFile map[int]*fault.Problems
}

func (d *versionDuplicates) add(place fault.Place, describe func() error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.byFile == nil {
		d.byFile = map[int]*fault.Problems{}
	}
	d.byFile[place.File] = cmp.Or(d.byFile[place.File], new(fault.Problems))
	d.byFile[place.File].Add(place, describe)
}

// noteVersions makes a release of each version, also of one without rows.
func (im *importer) noteVersions() {
	for file, v := range im.Input.Versions {
		release := timeline.Release{Recorded: v.At}
		if im.load.Shape == timeline.FullDumps {
			release.Valid = v.At
		}
		im.noteFile(release, file)
	}
}

// checkVersions refuses all the versions that have duplicates, or that take away too much.
func (im *importer) checkVersions(t *tally) error {
	versions, faulty := im.Input.Versions, source.FaultyVersions{}
	if len(versions) == 0 {
		return nil
	}
	for i, release := range im.load.Releases {
		if problem := im.doubt(t.PerRelease[i], im.lastRowDiffers(t, i)); problem != "" {
			file := slices.IndexFunc(versions, func(v source.Version) bool { return v.At == release.Recorded })
			faulty[file] = fault.New(fault.Conflict, "%s %s", im.Input.Files[file], problem).
				Hint("if such versions are complete, pass --max-ends %d", mostEnded(t))
		}
	}
	for file, duplicates := range im.versionDuplicates.byFile {
		err := fault.New(fault.Invalid, "%w", duplicates.First())
		if im.load.Shape == timeline.FullDumps {
			err = err.Hint("each version is a dump; if its rows have a valid time of their own, name that column with --valid-col")
		}
		faulty[file] = err.Hint("for rows with the same id, add a column to --id, or drop all but one with --on-duplicate first or --on-duplicate last")
	}
	if len(faulty) == 0 {
		return nil
	}
	return faulty
}
