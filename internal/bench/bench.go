package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"
)

// bench is one run of a suite. The first error cancels its context, after which
// its methods do nothing, so that a suite reads as a plain list of steps.
type bench struct {
	options
	ctx      context.Context
	cancel   context.CancelCauseFunc
	datasets map[string]dataset // by folder, shared between suites
	missed   []error
}

func newBench(ctx context.Context, o options, datasets map[string]dataset) *bench {
	ctx, cancel := context.WithCancelCause(ctx)
	return &bench{options: o, ctx: ctx, cancel: cancel, datasets: datasets}
}

// check stops the suite if there is an error.
func (b *bench) check(err error) {
	if err != nil {
		b.cancel(err)
	}
}

func (b *bench) stopped() bool { return b.ctx.Err() != nil }

// finish returns the musts that were missed, and what stopped the suite.
func (b *bench) finish() error {
	defer b.cancel(nil)
	if b.profile != "" { // so the times are not those of whole processes
		return context.Cause(b.ctx)
	}
	return errors.Join(append(b.missed, context.Cause(b.ctx))...)
}

// A job gets a round ready, untimed, and returns the commands to time.
type job func() []command

// task is a job with a name for its row.
type task struct {
	name string
	job  job
}

func just(c command) job { return func() []command { return []command{c} } }

// creating is a job that starts without the file that it makes.
func (b *bench) creating(path string, commands ...command) job {
	return func() []command {
		b.check(os.RemoveAll(path))
		return commands
	}
}

func (b *bench) run(c command, stdout io.Writer) (cost, error) {
	if b.profile != "" && c.program == b.asof {
		return c.runHere(b.ctx, stdout)
	}
	return c.run(b.ctx, stdout)
}

// do runs commands one after another, and drops their output.
func (b *bench) do(commands ...command) (total cost) {
	for _, c := range commands {
		took, err := b.run(c, drain{})
		b.check(err)
		total = cost{total.time + took.time, max(total.memory, took.memory)}
	}
	return total
}

func (b *bench) output(c command) []byte {
	var stdout bytes.Buffer
	_, err := b.run(c, &stdout)
	b.check(err)
	return stdout.Bytes()
}

// agree checks that commands give the same rows.
func (b *bench) agree(first command, others ...command) {
	want := b.output(first)
	for _, other := range others {
		if err := compareAnswers(want, b.output(other)); err != nil {
			b.check(fmt.Errorf("%s, against %s: %w", first, other, err))
		}
	}
}

// shortestRound is how long a race takes at least, for each round asked for: quick work is noisy.
const shortestRound = 200 * time.Millisecond

// race times jobs in interleaved rounds, and returns each one's median time and highest memory.
func (b *bench) race(jobs ...job) []cost {
	runtime.GC() // now, and not while something is timed
	costs, times := make([]cost, len(jobs)), make([][]time.Duration, len(jobs))
	deadline := time.Now().Add(time.Duration(b.rounds) * shortestRound)
	for round := 0; round < b.rounds || time.Now().Before(deadline); round++ {
		for turn := range jobs {
			if b.stopped() {
				return costs
			}
			i := (round + turn) % len(jobs) // each has its turn to go first
			took := b.do(jobs[i]()...)
			times[i], costs[i].memory = append(times[i], took.time), max(costs[i].memory, took.memory)
		}
	}
	for i := range costs {
		costs[i].time = median(times[i])
	}
	return costs
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

func (b *bench) fileSize(path string) size {
	info, err := os.Stat(path)
	if err != nil {
		b.check(err)
		return 0
	}
	return size(info.Size())
}
