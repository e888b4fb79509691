package load

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/source"
	"asof/internal/timeline"
	"asof/internal/write"
)

// Summary says what an import did.
type Summary struct {
	write.Outcome
	source.Report
	Type                        string
	Skipped                     int64 // rows
	Duplicates                  int64 // of the skipped rows
	Dropped                     int64 // of the duplicates, those that said something else
	OfEnded                     int64 // of the skipped rows, those that --on-ended left out
	EmptyPeriods                int64 // likewise
	LeftOut                     int64 // likewise: rows of a table that it holds at no recorded time
	Entities                    int64 // that were written to
	Ended                       int64 // entities that a dump ended, or of which a vintage retracted points
	EntityChanges, PointChanges timeline.Counts
	// Kept and Overridden count the corrections that stood against a row, and those that a new value undid.
	Kept, Overridden int64
	Operations       write.Operations
	Replayed         write.Replayed
	// FieldsAdded and FieldsGone are those that appeared and disappeared, in a type that had some.
	FieldsAdded, FieldsGone []string
	// Mixed are the fields that got a value, and now hold both numbers and text.
	Mixed []string
	Git   *GitSummary // from [ImportGit]
}

func (s *Summary) summarize(t *tally, added *write.Added) {
	s.Entities, s.Operations, s.Mixed = added.Entities, added.Operations, mixedFields(s.Fields, added)
	s.Skipped, s.Duplicates, s.Dropped, s.OfEnded = t.Skipped+t.repeated+t.empty+s.LeftOut, t.repeated, t.dropped, t.SkippedEnded
	s.EmptyPeriods, s.Replayed = t.empty, added.Replayed
	s.EntityChanges, s.PointChanges, s.Kept, s.Overridden = t.Entities, t.Points, t.Spared, t.Overridden
	for _, release := range t.PerRelease {
		s.Ended += release.Ended
	}
	if added.Entities > 0 && len(added.Known) > 0 {
		s.FieldsAdded, s.FieldsGone = fieldChanges(s.Fields, added, t.replacedFields)
	}
}

// fieldChanges compares the columns of a file with the fields of its type, and
// with those of the states that its rows replaced.
func fieldChanges(columns []string, s *write.Added, replaced map[string]doc.Forms) (added, gone []string) {
	known := map[string]bool{}
	for _, f := range s.Known {
		known[f.Name] = true
	}
	inFile := map[string]bool{}
	for _, name := range columns {
		_, wasThere := replaced[name]
		inFile[name] = true
		if !known[name] || len(replaced) > 0 && !wasThere && s.Forms[name] != 0 {
			added = append(added, name)
		}
	}
	for _, f := range s.Known {
		if _, wasThere := replaced[f.Name]; wasThere && !inFile[f.Name] && s.Forms[f.Name] == 0 {
			gone = append(gone, f.Name)
		}
	}
	return added, gone
}

func mixedFields(columns []string, s *write.Added) []string {
	held := map[string]doc.Forms{}
	for _, f := range s.Known {
		held[f.Name] = f.Forms
	}
	return slices.DeleteFunc(slices.Clone(columns), func(name string) bool {
		all := s.Forms[name] | held[name]
		return s.Forms[name] == 0 || all&doc.FormText == 0 || all&doc.NumberForms == 0
	})
}
