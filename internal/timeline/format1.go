package timeline

import (
	"slices"

	"asof/internal/instant"
)

// Format 1 stored what came of an event, and not all that it said. This file
// works out the rest where only one reading fits, and says where none is sure.

// inferSteps returns the steps of a command of format 1, or nil if they cannot be told.
func (s *story) inferSteps(e *event, command Command, standing *Standing) (steps []Step) {
	edits := slices.DeleteFunc(slices.Clone(e.told), func(r *Record) bool { return r.Change.DumpCommit != 0 || r.Change.isRepeat() })
	for len(edits) > 0 {
		first, rest := edits[0], edits[1:]
		step := replayedStep(first, command.Verb)
		if command.IsRepair && first.Change.Kind != Retract {
			step.Verb, step.Index = Register, first.SubEventIndex // which adds to a point, or makes one
		}
		if step.Verb != Amend { // which has its until from the point
			step.Change.Until = first.Change.Until
		}
		switch isRetraction := first.Change.Kind == Retract; {
		case len(rest) == 0:
		case isRetraction && rest[0].Valid == first.Valid:
			step = replayedStep(rest[0], Recreate)
			step.Index, rest = rest[0].SubEventIndex, rest[1:]
		case command.IsRepair && rest[0].Origin != first.Origin: // each step has a line of its own
		case isRetraction:
			moved := len(s.timelineThen(standing.upTo(e.told[0].Seq-1), e.Recorded).ChangesAt(first.Valid))
			if command.IsRepair && len(steps) > 0 || moved > len(rest) {
				return nil
			}
			step.Change.Kind, step.MoveTo, rest = 0, rest[0].Valid, rest[moved:]
			if len(rest) > 0 && rest[0].Origin == first.Origin {
				step.Change, rest = replayedStep(rest[0], Recreate).Change, rest[1:]
			}
		case rest[0].Change.Kind == End:
			step.Change.Until, rest = rest[0].Valid, rest[1:]
		default:
			return nil
		}
		steps, edits = append(steps, step), rest
	}
	return steps
}

// isUnsure reports whether a load of format 1 may have skipped a row that now counts. That
// takes a point that it found, at which something is now said before it that was not, or no longer is.
func (s *story) isUnsure(load *PastLoad, altered []*Record) bool {
	isFound := func(r Record) bool { return r.IsChange() && r.Commit < load.Commit }
	return load.IsFormat1 && load.Shape == ChangeLog && slices.ContainsFunc(altered, func(r *Record) bool {
		return r.turn().Before(Turn{Recorded: load.Now, Commit: load.Commit}) && slices.ContainsFunc(recordsAt(s.records, r.Valid), isFound)
	})
}

// hidesRow reports whether an event is a dump of format 1 that came a second time at a point
// with a correction. It left that as it was, and did not keep the row that it had.
func (s *story) hidesRow(e *event, dumps []Dump) bool {
	return e.load.IsFormat1 && len(e.told) == 0 && slices.ContainsFunc(e.releases, func(release Release) bool {
		_, isRedump := FindDump(dumps, release.Valid)
		return release.Valid != instant.None && isRedump && slices.ContainsFunc(recordsAt(s.records, release.Valid), func(r Record) bool {
			return r.IsChange() && r.Change.Source == Given && r.Commit < e.Commit
		})
	})
}
