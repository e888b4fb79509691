package proptest

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"asof/internal/asoftest"
	"asof/internal/instant"
	"asof/internal/printable"
)

// Exit statuses.
const (
	statusDone     = 0
	statusInvalid  = 2
	statusNotFound = 3
	statusConflict = 4
	statusDiffers  = 7
)

// command is a command line with its input.
type command struct {
	args  []string
	stdin string
}

func line(args ...string) command { return command{args: args} }

func (c command) with(args ...string) command {
	return command{slices.Concat(c.args, args), c.stdin}
}

// String returns the command as a shell would take it.
func (c command) String() string {
	text := "asof " + printable.Command(c.args)
	if c.stdin == "" {
		return text
	}
	return text + " <<'END'\n" + abridged(c.stdin) + "END"
}

func abridged(text string) string {
	const most = 4000
	if len(text) <= most {
		return text
	}
	return fmt.Sprintf("%s\n(and %d more bytes)\n", text[:most], len(text)-most)
}

// trial is one register under one seed, with a clock that moves only when told.
type trial struct {
	*rand.Rand
	t        *testing.T
	register *asoftest.Register
	seed     int
	seen     *coverage
	now      moment
	journal  []string // the writes so far
	last     command
}

// opening is the time at which every trial starts, well after the valid times that it uses.
const opening moment = 100_000

func newTrial(t *testing.T, seed int, seen *coverage) *trial {
	// The name keeps tests that share a generator from all trying the same histories.
	source := rand.NewPCG(uint64(seed), uint64(crc32.ChecksumIEEE([]byte(t.Name()))))
	tr := &trial{Rand: rand.New(source), t: t, seed: seed, seen: seen, now: opening}
	tr.register = asoftest.NewRegister(t)
	tr.register.Clock = func() instant.Time { return instant.Of(tr.now.time()) }
	return tr
}

// sibling returns a trial on a second register, at the same time.
func (tr *trial) sibling() *trial {
	other := newTrial(tr.t, tr.seed, tr.seen)
	other.now, other.journal = tr.now, append(slices.Clone(tr.journal), "# in a second register:")
	return other
}

func (tr *trial) failf(format string, args ...any) {
	tr.t.Helper()
	tr.t.Fatalf("%s\n\nfrom: %s\n\nafter:\n%s\n\nto repeat: -run '%s$' -seeds %d -steps %d",
		fmt.Sprintf(format, args...), tr.last, strings.Join(tr.journal, "\n"), tr.t.Name(), max(tr.seed, *seeds), *steps)
}

// noteIf counts a case towards the coverage of the test.
func (tr *trial) noteIf(occurred bool, what string) {
	if occurred {
		tr.seen.note(what)
	}
}

// run runs a command that must end with the given status, and returns its stdout.
func (tr *trial) run(c command, status int) string {
	tr.t.Helper()
	tr.last = c
	result := tr.register.Pipe(c.stdin, c.args...)
	if result.Status != status {
		tr.failf("status %d, want %d\n%s%s", result.Status, status, abridged(result.Stdout), result.Stderr)
	}
	return result.Stdout
}

// ask runs a command that must succeed, and returns its result.
func (tr *trial) ask(c command) answer {
	tr.t.Helper()
	return tr.parseAnswer(tr.run(command{slices.Concat([]string{"-o", "json"}, c.args), c.stdin}, statusDone))
}

// write is like ask, for a command that a failure has to be traced through. A
// commit is projected just after the time that it read, so the clock moves on.
func (tr *trial) write(c command) answer {
	tr.t.Helper()
	result := tr.ask(c)
	tr.journal = append(tr.journal, fmt.Sprintf("# at %s, commit %d\n%s", tr.now, result.Commit, c))
	tr.tick()
	return result
}

func (tr *trial) tick() { tr.now++ }

// expectRows fails at the first row in which two lists differ.
func (tr *trial) expectRows(what string, got, want []object) {
	tr.t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || !same(got[i], want[i]) {
			from := max(0, i-2)
			tr.failf("%s: row %d differs; from row %d on\ngot (%d rows):\n%swant (%d rows):\n%s",
				what, i, from, len(got), abridged(jsonLines(got[from:])), len(want), abridged(jsonLines(want[from:])))
		}
	}
}

func (tr *trial) chance(percent int) bool { return tr.IntN(100) < percent }

// between returns a moment in a range, both ends included.
func (tr *trial) between(first, last moment) moment {
	return first + moment(tr.IntN(int(last-first)+1))
}

func pick[T any](tr *trial, options ...T) T { return options[tr.IntN(len(options))] }

func shuffled[T any](tr *trial, list []T) []T {
	list = slices.Clone(list)
	tr.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// some returns up to the given number of options, and at least one.
func some[T any](tr *trial, most int, options ...T) []T {
	return shuffled(tr, options)[:1+tr.IntN(min(most, len(options)))]
}
