package receipt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/printable"
)

// standardStream is the name of stdin and of stdout.
const standardStream = "-"

// Question is a command line, less its settings.
type Question struct {
	Command string   `json:"command"` // such as "query" or "index list"
	Args    []string `json:"args,omitempty"`
	// Flags has the values that each flag was given, in order.
	Flags map[string][]string `json:"flags,omitempty"`
	// Texts has the text behind each argument such as @report.sql.
	Texts map[string]string `json:"texts,omitempty"`
	// Inputs has the file that each flag such as --batch named.
	Inputs map[string]Input `json:"inputs,omitempty"`
}

// Input is a file that a question read.
type Input struct {
	Path string `json:"path"` // absolute, or - for a pipe
	Digest
}

func (q *Question) validate() error {
	for _, flag := range slices.Sorted(maps.Keys(q.Flags)) {
		values, role := q.Flags[flag], roleOf(flag)
		switch {
		case role != asks && role != writes:
			return fmt.Errorf("it has the flag %s, which no receipt may have", fault.Quote("--"+flag))
		case len(values) == 0:
			return fmt.Errorf("it has no value for --%s", flag)
		case role == writes && !slices.Equal(values, []string{standardStream}):
			return fmt.Errorf("it names an output file with --%s, and a replay writes to stdout alone", flag)
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(q.Inputs)) {
		if input := q.Inputs[flag]; roleOf(flag) != reads || input.Path == "" || !input.isValid() {
			return fmt.Errorf("its input for %s is not valid", fault.Quote("--"+flag))
		}
	}
	if q.writesToArgument() && q.Args[0] != standardStream {
		return fmt.Errorf("it names the output file %s, and a replay writes to stdout alone", fault.Quote(q.Args[0]))
	}
	return nil
}

// writesToArgument reports whether the first argument is the file for the answer.
func (q *Question) writesToArgument() bool { return q.Command == "export" && len(q.Args) > 0 }

func (q *Question) hasAny(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return q.Flags[flag] != nil })
}

// movesProjected reports whether the question has a projected time that gives way to
// today's. Those of the two sides of a diff stay, as they are what it compares.
func (q *Question) movesProjected() bool {
	return q.hasAny("projected-at", "cursor") && !q.hasAny("from-projected-at", "to-projected-at")
}

// Kept returns the flags with a time that stays when the question gets today's knowledge.
func (q *Question) Kept() (flags []string) {
	for _, flag := range slices.Sorted(maps.Keys(q.Flags)) {
		if strings.HasSuffix(flag, "recorded-at") || flag == "known-at" || strings.HasSuffix(flag, "projected-at") && !q.movesProjected() {
			flags = append(flags, "--"+flag)
		}
	}
	return flags
}

// String returns the question as a command line, for people to know it by.
func (q *Question) String() string {
	words := append(strings.Fields(q.Command), q.Args...)
	for _, flag := range slices.Sorted(maps.Keys(q.Inputs)) {
		words = append(words, "--"+flag+"="+q.Inputs[flag].Path)
	}
	for _, flag := range slices.Sorted(maps.Keys(q.Flags)) {
		for _, value := range q.Flags[flag] {
			words = append(words, "--"+flag+"="+value)
		}
	}
	return printable.Command(words)
}
