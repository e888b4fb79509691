package timeline_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"asof/internal/instant"
)

// TestRandomScripts takes the checks that every script makes to histories that nobody
// thought of. A failure prints a script that can be pasted into testdata.
func TestRandomScripts(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			r := &register{t: t, out: new(strings.Builder)}
			run := func(line string) {
				t.Log(line)
				r.run(line)
			}
			run("project a")
			for i := 0; i < 16 && !t.Failed(); i++ {
				run(randomCommand(random, r))
			}
			run("spans")
			run("spans --projection")
			r.checkProjection()
		})
	}
}

func randomCommand(random *rand.Rand, r *register) string {
	latest := r.head()
	switch random.IntN(16) {
	case 0:
		return "project " + []string{"a", "b", "a b"}[random.IntN(3)]
	case 1:
		return "repair " + randomStep(random) + "; " + randomStep(random)
	case 2:
		if len(r.stands(r.ofType).where(madeBy(latest))) > 0 {
			return fmt.Sprint("revert ", latest)
		}
	}
	return randomStep(random)
}

func randomStep(random *rand.Rand) string {
	year := func() int { return 2020 + random.IntN(8) }
	field := fmt.Sprintf("%c=%d", "ab"[random.IntN(2)], random.IntN(3))
	change := []string{field, field, field, field + " --replace", "--end"}[random.IntN(5)]
	at := year()
	return []string{
		fmt.Sprintf("register %d %s", at, change),
		fmt.Sprintf("amend %d %s", at, change),
		fmt.Sprintf("recreate %d %s", at, change),
		fmt.Sprintf("recreate %d %s --until %d", at, change, at+1+random.IntN(4)),
		fmt.Sprintf("recreate %d %s --until forever", at, change),
		fmt.Sprintf("recreate %d --move-to %d", at, year()),
		fmt.Sprintf("recreate %d --retract", at),
	}[random.IntN(7)] + fmt.Sprintf(" --event e%d", random.IntN(100))
}

// checkProjection requires that the projection gives the program's result for each state of the type.
func (r *register) checkProjection() {
	ofType, projected := r.asOf(r.ofType, r.head()), r.asOf(r.projected, r.head())
	for _, s := range r.ofType {
		for _, recorded := range []instant.Time{s.Recorded - 1, s.Recorded, instant.Last} {
			got, want := projected(s.Valid, recorded).State, r.result(ofType(s.Valid, recorded).State)
			if got != want {
				r.t.Fatalf("valid %s, recorded %s: the projection has %s, want %s", s.Valid, recorded, showState(got), showState(want))
			}
		}
	}
}
