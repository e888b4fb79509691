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

// look is how a mark is drawn. The hues are Okabe and Ito's, which stay apart
// under the common kinds of colour blindness.
type look struct {
	meaning     string
	glyph       string // in text
	tint        int    // of the 256 in a terminal
	path        string // in SVG, about the origin
	light, dark palette
}

type palette struct{ ink, fill string }

var looks = [ended + 1]look{
	timeline.NewToInsert: {
		"the first state", "●", 157, "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
		palette{"#007a59", "#d3f0e5"}, palette{"#3fcf9f", "#11382f"},
	},
	timeline.UpdateToAppend: {
		"a change in reality", "►", 153, "M-4-5.5L5.5 0L-4 5.5z",
		palette{"#0068a5", "#dbecf9"}, palette{"#62b8ee", "#15314a"},
	},
	timeline.UpdateToAmend: {
		"a correction", "◆", 222, "M0-6L6 0L0 6L-6 0z",
		palette{"#946200", "#fdedc4"}, palette{"#f0b53c", "#403314"},
	},
	timeline.RecreateToUpend: {
		"the past, rewritten", "▲", 218, "M0-5.5L6 4.5H-6z",
		palette{"#a2457c", "#f7dfec"}, palette{"#e79bc5", "#42263c"},
	},
	timeline.NewToUpend: {
		"a new beginning", "■", 216, "M-4.5-4.5h9v9h-9z",
		palette{"#b44a00", "#fddcc6"}, palette{"#ff9557", "#4a2815"},
	},
	ended: {
		"the entity is absent", "×", 252, "M-5-3.5L-3.5-5L0-1.5L3.5-5L5-3.5L1.5 0L5 3.5L3.5 5L0 1.5L-3.5 5L-5 3.5L-1.5 0z",
		palette{"#59636e", "#eef0f3"}, palette{"#9aa4af", "#1b212a"},
	},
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
