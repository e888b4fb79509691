// Bench times asof as whole processes, beside DuckDB and the sqlite3 shell and
// against itself, and prints the medians as Markdown tables.
//
//	go run ./internal/bench -suites peers,growth/deep -rows 100000
//
// It exits 1 if a "must" is missed, answers differ or a command fails. The
// targets are meant for the default number of rows, on a quiet machine.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"

	"asof/internal/asoftest"
	"asof/internal/jq"
)

// fewestRows leaves every shape enough rows for all its commands.
const fewestRows = 10_000

type options struct {
	rows, rounds          int
	folder, asof, profile string
	data                  string
}

func main() {
	jq.ServeIfChild()
	var o options
	flag.IntVar(&o.rows, "rows", 1_000_000, "rows in the workload; the other sizes follow from it")
	flag.IntVar(&o.rounds, "rounds", 5, "rounds to take the median of; quick work gets more")
	flag.StringVar(&o.folder, "dir", "", "work in this `folder`, and leave the files there (default: a temporary one)")
	flag.StringVar(&o.asof, "asof", "", "time this `binary` (default: build one as a release does)")
	flag.StringVar(&o.profile, "profile", "", "run asof within the benchmark, and write a CPU profile to this `file`")
	flag.StringVar(&o.data, "data", "", "the `folder` with the public data sets that docs/performance.md lists, for the suite published")
	names := flag.String("suites", "", "run these `suites`, or groups such as growth (default: all):\n"+suiteNames())
	flag.Parse()

	chosen, err := chooseSuites(*names)
	if o.rows < fewestRows || o.rounds < 1 || flag.NArg() > 0 {
		err = fmt.Errorf("give only flags, with at least %d rows and 1 round", fewestRows)
	}
	if err != nil {
		exit(2, err)
	}
	if o.profile == "" {
		err = run(o, chosen)
	} else {
		err = profiling(o.profile, func() error { return run(o, chosen) })
	}
	if err != nil {
		exit(1, err)
	}
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(status)
}

func run(o options, chosen []suite) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if o.folder == "" {
		if o.folder, err = os.MkdirTemp("", "asof-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(o.folder)) }()
	}
	if err := o.setUp(ctx); err != nil {
		return err
	}

	fmt.Printf("%s rows; medians of %d or more interleaved rounds; %d cores, %s/%s.\n",
		count(o.rows), o.rounds, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	datasets := map[string]dataset{}
	var failures []error
	for _, s := range chosen {
		b := newBench(ctx, o, datasets)
		s.run(b)
		if err := b.finish(); err != nil {
			failures = append(failures, fmt.Errorf("in the suite %s:\n%w", s.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

// setUp makes the folder and the binary. Their paths become absolute, as each command runs beside its files.
func (o *options) setUp(ctx context.Context) (err error) {
	if o.folder, err = filepath.Abs(o.folder); err != nil {
		return err
	}
	if o.data != "" {
		if o.data, err = filepath.Abs(o.data); err != nil {
			return err
		}
	}
	// The settings of whoever runs this must not reach asof.
	asoftest.ClearSettings()
	if o.asof == "" && o.profile == "" {
		bin := filepath.Join(o.folder, "bin")
		if err := os.Setenv("CGO_ENABLED", "0"); err != nil { // as in a release
			return err
		}
		build := command{program: "go", args: []string{"build", "-pgo=" + releaseProfile, "-o", bin + string(filepath.Separator), "asof"}}
		if _, err := build.run(ctx, os.Stderr); err != nil {
			return err
		}
		o.asof = filepath.Join(bin, "asof")
	}
	if o.asof, err = filepath.Abs(cmp.Or(o.asof, "asof")); err != nil {
		return err
	}
	return os.Setenv("XDG_CONFIG_HOME", o.folder)
}

type suite struct {
	name string
	run  func(*bench)
}

var suites = []suite{
	{"peers", againstPeers},
	{"features", features},
	{"formats", formats},
	{"related", relatedFeatures},
	{"receipts", receipts},
	{"growth/small", growthFromSmall},
	{"growth/large", growthToLarge},
	{"growth/replay", growthOfReplays},
	{"growth/job", growthOfJobs},
	{"growth/deep", growthInDepth},
	{"growth/commits", growthInCommits},
	{"growth/portions", growthInPortions},
	{"growth/borders", growthInBorders},
	{"growth/corrections", growthInCorrections},
	{"growth/bytes", growthInBytes},
	{"growth/dumps", growthInDumps},
	{"growth/reader", growthBehindAReader},
	{"growth/reverts", growthInReverts},
	{"growth/sql", growthOfSQL},
	{"growth/related", growthInRelations},
	{"shapes/deep", onShape(deep)},
	{"shapes/shallow", onShape(shallow)},
	{"shapes/wide", onShape(wide)},
	{"shapes/nested", onShape(nested)},
	{"shapes/ids", onShape(longIDs)},
	{"shapes/quoted", onShape(quoted)},
	{"shapes/patches", onShape(patches)},
	{"published", published},
	{"commands/read", readingCommands},
	{"commands/write", writingCommands},
}

func suiteNames() string {
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

func chooseSuites(names string) (chosen []suite, _ error) {
	if names == "" {
		return suites, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		before := len(chosen)
		for _, s := range suites {
			if s.name == name || strings.HasPrefix(s.name, name+"/") {
				chosen = append(chosen, s)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no suite %q, only %s", name, suiteNames())
		}
	}
	return chosen, nil
}
