package extsort

import "asof/internal/bulk"

// DrainGroups is like [Sorter.Drain], but visits each key once, with all its records. The slice holds only during the visit.
func (s *Sorter) DrainGroups(visit func(key string, records []string) error) error {
	var current string
	var records []string
	err := s.Drain(func(key, record string) error {
		if key != current && len(records) > 0 {
			if err := visit(current, records); err != nil {
				return err
			}
			records = records[:0]
		}
		current, records = key, append(bulk.Grow(records, 1), record)
		return nil
	})
	if err != nil || len(records) == 0 {
		return err
	}
	return visit(current, records)
}
