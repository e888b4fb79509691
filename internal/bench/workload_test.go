package main

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"asof/internal/asoftest"
)

func TestMain(m *testing.M) { asoftest.Main(m) }

func TestWorkloadMixesCorrectionsAndLateRows(t *testing.T) {
	g := newGenerator(standard(50_000))
	points := map[string][]int64{}
	var repeats, corrections, late float64
	var latest int64
	for range g.rows {
		r := g.change()
		if r.recorded <= latest {
			t.Fatalf("row %d is not in recorded order", g.made)
		}
		if known := points[r.id]; len(known) > 0 {
			repeats++
			if slices.Contains(known, r.valid) {
				corrections++
			} else if r.valid < slices.Max(known) {
				late++
			}
		}
		latest, points[r.id] = r.recorded, append(points[r.id], r.valid)
	}
	if math.Abs(corrections/repeats-0.10) > 0.01 || math.Abs(late/repeats-0.05) > 0.01 {
		t.Errorf("of %g rows of known entities, %g correct a point and %g are late; want 10%% and 5%%", repeats, corrections, late)
	}
}

func TestEveryFormatHoldsTheSameRows(t *testing.T) {
	s := standard(500)
	history := func(f format) string {
		path := filepath.Join(t.TempDir(), "changes"+f.extension())
		if err := f.save(path, s.columns, s.rows, newGenerator(s).change); err != nil {
			t.Fatal(err)
		}
		register := asoftest.NewRegister(t)
		register.Must("import", path)
		return register.Must("history", "-o", "jsonl")
	}
	want := history(cleanCSV)
	for _, f := range []format{untidyCSV, jsonLines} {
		if err := compareAnswers([]byte(want), []byte(history(f))); err != nil {
			t.Errorf("format %d: %v", f, err)
		}
	}
}
