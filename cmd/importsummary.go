package cmd

import (
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/load"
	"asof/internal/render"
	"asof/internal/timeline"
	"asof/internal/write"
)

func (a *app) sayImport(headline string, s *load.Summary) {
	a.say("%s: %s read, %d skipped; type %s", headline, fault.Count(s.Rows, "row"), s.Skipped, fault.Quote(s.Type))
	line := func(label string, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) > 0 {
			a.say("  %-13s%s", label, strings.Join(parts, ", "))
		}
	}
	labelled := func(label, value string) string {
		if value == "" {
			return ""
		}
		return label + ": " + value
	}
	if len(s.Tables) > 0 {
		line("table", fault.List(s.Tables))
	}
	line("columns", labelled("id", strings.Join(s.IDColumns, "+")), labelled("valid", s.ValidColumn),
		labelled("until", s.UntilColumn), labelled("recorded", s.RecordedColumn), labelled("recorded until", s.RecordedUntilColumn))
	if times := s.Unpivoted.Times; len(times) > 0 {
		line("headings", fault.Count(len(times), "time")+" from "+a.zone.Format(times[0])+" to "+a.zone.Format(times[len(times)-1]))
		line("kept", slices.Clone(s.Unpivoted.Kept)...)
	}
	counts := func(label string, members ...doc.Member) {
		var parts []string
		for _, m := range members {
			if m.Value != "0" {
				parts = append(parts, string(m.Value)+" "+m.Name)
			}
		}
		line(label, parts...)
	}
	if s.Git != nil {
		counts("versions", member("read", doc.Int(s.Git.Read)), member("loaded before", doc.Int(s.Git.Earlier)), member("left out", doc.Int(s.Git.Skipped)))
		if s.Git.IsShallow {
			line("shallow", "the clone lacks older commits; to load them, git fetch --unshallow and import again with --late")
		}
	}
	counts("entities", changeCounts(s.EntityChanges)...)
	counts("points", changeCounts(s.PointChanges)...)
	counts("corrections", member("kept", doc.Int(s.Kept)), member("overridden by new values", doc.Int(s.Overridden)))
	counts("skipped", member("as duplicates", doc.Int(s.Duplicates)), member("of them though they differ", doc.Int(s.Dropped)),
		member("as the entity has ended", doc.Int(s.OfEnded)), member("as periods of no length", doc.Int(s.EmptyPeriods)),
		member("as the table no longer or never held them", doc.Int(s.LeftOut)))
	line("late", replayedWords(s.Replayed))
	line("new fields", slices.Clone(s.FieldsAdded)...)
	line("fields gone", slices.Clone(s.FieldsGone)...)
	if s.MissingCells > 0 {
		line("empty", fault.Count(s.MissingCells, "cell")+" such as NA in "+fault.List(s.MissingFields))
	}
	if len(s.Unnamed) > 0 {
		line("no heading", fault.List(s.Unnamed)+"; check that no row has shifted")
	}
	if len(s.NumbersAsText) > 0 {
		line("text", "the sheet has numbers as text in "+fault.List(s.NumbersAsText)+"; they stay text unless you convert them there")
	}
	if len(s.Mixed) > 0 {
		line("mixed", "both numbers and text in "+fault.List(s.Mixed)+"; see --null, --decimal and --text")
	}
}

func changeCounts(c timeline.Counts) []doc.Member {
	return []doc.Member{
		member("added", doc.Int(c.Added)), member("changed", doc.Int(c.Changed)), member("ended", doc.Int(c.Ended)), member("removed", doc.Int(c.Removed)),
	}
}

func operationCounts(counts *write.Operations) (members []doc.Member) {
	for op := timeline.NewToInsert; op <= timeline.NewToUpend; op++ {
		members = append(members, member(op.String(), doc.Int(counts[op])))
	}
	return members
}

func (a *app) importJSON(s *load.Summary) []doc.Member {
	members := append(a.outcomeJSON(s.Outcome),
		member("type", doc.Text(s.Type)),
		member("columns", render.Object(member("id", doc.TextList(s.IDColumns)), member("valid", doc.TextOrNull(s.ValidColumn)),
			member("until", doc.TextOrNull(s.UntilColumn)), member("recorded", doc.TextOrNull(s.RecordedColumn)),
			member("recorded_until", doc.TextOrNull(s.RecordedUntilColumn)))),
		member("rows", doc.Int(s.Rows)), member("skipped", doc.Int(s.Skipped)), member("duplicates", doc.Int(s.Duplicates)), member("dropped", doc.Int(s.Dropped)),
		member("entities", doc.Int(s.Entities)), member("ended", doc.Int(s.Ended)),
		member("snapshots", doc.Int(s.Operations.Total())), member("operations", render.Object(operationCounts(&s.Operations)...)),
		member("fields_added", doc.TextList(s.FieldsAdded)), member("fields_gone", doc.TextList(s.FieldsGone)), member("fields_mixed", doc.TextList(s.Mixed)),
		member("missing_cells", doc.Int(s.MissingCells)), member("unmatched_end_when", doc.TextList(s.UnmatchedEnds)),
		member("entity_changes", render.Object(changeCounts(s.EntityChanges)...)), member("point_changes", render.Object(changeCounts(s.PointChanges)...)),
		member("corrections_kept", doc.Int(s.Kept)), member("corrections_overridden", doc.Int(s.Overridden)), member("skipped_ended", doc.Int(s.OfEnded)),
		member("empty_periods", doc.Int(s.EmptyPeriods)), member("fields_unnamed", doc.TextList(s.Unnamed)),
		member("fields_numbers_as_text", doc.TextList(s.NumbersAsText)), member("left_out", doc.Int(s.LeftOut)), member("tables", doc.TextList(s.Tables)))
	if u := s.Unpivoted; len(u.Times) > 0 {
		members = append(members, member("headings", render.Object(member("times", doc.Int(len(u.Times))), member("first", doc.Text(a.zone.Format(u.Times[0]))),
			member("last", doc.Text(a.zone.Format(u.Times[len(u.Times)-1]))), member("kept", doc.TextList(u.Kept)))))
	}
	if g := s.Git; g != nil {
		members = append(members, member("versions", render.Object(member("read", doc.Int(g.Read)), member("loaded_before", doc.Int(g.Earlier)),
			member("left_out", doc.Int(g.Skipped)), member("shallow", doc.Bool(g.IsShallow)))))
	}
	return append(members, replayedJSON(s.Replayed)...)
}
