package picture

import (
	"fmt"
	"strings"

	"asof/internal/timeline"
)

// mark is an operation, or ended. Each has a shape as well as a colour.
type mark timeline.Operation

const (
	firstMark       = mark(timeline.NewToInsert)
	firstCorrection = mark(timeline.UpdateToAmend)
	ended           = mark(timeline.NewToUpend) + 1
)

// look is how a mark is drawn in text. Its shape and colours in SVG are in definitions.xml.
type look struct {
	meaning string
	glyph   string
	tint    int // of the 256 in a terminal
}

var looks = [ended + 1]look{
	timeline.NewToInsert:     {"the first state", "●", 157},
	timeline.UpdateToAppend:  {"a change in reality", "►", 153},
	timeline.UpdateToAmend:   {"a correction", "◆", 222},
	timeline.RecreateToUpend: {"the past, rewritten", "▲", 218},
	timeline.NewToUpend:      {"a new beginning", "■", 216},
	ended:                    {"the entity is absent", "×", 252},
}

func (m mark) String() string {
	if m == ended {
		return "ended"
	}
	return timeline.Operation(m).String()
}

func (c *cell) mark() mark { return mark(c.Operation) }

// tally counts snapshots by mark. An end counts as ended, whatever its operation.
type tally [ended + 1]int

func (t *tally) add(s *timeline.Entry) {
	if s.State.Exists() {
		t[s.Operation]++
	} else {
		t[ended]++
	}
}

// notable returns the most drastic mark counted, if that is a correction or an end.
func (t *tally) notable() (mark, bool) {
	for m := ended; m >= firstCorrection; m-- {
		if t[m] > 0 {
			return m, true
		}
	}
	return 0, false
}

func (t *tally) String() string {
	var counts []string
	for m := firstMark; m <= ended; m++ {
		if t[m] > 0 {
			counts = append(counts, fmt.Sprint(t[m], " ", m))
		}
	}
	return strings.Join(counts, ", ")
}
