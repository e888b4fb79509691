package query

import (
	"strings"

	"asof/internal/field"
	"asof/internal/timeline"
)

// Series returns an entity's snapshots as [Scope.Drawing] does, with one field, and the name that it has in them.
func (s *Scope) Series(id, fieldName string) (snapshots []timeline.Entry, name string, err error) {
	path, err := field.Path(fieldName, s.fields, nil)
	if err != nil {
		return nil, "", err
	}
	name = strings.Join(path, ".")
	snapshots, _, err = s.Drawing(id, []string{name})
	return snapshots, name, err
}
