package tree

import (
	"strings"

	"asof/internal/timeline"
)

// Walk visits every record of a level, and fails unless each lies
// where a cursor would look for it. A key holds during its visit.
func Walk(leaves Reader, visit func(key string, ref *timeline.Ref) error) error {
	var runs []run
	var position, previous []byte
	var ref timeline.Ref
	for after := ""; ; {
		batch, err := leaves.After(after, maxReadAhead)
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, leaf := range batch {
			if runs, err = split(runs, leaf.Body); err != nil {
				return err
			}
			isFirst := true
			for _, r := range runs {
				for ; r.refs != ""; isFirst = false {
					if err := ParseRef(&ref, r.take()); err != nil {
						return err
					}
					position, previous = AppendPosition(previous[:0], r.key, &ref), position
					if string(position) <= string(previous) || isFirst && string(position) != leaf.First {
						return ErrMalformed
					}
					if err := visit(r.key, &ref); err != nil {
						return err
					}
				}
			}
		}
		after = strings.Clone(batch[len(batch)-1].First)
	}
}
