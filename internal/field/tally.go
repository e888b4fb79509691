package field

import (
	"strings"

	"asof/internal/doc"
)

// Tally collects the forms that fields take. The zero Tally is ready.
// It looks at names once for each run of a shape, and at a value once for each run of that.
type Tally struct {
	shape   doc.Shape
	columns []column // for the names of shape
	byName  map[string]doc.Forms
}

type column struct {
	forms doc.Forms
	last  string // the latest value, with the comma after it
}

// Add counts a state, whose text must not change before the next Take.
func (t *Tally) Add(state doc.Object) {
	if state.Shape != t.shape {
		t.fold()
		t.shape = state.Shape
	}
	for i, rest := 0, state.Values; rest != ""; i++ {
		if i == len(t.columns) {
			t.columns = append(t.columns, column{})
		}
		c := &t.columns[i]
		if strings.HasSuffix(c.last, ",") && strings.HasPrefix(rest, c.last) || rest == c.last {
			rest = rest[len(c.last):]
			continue
		}
		value, after := doc.Cut(rest)
		c.forms, c.last, rest = c.forms|value.Form(), rest[:len(rest)-len(after)], after
	}
}

func (t *Tally) fold() {
	if t.byName == nil {
		t.byName = map[string]doc.Forms{}
	}
	columns := t.columns
	for name := range t.shape.Names() {
		if len(columns) > 0 {
			t.byName[name], columns = t.byName[name]|columns[0].forms, columns[1:]
		}
	}
	clear(t.columns) // which would keep a state alive
	t.shape, t.columns = "", t.columns[:0]
}

// Take returns the forms by name, and starts anew.
func (t *Tally) Take() map[string]doc.Forms {
	t.fold()
	byName := t.byName
	t.byName = nil
	return byName
}
