package tree

import (
	"strings"

	"asof/internal/timeline"
)

// Walk visits every record of a level, and fails unless each lies
// where a cursor would look for it. A key holds during its visit.
func Walk(leaves Reader, visit func(key string, ref *timeline.Ref) error) error {
	w := walker{visit: visit}
	for after := ""; ; {
		batch, err := leaves.After(after, maxReadAhead)
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, leaf := range batch {
			if err := w.walkLeaf(leaf); err != nil {
				return err
			}
		}
		after = strings.Clone(batch[len(batch)-1].First)
	}
}

type walker struct {
	visit func(key string, ref *timeline.Ref) error
	splitter
	ref                timeline.Ref
	position, previous []byte
}

func (w *walker) walkLeaf(leaf Leaf) error {
	runs, err := w.split(leaf.Body)
	if err != nil {
		return err
	}
	isFirst := true
	for i := range runs.len() {
		for r := runs.at(i); r.refs != ""; isFirst = false {
			if err := ParseRef(&w.ref, r.take()); err != nil {
				return err
			}
			w.position, w.previous = AppendPosition(w.previous[:0], r.key, &w.ref), w.position
			if string(w.position) <= string(w.previous) || isFirst && string(w.position) != leaf.First {
				return ErrMalformed
			}
			if err := w.visit(r.key, &w.ref); err != nil {
				return err
			}
		}
	}
	return nil
}
