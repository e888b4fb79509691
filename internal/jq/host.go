package jq

import (
	"strings"

	"github.com/itchyny/gojq"

	"asof/internal/fault"
)

const sameEverywhere = "a projection must give the same result at any time, on any machine"

// refuseHost refuses a program that names anything outside the state.
func refuseHost(source string, query *gojq.Query) error {
	if len(query.Imports) > 0 {
		return fault.New(fault.Invalid, "bad jq program at its start: import and include read files").Hint(sameEverywhere)
	}
	for _, use := range uses(query) {
		if reason := hostUse(use); reason != "" {
			return fault.New(fault.Invalid, "bad jq program%s: %s %s", locate(source, signature(use)), use.Name, reason).Hint(sameEverywhere)
		}
	}
	return nil
}

// hostUse says how a call depends on the host, if it does.
func hostUse(use *gojq.Func) string {
	switch signature(use) {
	case "now/0":
		return "reads the clock"
	case "localtime/0":
		return "reads the time zone; use gmtime"
	case "strflocaltime/1":
		return "reads the time zone; use strftime"
	case "env/0", "$ENV/0":
		return "reads the environment"
	case "input/0", "inputs/0", "input_filename/0", "input_line_number/0", "modulemeta/0":
		return "reads files"
	case "debug/0", "debug/1", "stderr/0":
		return "writes to stderr"
	case "strptime/1":
		if format, ok := literalText(use.Args[0]); ok && parsesZoneName(format) {
			return zoneNameUse
		}
	}
	return ""
}

const zoneNameUse = "with %Z or %+ reads the time zone; use %z"

// parsesZoneName reports whether a format of strptime has a zone's name, whose
// meaning depends on the zone of the host.
func parsesZoneName(format string) bool {
	const flags = "-_^#:0123456789EO"
	for _, directive := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		if verb := strings.TrimLeft(directive, flags); strings.HasPrefix(verb, "Z") || strings.HasPrefix(verb, "+") {
			return true
		}
	}
	return false
}

// guardTimeFormats rewrites strptime(.format) to strptime(.format | checkTimeFormat),
// since a format that is computed can only be checked as the program runs.
func guardTimeFormats(query *gojq.Query) {
	for _, f := range nodes[gojq.Func](query) {
		if signature(f) != "strptime/1" {
			continue
		}
		if _, ok := literalText(f.Args[0]); !ok {
			f.Args[0] = pipe(f.Args[0], call(checkTimeFormat))
		}
	}
}
