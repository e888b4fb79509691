package timeline_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"asof/internal/instant"
	"asof/internal/timeline"
)

func TestFinderAgreesWithTheQueryRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, size := range []int{0, 1, 16, 17, 256, 257, 5000} {
		near := func(i int) instant.Time { return instant.First + instant.Time(1+i+random.IntN(8)) }
		refs := make([]timeline.Ref, size)
		for i := range refs {
			refs[i] = timeline.Ref{Valid: near(i), Recorded: near(i), Seq: int64(i + 1), IsSnapshot: true}
			switch ref := &refs[i]; random.IntN(40) {
			case 0:
				ref.Valid = near(random.IntN(size))
			case 1:
				ref.Mark = timeline.Gone
			case 2:
				ref.Mark, ref.IsSnapshot = timeline.Back, false
			case 3:
				ref.Valid, ref.Mark, ref.IsSnapshot = instant.First, timeline.Supersedes, false
			}
		}
		slices.SortFunc(refs, timeline.CompareRefs)
		last := int64(size)
		standing := timeline.NewStanding(last, []timeline.Revert{{Commit: 3, Seq: last, From: 2, To: 2, FirstSeq: last / 3, LastSeq: last / 2}})
		finder := standing.NewFinder(refs)
		for range 2000 {
			valid, recorded := near(random.IntN(size+1)), near(random.IntN(size+1))
			got, want := finder.Winner(valid, recorded), standing.Winner(refs, valid, recorded)
			if (got == nil) != (want == nil) || got != nil && *got != *want {
				t.Fatalf("%d refs, at %d as known at %d: got %v, want %v", size, valid, recorded, got, want)
			}
		}
	}
}
