package load

import (
	"cmp"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/timeline"
)

// Options describe an import.
type Options struct {
	Input source.Input
	// Mapping leaves its times, and what depends on the register, to Import.
	Mapping             source.Mapping
	ValidAt, RecordedAt instant.Expr
	Partial             bool
	MaxEnds             MaxEnds
	// These are the words of their flags, or "" for the default.
	OnDuplicate, OnEnded, Ends string
	// Progress, if set, is told how many of the rows have been handed on to be written.
	Progress func(done, total int64)
}

// The words of the options.
const (
	refuse                       = "error"
	keepFirst, keepLast          = "first", "last"
	revive, skip                 = "revive", "skip"
	inclusiveEnds, exclusiveEnds = "inclusive", "exclusive"
)

func (o *Options) shape() timeline.Shape {
	switch m := &o.Mapping; {
	case len(m.SystemVersioned) > 0:
		return timeline.Versions
	case !m.Sync:
		return timeline.ChangeLog
	case m.ValidCol == "":
		return timeline.FullDumps
	case o.Partial:
		return timeline.PartialVintages
	}
	return timeline.Vintages
}

func (o *Options) onEnded() timeline.OnEnded {
	return map[string]timeline.OnEnded{revive: timeline.Revive, skip: timeline.SkipEnded}[o.OnEnded]
}

func checkWord(flag, word string, choices ...string) error {
	if word == "" || slices.Contains(choices, word) {
		return nil
	}
	last := len(choices) - 1
	return fault.New(fault.Invalid, "%s takes %s or %s, not %s", flag, strings.Join(choices[:last], ", "), choices[last], fault.Quote(word))
}

// check refuses flags that do not go together.
func (o *Options) check() error {
	m, isDump := &o.Mapping, o.shape() == timeline.FullDumps
	switch {
	case m.DumpCol != "" && (!m.Sync || m.ValidCol != "" || !o.ValidAt.IsZero()):
		return fault.New(fault.Invalid, "--dump-col goes with --sync, and takes the place of --valid-col and --valid-at")
	case o.MaxEnds.isSet && !m.Sync:
		return fault.New(fault.Invalid, "--max-ends goes with --sync")
	case o.Partial && !o.shape().IsVintage():
		return fault.New(fault.Invalid, "--partial is for vintages, so it goes with --sync and --valid-col").
			Hint("for whole states of only some entities, give --replace and leave out --sync and --partial")
	case isDump && o.ValidAt.IsZero() && m.DumpCol == "":
		return fault.New(fault.Invalid, "--sync needs to know when the file held").
			Hint("give --valid-at for a dump, --dump-col for stacked dumps, or --valid-col for vintages")
	case isDump && m.UntilCol != "":
		return fault.New(fault.Invalid, "a dump holds at one time, so --sync takes --until-col only with --valid-col")
	}
	return cmp.Or(
		checkWord("--on-duplicate", o.OnDuplicate, keepFirst, keepLast, refuse),
		checkWord("--on-ended", o.OnEnded, revive, skip, refuse),
		checkWord("--ends", o.Ends, inclusiveEnds, exclusiveEnds),
	)
}
