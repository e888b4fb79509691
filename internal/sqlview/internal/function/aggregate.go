package function

import (
	"math"
	"slices"

	"modernc.org/sqlite"

	"asof/internal/fault"
)

// accumulator is an aggregate over some rows, none of whose arguments is NULL.
type accumulator interface {
	add(args []Value) error
	// remove takes out the oldest row, as a window moves on.
	remove(args []Value) error
	result() Value
}

type aggregate struct {
	arguments int32
	start     func() accumulator
}

// IsAggregate reports whether a name in lower case is that of an aggregate that this package adds.
func IsAggregate(name string) bool {
	_, ok := aggregates()[name]
	return ok
}

func aggregates() map[string]aggregate {
	quantiles := func(arguments int32, q quantile) aggregate {
		return aggregate{arguments, func() accumulator { fresh := q; return &fresh }}
	}
	spread := func(arguments int32, of func(*moments) Value) aggregate {
		return aggregate{arguments, func() accumulator { return &statistic{of: of} }}
	}
	sample := func(m *moments) Value { return ratio(m.xx, m.count-1) }
	population := func(m *moments) Value { return ratio(m.xx, m.count) }
	root := func(variance func(*moments) Value) func(*moments) Value {
		return func(m *moments) Value {
			if v, ok := variance(m).(float64); ok {
				return math.Sqrt(v)
			}
			return nil
		}
	}
	return map[string]aggregate{
		"median":          quantiles(1, quantile{scale: 1, place: 0.5}),
		"percentile":      quantiles(2, quantile{scale: 100}),
		"percentile_cont": quantiles(2, quantile{scale: 1}),
		"variance":        spread(1, sample),
		"var_samp":        spread(1, sample),
		"var_pop":         spread(1, population),
		"stddev":          spread(1, root(sample)),
		"stddev_samp":     spread(1, root(sample)),
		"stddev_pop":      spread(1, root(population)),
		"corr":            spread(2, func(m *moments) Value { return ratio(m.xy, math.Sqrt(m.xx)*math.Sqrt(m.yy)) }),
		"decimal_sum":     {1, func() accumulator { return new(decimalSum) }},
	}
}

func ratio(a, b float64) Value {
	if b <= 0 {
		return nil
	}
	return a / b
}

// window lets SQLite use an accumulator, over a group or over a window.
type window struct {
	library *Library
	accumulator
}

// HasNull reports whether any of some values is NULL.
func HasNull(args []Value) bool {
	return slices.ContainsFunc(args, func(v Value) bool { return v == nil })
}

func (w *window) Step(_ *sqlite.FunctionContext, args []Value) error {
	if HasNull(args) {
		return nil
	}
	return w.library.Note(w.add(args))
}

func (w *window) WindowInverse(_ *sqlite.FunctionContext, args []Value) error {
	if HasNull(args) {
		return nil
	}
	return w.library.Note(w.remove(args))
}

func (w *window) WindowValue(*sqlite.FunctionContext) (Value, error) { return w.result(), nil }

func (*window) Final(*sqlite.FunctionContext) {}

// quantile interpolates between the two values that lie nearest to a place in their order.
type quantile struct {
	scale, place float64 // the place runs from 0 to the scale
	values       []float64
	sorted       int // how many of the first values are in order
}

func (q *quantile) add(args []Value) error {
	if len(args) > 1 {
		place, err := toFloat(args[1])
		if err != nil {
			return err
		}
		if place < 0 || place > q.scale || len(q.values) > 0 && place != q.place {
			return fault.New(fault.Invalid, "this percentile takes one number from 0 to %g for all its rows, and got %g", q.scale, place)
		}
		q.place = place
	}
	x, err := toFloat(args[0])
	q.values = append(q.values, x)
	return err
}

func (q *quantile) remove(args []Value) error {
	x, err := toFloat(args[0])
	q.sort()
	if i, found := slices.BinarySearch(q.values, x); found {
		q.values, q.sorted = slices.Delete(q.values, i, i+1), q.sorted-1
	}
	return err
}

// sort inserts a single new value in its place, since a window adds one for each result.
func (q *quantile) sort() {
	switch len(q.values) - q.sorted {
	case 0:
	case 1:
		last := q.values[q.sorted]
		i, _ := slices.BinarySearch(q.values[:q.sorted], last)
		q.values = slices.Insert(q.values[:q.sorted], i, last)
	default:
		slices.Sort(q.values)
	}
	q.sorted = len(q.values)
}

func (q *quantile) result() Value {
	if len(q.values) == 0 {
		return nil
	}
	q.sort()
	index, fraction := math.Modf(q.place * float64(len(q.values)-1) / q.scale)
	below := q.values[int(index)]
	if fraction == 0 {
		return below
	}
	return below + float64((q.values[int(index)+1]-below)*fraction)
}

// moments are the means of some points, and the sums of the products of their distances from those.
type moments struct{ count, meanX, meanY, xx, yy, xy float64 }

type point struct{ x, y float64 }

// add is Welford's update. The conversions keep a processor from fusing two steps, which would change the last digit.
func (m *moments) add(p point) {
	m.count++
	dx, dy := p.x-m.meanX, p.y-m.meanY
	m.meanX += dx / m.count
	m.meanY += dy / m.count
	m.xx += float64(dx * (p.x - m.meanX))
	m.yy += float64(dy * (p.y - m.meanY))
	m.xy += float64(dx * (p.y - m.meanY))
}

// statistic starts its moments anew once a point has gone. Taking that out of
// the sums would leave the rounding errors of a large value among small ones.
type statistic struct {
	of      func(*moments) Value
	points  []point
	moments moments // of the first so many points
}

func (s *statistic) add(args []Value) error {
	x, err := toFloat(args[0])
	if err != nil {
		return err
	}
	y, err := toFloat(args[len(args)-1])
	s.points = append(s.points, point{x, y})
	return err
}

func (s *statistic) remove([]Value) error {
	s.points, s.moments = s.points[1:], moments{}
	return nil
}

func (s *statistic) result() Value {
	for _, p := range s.points[int(s.moments.count):] {
		s.moments.add(p)
	}
	return s.of(&s.moments)
}
