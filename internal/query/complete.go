package query

import (
	"errors"

	"asof/internal/pack"
)

// IDsWithPrefix returns the first few ids that start with a prefix, for the shell to complete.
func (s *Scope) IDsWithPrefix(prefix string) (ids []string, err error) {
	const most = 200
	err = scan(s.latest.Tree(s.Stream.Name), allKeys.within(prefix), false, func(id string, _ []pack.Ref) error {
		if ids = append(ids, id); len(ids) == most {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return ids, err
}

// ColumnNames returns the names that --fields, --where and --sort take for states.
func (s *Scope) ColumnNames() []string {
	l := s.stateLayout()
	return append(s.FieldNames(), columnNames(l.ownColumns())...)
}
