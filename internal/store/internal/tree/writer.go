package tree

import (
	"cmp"
	"slices"

	"asof/internal/timeline"
)

// Levels is the places for the levels of a tree, any of which may be empty. Together those are the tree.
//
// Rows with scattered ids would have a load rewrite nearly every leaf of a single level. So a write starts
// a small level of its own, and now and then it goes into a larger one, and takes all the smaller ones along.
type Levels interface {
	// Depth returns the number of places, up to the last that is not empty.
	Depth() (int, error)
	Level(place int) Storage
}

// A level is written to once it has at most this many times the leaves of all smaller ones, and a few more. A larger
// ratio rewrites more leaves, and a smaller one leaves more levels to read. At 3, a hundred loads leave two or three.
const foldRatio, fewLeaves = 3, 16

// Writer adds records to a tree, in order.
type Writer struct {
	tree  Levels
	level *levelWriter // nil until a record comes

	folded []Storage // the levels whose records go along
	moving Cursor    // through those
	due    []timeline.Ref
}

// NewWriter returns a writer for a tree.
func NewWriter(tree Levels) *Writer { return &Writer{tree: tree} }

// Add adds a record that comes after all those added so far.
func (w *Writer) Add(key string, ref *timeline.Ref) error {
	if w.level == nil {
		if err := w.chooseLevel(); err != nil {
			return err
		}
	}
	if len(w.folded) > 0 {
		if err := w.moveBefore(key, ref); err != nil {
			return err
		}
	}
	return w.level.Add(key, ref)
}

// Flush stores what is pending. The writer can then start again at any key.
func (w *Writer) Flush() error {
	if w.level == nil {
		return nil
	}
	if err := cmp.Or(w.moveBefore(End, new(timeline.Ref)), w.level.Flush()); err != nil {
		return err
	}
	for _, level := range w.folded {
		if err := level.Clear(); err != nil {
			return err
		}
	}
	*w = Writer{tree: w.tree}
	return nil
}

func (w *Writer) chooseLevel() error {
	levels, empty, err := w.survey()
	if err != nil {
		return err
	}
	target, smaller := empty, int64(0)
	for i, level := range levels {
		if level.leaves <= foldRatio*smaller+fewLeaves {
			target, w.folded = level.Storage, w.folded[:0]
			for _, folded := range levels[:i] {
				w.folded = append(w.folded, folded.Storage)
			}
		}
		smaller += level.leaves
	}
	w.level = &levelWriter{storage: target}
	for _, level := range w.folded {
		w.moving.levels = append(w.moving.levels, levelCursor{leaves: level})
	}
	w.moving.Seek("")
	return nil
}

type sizedLevel struct {
	Storage
	leaves int64
}

// survey returns the levels from small to large, and the first empty place.
func (w *Writer) survey() (levels []sizedLevel, empty Storage, _ error) {
	depth, err := w.tree.Depth()
	empty = w.tree.Level(depth)
	for place := depth - 1; err == nil && place >= 0; place-- {
		level := sizedLevel{Storage: w.tree.Level(place)}
		if level.leaves, err = level.Count(); level.leaves > 0 {
			levels = append(levels, level)
		} else {
			empty = level.Storage
		}
	}
	slices.SortStableFunc(levels, func(a, b sizedLevel) int { return cmp.Compare(a.leaves, b.leaves) })
	return levels, empty, err
}

// moveBefore adds the records of the folded levels that come before a new one.
func (w *Writer) moveBefore(key string, ref *timeline.Ref) error {
	for ; ; w.due = w.due[1:] {
		if len(w.due) == 0 {
			if !w.moving.Next() {
				return w.moving.Err()
			}
			w.due = w.moving.Refs()
		}
		if old := w.moving.Key(); old > key || old == key && timeline.CompareRefs(w.due[0], *ref) > 0 {
			return nil
		}
		if err := w.level.Add(w.moving.Key(), &w.due[0]); err != nil {
			return err
		}
	}
}
