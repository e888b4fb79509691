package extract

import (
	"slices"

	"asof/internal/fault"
	"asof/internal/store"
)

// Selection says which entities an extract keeps. The zero value keeps all.
type Selection struct {
	// Type, if set, is the only type that is kept, and IDs, if set, are its only entities.
	Type string
	IDs  map[string]bool
	// Projection, if set, is one of the type's. The entities that it takes from are kept too, so that it stays.
	Projection string
	// relatives are those entities, by type.
	relatives map[string]map[string]bool
	// erased gives, for each id to leave out, the types in which it is another entity, and stays.
	erased map[string][]string
}

func (s *Selection) keepsAll() bool { return s.Type == "" && s.erased == nil }

func (s *Selection) keeps(typeName, id string) bool {
	if spared, isErased := s.erased[id]; isErased {
		return slices.Contains(spared, typeName)
	}
	return s.Type == "" || typeName == s.Type && (s.IDs == nil || s.IDs[id]) || s.relatives[typeName][id]
}

// Erasure selects everything but some entities. An id that stands in several types
// needs an owner, or allTypes. Its reverted history goes from every type, since a
// load that was reverted has often been repeated under another.
func Erasure(view, latest *store.View, ids []string, owner string, allTypes bool) (Selection, error) {
	erased := map[string][]string{}
	for _, id := range ids {
		var ever, standing []string
		for _, name := range latest.Unmasked().Names(store.KindType) {
			directory := latest.Directory(name)
			refs := directory.Find(id)
			if err := directory.Err(); err != nil {
				return Selection{}, err
			}
			if len(refs) > 0 {
				ever = append(ever, name)
			}
			_, isType := view.Latest(store.KindType, name)
			if isType && len(view.Current(refs)) > 0 {
				standing = append(standing, name)
			}
		}
		switch {
		case len(ever) == 0:
			return Selection{}, fault.New(fault.NotFound, "no type has ever had %s", fault.Quote(id))
		case owner != "" && !slices.Contains(ever, owner):
			return Selection{}, fault.New(fault.NotFound, "%s has never had %s", fault.Quote(owner), fault.Quote(id)).
				Hint("the types that have: %s", fault.List(ever))
		case owner != "":
			erased[id] = slices.DeleteFunc(standing, func(name string) bool { return name == owner })
		case len(standing) > 1 && !allTypes:
			return Selection{}, fault.New(fault.Invalid, "%s is an id in several types: %s", fault.Quote(id), fault.List(standing)).
				Hint("erase it from them all with --all-types, or say whose id it is with --type")
		default:
			erased[id] = nil
		}
	}
	return Selection{erased: erased}, nil
}
