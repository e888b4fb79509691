package tree

import "asof/internal/timeline"

// Walk visits every record of a level, and fails unless each
// lies where a cursor would look for it.
func Walk(leaves Reader, visit func(key string, ref *timeline.Ref) error) error {
	var records []record
	var position, previous []byte
	var ref timeline.Ref
	for after := ""; ; {
		batch, err := leaves.After(after, maxReadAhead)
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, leaf := range batch {
			if records, err = split(records[:0], leaf.Body); err != nil {
				return err
			}
			for i, r := range records {
				if err := ParseRef(&ref, r.ref); err != nil {
					return err
				}
				position, previous = AppendPosition(previous[:0], r.key, &ref), position
				if string(position) <= string(previous) || i == 0 && string(position) != leaf.First {
					return ErrMalformed
				}
				if err := visit(r.key, &ref); err != nil {
					return err
				}
			}
			after = leaf.First
		}
	}
}
