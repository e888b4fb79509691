package tree

import (
	"cmp"
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/timeline"
)

// Storage holds the leaves of one level.
type Storage interface {
	Reader
	// Put stores a leaf, which is only lent, in the place of those that start at some positions.
	Put(leaf Leaf, replaced []string) error
	Count() (int64, error)
	Clear() error
}

// leafSize leaves room on a page for the name of the tree and the leaf's position.
const leafSize = 16_000

// levelWriter adds records to a level, in order. It rewrites each leaf that they fall
// in once, and packs the records of such leaves tightly where those are neighbours.
type levelWriter struct {
	storage Storage

	isOpen bool
	// What is not yet copied of the leaf being rewritten: the end of a run, and whole ones.
	oldRefs run
	old     runs
	ahead   []Leaf // those after it, of which there is at least one unless it is the last
	splitter
	pace

	pending, spare builder
	replaced       []string // where the old leaves start whose records are pending

	position, ref, body []byte
}

// Add adds a record that comes after all those added so far.
func (w *levelWriter) Add(key string, ref *timeline.Ref) error {
	if !w.isOpen || len(w.ahead) > 0 && key >= KeyOf(w.ahead[0].First) {
		w.position = AppendPosition(w.position[:0], key, ref)
		if !w.isOpen || string(w.position) >= w.ahead[0].First {
			if err := w.openLeaf(); err != nil {
				return err
			}
		}
	}
	if w.oldRefs.refs != "" || w.old.len() > 0 {
		if err := w.copyBefore(key, ref); err != nil {
			return err
		}
	}
	w.ref = AppendRef(append(w.ref[:0], 0), ref)
	w.ref[0] = byte(len(w.ref) - 1)
	w.pending.addRun(run{key, bulk.View(w.ref)})
	return w.storeFull()
}

// copyBefore copies the old records that come before a new one.
func (w *levelWriter) copyBefore(key string, ref *timeline.Ref) (err error) {
	if w.oldRefs.key != key {
		w.copyRuns(bulk.CountWhile(w.old.len(), func(i int) bool { return w.old.at(i).key < key }))
	}
	isBefore := func(text string) bool {
		var old timeline.Ref
		err = cmp.Or(err, ParseRef(&old, text))
		return timeline.CompareRefs(old, *ref) < 0
	}
	for {
		for later := w.oldRefs; later.refs != ""; w.oldRefs = later {
			text := later.take()
			if !isBefore(text) {
				return err
			}
			w.pending.addRun(run{key, w.oldRefs.refs[:1+len(text)]})
		}
		if w.old.len() == 0 || w.old.at(0).key != key { // which in format 1 may have several runs
			return err
		}
		if next := w.old.at(0); isBefore(next.last()) {
			w.copyRuns(1)
		} else {
			w.oldRefs, w.old = next, w.old.slice(1, w.old.len())
		}
	}
}

// copyRuns copies the rest of the run at hand, and so many more.
func (w *levelWriter) copyRuns(count int) {
	w.pending.addRun(w.oldRefs)
	w.pending.addRuns(w.old.slice(0, count))
	w.oldRefs, w.old = run{}, w.old.slice(count, w.old.len())
}

// Flush stores what is pending.
func (w *levelWriter) Flush() error {
	w.copyRuns(w.old.len())
	return w.storeAll()
}

// openLeaf starts to rewrite the leaf that the current position falls in.
func (w *levelWriter) openLeaf() (err error) {
	w.copyRuns(w.old.len())
	var neighbour string
	if w.isOpen {
		neighbour = strings.Clone(w.ahead[0].First)
	}
	for len(w.ahead) > 1 && w.ahead[1].First <= string(w.position) {
		w.ahead = w.ahead[1:]
	}
	if len(w.ahead) < 2 {
		w.ahead, err = w.storage.From(string(w.position), w.nextLimit(1)+1)
	}
	w.isOpen = true
	if err != nil || len(w.ahead) == 0 {
		return err
	}
	leaf := w.ahead[0]
	if leaf.First != neighbour {
		if err := w.storeAll(); err != nil {
			return err
		}
	}
	w.old, err = w.split(leaf.Body)
	w.replaced, w.ahead = append(w.replaced, strings.Clone(leaf.First)), w.ahead[1:]
	w.opened++
	return err
}

// storeFull holds back enough for the last leaves not to be small.
func (w *levelWriter) storeFull() (err error) {
	for err == nil && w.pending.size() > 2*leafSize {
		err = w.store(leafSize)
	}
	return err
}

// storeAll shares what is pending evenly.
func (w *levelWriter) storeAll() (err error) {
	for size := w.pending.size(); err == nil && size > 0; size = w.pending.size() {
		leaves := (size-1)/leafSize + 1
		err = w.store(size / leaves)
	}
	return err
}

// store makes a leaf of the first pending records.
func (w *levelWriter) store(size int) error {
	w.spare.reset()
	w.pending.cut(size, &w.spare)
	w.body = w.pending.appendBody(w.body[:0])
	first, firstErr := w.pending.first()
	next, nextErr := w.spare.first()
	if err := cmp.Or(firstErr, nextErr); err != nil {
		return err
	}
	count, _ := slices.BinarySearch(w.replaced, next)
	replaced := w.replaced[:count]
	w.pending, w.spare, w.replaced = w.spare, w.pending, w.replaced[count:]
	return w.storage.Put(Leaf{first, bulk.View(w.body)}, replaced)
}
