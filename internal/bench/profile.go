package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"
	"time"

	"asof/cmd"
	"asof/internal/instant"
)

// releaseProfile tells the compiler of a release which calls are worth inlining. Its place is from the top of the module.
const releaseProfile = "cmd/default.pgo"

//go:generate go run -trimpath . -profile ../../cmd/default.pgo -rows 400000 -rounds 1 -suites peers,shapes,formats,related,commands

// profiling runs work under the profiler.
func profiling(path string, work func() error) error {
	return create(path, func(w io.Writer) error {
		if err := pprof.StartCPUProfile(w); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		return work()
	})
}

// runHere runs a command of asof's in this process, where the profiler sees it.
func (c command) runHere(ctx context.Context, stdout io.Writer) (cost, error) {
	if err := os.Chdir(cmp.Or(c.folder, ".")); err != nil {
		return cost{}, err
	}
	var stderr strings.Builder
	start := time.Now()
	status := cmd.Run(ctx, c.args, cmd.World{Stdin: strings.NewReader(c.stdin), Stdout: stdout, Stderr: &stderr, Clock: instant.SystemClock})
	if status != c.status {
		return cost{}, fmt.Errorf("%s: status %d, want %d\n%s", c, status, c.status, strings.TrimSpace(stderr.String()))
	}
	return cost{time: time.Since(start)}, nil
}
