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
	name     string // such as data.csv@0123456789ab, which is what blame shows
	at       instant.Time
	isLoaded bool
	fault    error
}

func (v *version) shortHash() string { return v.Commit[:12] }

// ImportGit loads the new versions of a file in one commit, each as a dump at the time
// of its git commit; or with a valid column as a vintage. It leaves out the commits in skip.
func ImportGit(ctx context.Context, db write.Register, r write.Request, options Options, skip []string) (Summary, error) {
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
	versions, err := versionsOf(path, history.Versions, skip)
	if err != nil {
		return Summary{}, err
	}
	typeName, err := markLoaded(ctx, db, r.Type, versions)
	if err != nil {
		return Summary{}, err
	}
	setTimes(versions, r.Zone)
	fresh := slices.DeleteFunc(slices.Clone(versions), func(v *version) bool { return v.isLoaded })
	summary := Summary{Type: typeName}
	if len(fresh) > 0 {
		summary, err = (&gitImport{db, r, options, history, fresh}).run(ctx)
	}
	summary.Git = &GitSummary{len(fresh), len(versions) - len(fresh), len(history.Versions) - len(versions), history.IsShallow}
	return summary, err
}

// versionsOf leaves out the versions whose commits start as one of skip does.
func versionsOf(path string, all []git.Version, skip []string) (versions []*version, err error) {
	const shortest = 4 // as in git
	isSkipped := map[string]bool{}
	for _, start := range skip {
		isNamed := func(v git.Version) bool { return strings.HasPrefix(v.Commit, start) }
		i := slices.IndexFunc(all, isNamed)
		if len(start) < shortest || i < 0 || slices.ContainsFunc(all[i+1:], isNamed) {
			return nil, fault.New(fault.Invalid, "--skip-commit %s is not the hash of one commit that changed %s", fault.Quote(start), path)
		}
		isSkipped[all[i].Commit] = true
	}
	for _, committed := range all {
		if !isSkipped[committed.Commit] {
			v := &version{Version: committed}
			v.name = path + "@" + v.shortHash()
			versions = append(versions, v)
		}
	}
	return versions, nil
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
func setTimes(versions []*version, zone instant.Zone) {
	var inOrder []*version
	describe := func(v *version) string { return zone.Format(instant.Of(v.Time)) }
	for i, v := range versions {
		next := versions[min(i+1, len(versions)-1)]
		for len(inOrder) > 0 && v.fault == nil && v.Time.Before(inOrder[len(inOrder)-1].Time) {
			before := inOrder[len(inOrder)-1]
			odd, other := v, before
			if !before.isLoaded && next.Time.Before(before.Time) {
				odd, other, inOrder = before, v, inOrder[:len(inOrder)-1]
			}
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
}

// run loads all versions or none. Some faults show as a version is read, and others only as
// it applies. So the versions that could be read are tried once more, without writing.
func (g *gitImport) run(ctx context.Context) (summary Summary, err error) {
	isFaulty := func(v *version) bool { return v.fault != nil }
	for range 2 {
		tried := slices.DeleteFunc(slices.Clone(g.versions), isFaulty)
		summary, err = g.try(ctx, tried)
		faulty, ok := errors.AsType[source.FaultyVersions](err)
		for i, cause := range faulty {
			tried[i].fault = cause
		}
		if _, isLast := errors.AsType[*appliedError](err); !ok || isLast || len(faulty) == len(tried) {
			break
		}
	}
	if !slices.ContainsFunc(g.versions, isFaulty) || ctx.Err() != nil {
		return summary, cmp.Or(err, context.Cause(ctx))
	}
	return Summary{}, g.refusal()
}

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

func (g *gitImport) refusal() error {
	var faults fault.Problems
	var hashes []string
	for i, v := range g.versions {
		if v.fault != nil {
			faults.Add(fault.Place{File: i}, func() error { return v.fault })
			hashes = append(hashes, v.shortHash())
		}
	}
	if len(hashes) == len(g.versions) && len(hashes) > 1 { // then the flags are more likely at fault
		return fmt.Errorf("none of the %d versions can be loaded; the last: %w", len(hashes), g.versions[len(hashes)-1].fault)
	}
	err := faults.List(fault.KindOf(faults.First()), fault.Count(len(hashes), "faulty version"))
	if 2*len(hashes) > len(g.versions) && len(hashes) > 1 {
		err = err.Hint("that is most of the %d, so see first whether a flag is missing", len(g.versions))
	}
	return err.Hint("to leave out all that are faulty, add --skip-commit %s", strings.Join(hashes, ","))
}

// appliedError is versions that could be read, and proved faulty as they applied.
type appliedError struct{ source.FaultyVersions }

func (e *appliedError) Unwrap() error { return e.FaultyVersions }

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
	for _, v := range im.Input.Versions {
		release := timeline.Release{Recorded: v.At}
		if im.load.Shape == timeline.FullDumps {
			release.Valid = v.At
		}
		im.releases[release] = true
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
		faulty[file] = fault.New(fault.Invalid, "%w", duplicates.First()).
			Hint("for rows with the same id, add a column to --id, or drop all but one with --on-duplicate first or --on-duplicate last")
	}
	if len(faulty) == 0 {
		return nil
	}
	return &appliedError{faulty}
}
