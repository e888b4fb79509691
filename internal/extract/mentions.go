package extract

import (
	"slices"
	"strings"

	"asof/internal/store"
	"asof/internal/timeline"
)

// mentions finds the commits that bear on a dropped entity without writing to it, such as the
// sale of a house to a person who is erased. Their words stay, and have to be listed.
type mentions struct {
	pointers   map[string][]pointer // by stream
	pointing   map[entity]bool      // the kept entities that have held the id of a dropped one
	mentioning map[int64]bool
}

// pointer is a field that a constraint or a link takes for the id of an entity in a stream.
type pointer struct {
	path   []string
	target string
}

type entity struct{ stream, id string }

func (s *survey) addPointer(stream string, path []string, target string) {
	s.pointers[stream] = append(s.pointers[stream], pointer{path, target})
}

// noteMention looks at the records in the order of the log.
func (s *survey) noteMention(stream store.Stream, r *timeline.Record) {
	isKept := s.keeps(stream.Type, r.ID)
	switch {
	case !isKept && s.takesFromDropped(stream): // a relative may have changed its result
	case !isKept || len(s.pointers[stream.Name]) == 0:
		return
	case s.pointing[entity{stream.Name, r.ID}]: // this may be the sale by that person
	case !s.pointsToDropped(stream.Name, r):
		return
	case s.erased != nil || s.IDs != nil: // of a whole type, nearly all would be noted
		s.pointing[entity{stream.Name, strings.Clone(r.ID)}] = true
	}
	s.mentioning[r.Commit], s.mentioning[r.EventCommit()] = true, true
}

func (s *survey) pointsToDropped(stream string, r *timeline.Record) bool {
	return slices.ContainsFunc(s.pointers[stream], func(p pointer) bool {
		id := timeline.IDIn(timeline.ValueAt(r.ID, r.State, p.path))
		return id != "" && slices.ContainsFunc(s.owners[p.target], func(d store.Definition) bool { return !s.keeps(d.Type, id) })
	})
}

// mayMention reports whether a commit, or a part of one, bears on a dropped entity or spells an erased id.
func (s *survey) mayMention(c *store.Commit) bool {
	words := strings.Join([]string{c.By, c.Reason, c.EventID, c.EventType, string(c.Sources)}, "\n")
	for id := range s.erased {
		if strings.Contains(words, id) {
			return true
		}
	}
	return s.mentioning[c.No]
}
