package proptest

import (
	"encoding/json"
	"strings"
)

// answer is what a command prints with -o json.
type answer struct {
	AsOf        object `json:"as_of"`
	Items       []object
	Commit      int // 0 if a write stored nothing
	Skipped     int
	Replayed    int `json:"entities_replayed"`
	RepeatsKept int `json:"repeated_rows_kept"`
	Restores    string
	Kept        int    `json:"corrections_kept"`
	Overridden  int    `json:"corrections_overridden"`
	NextCursor  string `json:"next_cursor"`
	PrevCursor  string `json:"prev_cursor"`
}

// pinFlags returns the flags that ask for the same answer again.
func (a answer) pinFlags() (flags []string) {
	for _, axis := range []string{"valid", "recorded", "projected"} {
		if at, ok := a.AsOf[axis+"_at"].(string); ok {
			flags = append(flags, "--"+axis+"-at", at)
		}
	}
	return flags
}

func (tr *trial) parseAnswer(stdout string) (a answer) {
	tr.t.Helper()
	if err := decode(stdout, &a); err != nil {
		tr.failf("%v in\n%s", err, abridged(stdout))
	}
	return a
}

func (tr *trial) parseLines(stdout string) (rows []object) {
	tr.t.Helper()
	for text := range strings.Lines(stdout) {
		var row object
		if err := decode(text, &row); err != nil {
			tr.failf("%v in\n%s", err, text)
		}
		rows = append(rows, row)
	}
	return rows
}

// rowsAt returns the rows of a reading command at a pin.
func (tr *trial) rowsAt(p pin, args ...string) []object {
	tr.t.Helper()
	return tr.ask(line(args...).with(p.flags()...)).Items
}

// integer returns the value of a cell such as _seq, and 0 for null.
func integer(cell any) int {
	number, _ := cell.(json.Number)
	value, _ := number.Int64()
	return int(value)
}
