package timeline

// Counts says what a load did to entities, or to points.
type Counts struct{ Added, Changed, Ended, Removed int64 }

func (c *Counts) add(other Counts) {
	*c = Counts{c.Added + other.Added, c.Changed + other.Changed, c.Ended + other.Ended, c.Removed + other.Removed}
}

// Tally is what a loader has counted.
type Tally struct {
	Entities, Points   Counts
	Skipped            int64 // rows
	SkippedEnded       int64 // of those, the ones that SkipEnded left out
	Edits              int64 // amendments that the rows of an export made
	Spared, Overridden int64 // corrections
	PerRelease         []ReleaseTally
	LastApplied        Origin // the row furthest into the files
	// Retried and Repeated are the stored rows that the load said again: at their own recorded time, and now.
	Retried, Repeated SeqSet
}

// Add adds another tally of the same load.
func (t *Tally) Add(other *Tally) {
	t.Entities.add(other.Entities)
	t.Points.add(other.Points)
	t.Skipped, t.SkippedEnded = t.Skipped+other.Skipped, t.SkippedEnded+other.SkippedEnded
	t.Spared, t.Overridden = t.Spared+other.Spared, t.Overridden+other.Overridden
	t.Edits += other.Edits
	t.Retried.merge(other.Retried)
	t.Repeated.merge(other.Repeated)
	t.noteApplied(other.LastApplied)
	for i, r := range other.PerRelease {
		sum := t.PerRelease[i]
		t.PerRelease[i] = ReleaseTally{sum.Present + r.Present, sum.Ended + r.Ended, sum.Points + r.Points, sum.Retracted + r.Retracted, sum.Emptied + r.Emptied, sum.Applied + r.Applied}
	}
}

func (t *Tally) noteApplied(row Origin) {
	if row.Compare(t.LastApplied) > 0 {
		t.LastApplied = row
	}
}
