package load

import (
	"cmp"
	"strings"

	"asof/internal/doc"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// fragileIDs is about the ids of a type that a spreadsheet may change.
type fragileIDs struct {
	example  string
	byNumber map[string]string // 007 is under 7
}

func findFragileIDs(view *store.View, typeName string) (fragileIDs, error) {
	found := fragileIDs{byNumber: map[string]string{}}
	err := view.EachID(typeName, func(id string) {
		if found.example == "" && (source.IsFragile(id) || source.MayGarble(id)) {
			found.example = id
		}
		if number := source.AsResaved(id); number != "" {
			found.byNumber[number] = id
		}
	})
	return found, err
}

// keepsCode reports whether a row of an export has an id that a spreadsheet would have changed. One such as 1.2E+11 is its own work.
func keepsCode(r *source.Row) bool {
	return r.Exported > timeline.Added && !strings.Contains(r.ID, "E") && source.AsResaved(r.ID) != ""
}

// doubtExportedID refuses the rows of an export that may be those of another entity: their id is
// what becomes of one such as 007, or else the type has fragile ids, and the entity is new or has a row twice.
func (ed *editor) doubtExportedID(e *timeline.Entity) (isInDoubt bool, _ error) {
	if !ed.load.MayBeEdited || !ed.MayHaveBeenCSV {
		return false, nil
	}
	mayBeResaved := !ed.keptCodes && doc.IsNumber(ed.task.ID)
	for i, r := range ed.rows {
		isTwice := i > 0 && ed.rows[i-1].Valid == r.Valid && ed.rows[i-1].Exported > timeline.Added
		isStranger := isTwice || e.IsNew && len(e.Aside) == 0
		if r.Exported <= timeline.Added || !isStranger && !mayBeResaved {
			continue
		}
		fragile, err := ed.fragileIDs()
		if err != nil {
			return false, err
		}
		other := fragile.byNumber[ed.task.ID]
		if isStranger {
			other = cmp.Or(other, fragile.example)
		}
		if other != "" {
			ed.refuse(timeline.Refusal{Cause: timeline.MayBeRenamed, Row: r, OtherID: other})
			return true, nil
		}
	}
	return false, nil
}
