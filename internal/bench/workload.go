package main

import (
	"math/rand/v2"
	"time"
)

// The workload is ten years of a property register, in seconds since 1970.
const (
	day       = 24 * 60 * 60
	firstTime = 1420070400 // 2015-01-01
	timeSpan  = 3650 * day
	seed      = 1
)

// The pin of a cut: in the past on both axes, with later rows to leave out.
const (
	pinValid    = "2021-06-01T00:00:00Z"
	pinRecorded = "2022-01-01T00:00:00Z"
)

// Valid times on either side of the whole workload.
const (
	beforeAll = "2010"
	afterAll  = "2026"
)

// keyColumns start every change and every lookup.
var keyColumns = []string{"id", "valid_at", "recorded_at"}

// record is a row of a change log or, without cells, a lookup.
type record struct {
	id              string
	valid, recorded int64
	cells           []string
}

// generator makes a shape's records, the same ones on every run.
type generator struct {
	shape
	random *rand.Rand
	made   int
	points [][]int64 // each entity's valid times, ascending
	order  []int     // of the entities, where each has one row
}

func newGenerator(s shape) *generator {
	g := &generator{shape: s, random: rand.New(rand.NewPCG(seed, 0)), points: make([][]int64, s.entities)}
	if s.entities == s.rows {
		g.order = g.random.Perm(s.entities)
	}
	return g
}

// change returns the next row of the log, which is in recorded order.
func (g *generator) change() record {
	entity := g.random.IntN(g.entities)
	if g.order != nil {
		entity = g.order[g.made]
	}
	r := record{id: g.id(entity), recorded: spread(g.made, g.rows), cells: make([]string, len(g.columns))}
	r.valid = g.validTime(entity, r.recorded)
	for i, c := range g.columns {
		r.cells[i] = c.value(g, entity)
	}
	g.made++
	return r
}

// validTime makes 10% of an entity's rows correct a point, 5% arrive late, and the rest extend its timeline.
func (g *generator) validTime(entity int, recorded int64) int64 {
	const corrections, lateArrivals = 0.10, 0.05
	points := g.points[entity]
	valid := recorded - g.random.Int64N(30*day)
	if len(points) > 0 {
		last := points[len(points)-1]
		switch kind := g.random.Float64(); {
		case kind < corrections:
			return pick(g.random, points)
		case kind < corrections+lateArrivals:
			return last - 1 - g.random.Int64N(400*day-1)
		}
		valid = max(valid, last+1)
	}
	g.points[entity] = append(points, valid)
	return valid
}

// lookup returns a question about any entity, as known up to a year after the fact.
func (g *generator) lookup() record {
	valid := firstTime + g.random.Int64N(timeSpan)
	return record{id: g.id(g.random.IntN(g.entities)), valid: valid, recorded: valid + g.random.Int64N(365*day)}
}

// spread returns the ith of n times that are spread evenly over the ten years.
func spread(i, n int) int64 { return firstTime + int64(i)*max(1, timeSpan/int64(n)) }

func stamp(seconds int64, layout string) string { return time.Unix(seconds, 0).UTC().Format(layout) }

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
