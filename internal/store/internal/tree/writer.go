package tree

import (
	"cmp"
	"slices"
	"strings"

	"asof/internal/timeline"
)

// Levels is the places for the levels of a tree, any of which may be empty. Together those are the tree.
//
// Rows with scattered ids would have a load rewrite nearly every leaf of a single level. So a load starts a
// level of its own, unless one is not much larger than all smaller ones: it then goes there, and takes those along.
type Levels interface {
	// Depth returns the number of places, up to the last that is not empty.
	Depth() (int, error)
	Level(place int) Storage
}

// A level is written to once it has at most this many times the leaves of all smaller ones, and a few more. A larger
// ratio rewrites more leaves, and a smaller one leaves more levels to read. At 3, a hundred loads leave two or three.
const foldRatio, fewLeaves = 3, 16

// So few records cost little in any level. They go into the smallest, so that a single write never waits for a fold.
const fewRecords = 32

// Writer adds records to a tree, in order.
type Writer struct {
	tree  Levels
	held  []heldRecord // while there are few
	level *levelWriter // nil until they go there

	folded     []Storage // the levels whose records go along
	foldCursor Cursor
	foldRefs   []timeline.Ref // what is left of its key
}

type heldRecord struct {
	key string
	ref timeline.Ref
}

// NewWriter returns a writer for a tree.
func NewWriter(tree Levels) *Writer { return &Writer{tree: tree} }

// Add adds a record that comes after all those added so far.
func (w *Writer) Add(key string, ref *timeline.Ref) error {
	if w.level == nil && len(w.held) < fewRecords {
		w.held = append(w.held, heldRecord{strings.Clone(key), *ref})
		return nil
	}
	if w.level == nil {
		if err := w.start(levelToFoldInto); err != nil {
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
	if len(w.held) == 0 {
		return nil
	}
	if w.level == nil {
		if err := w.start(smallestLevel); err != nil {
			return err
		}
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

// start chooses a level, and adds the held records. The choice is a place in a list of levels
// from small to large, all before which are folded into it, or -1 for a new level.
func (w *Writer) start(choose func([]sizedLevel) int) error {
	levels, target, err := w.survey()
	if err != nil {
		return err
	}
	if chosen := choose(levels); chosen >= 0 {
		target = levels[chosen].Storage
		for _, level := range levels[:chosen] {
			w.folded = append(w.folded, level.Storage)
			w.foldCursor.levels = append(w.foldCursor.levels, levelCursor{leaves: level.Storage})
		}
	}
	w.level = &levelWriter{storage: target}
	w.foldCursor.Seek("")
	for i := 0; err == nil && i < len(w.held); i++ {
		err = w.Add(w.held[i].key, &w.held[i].ref)
	}
	return err
}

func smallestLevel(levels []sizedLevel) int { return min(0, len(levels)-1) }

func levelToFoldInto(levels []sizedLevel) int {
	chosen, smaller := -1, int64(0)
	for i, level := range levels {
		if level.leaves <= foldRatio*smaller+fewLeaves {
			chosen = i
		}
		smaller += level.leaves
	}
	return chosen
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
	for ; ; w.foldRefs = w.foldRefs[1:] {
		if len(w.foldRefs) == 0 {
			if !w.foldCursor.Next() {
				return w.foldCursor.Err()
			}
			w.foldRefs = w.foldCursor.Refs()
		}
		if old := w.foldCursor.Key(); old > key || old == key && timeline.CompareRefs(w.foldRefs[0], *ref) > 0 {
			return nil
		}
		if err := w.level.Add(w.foldCursor.Key(), &w.foldRefs[0]); err != nil {
			return err
		}
	}
}
