package proptest

import (
	"flag"
	"fmt"
	"sync"
	"testing"

	"asof/internal/asoftest"
)

var (
	seeds = flag.Int("seeds", 2, "how many random histories each property is tried on")
	steps = flag.Int("steps", 40, "how many writes a random history has")
)

func TestMain(m *testing.M) { asoftest.Main(m) }

// coverage counts the cases that the seeds of one test came upon.
type coverage struct {
	mu     sync.Mutex
	counts map[string]int
}

const seedPassed = "a seed passed"

func (c *coverage) note(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what]++
}

// forEachSeed tries a property on a new register for each seed. Between them,
// the seeds must come upon every required case, or they prove too little.
func forEachSeed(t *testing.T, property func(*trial), required ...string) {
	t.Helper()
	forSeeds(t, *seeds, property, required...)
}

func forSeeds(t *testing.T, count int, property func(*trial), required ...string) {
	t.Helper()
	t.Parallel()
	seen := &coverage{counts: map[string]int{}}
	t.Cleanup(func() {
		if seen.counts[seedPassed] < count {
			return // some failed, or -run left them out
		}
		t.Log(seen.counts)
		for _, what := range required {
			if seen.counts[what] == 0 {
				t.Errorf("no seed came upon the case %q", what)
			}
		}
	})
	for seed := 1; seed <= count; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			property(newTrial(t, seed, seen))
			seen.note(seedPassed)
		})
	}
}
