package field

import "asof/internal/doc"

// Tally collects the forms that fields take. The zero Tally is ready.
// It looks at names once for each run of a shape.
type Tally struct {
	shape  doc.Shape
	forms  []doc.Forms // for the names of shape
	byName map[string]doc.Forms
}

// Add counts a state.
func (t *Tally) Add(state doc.Object) {
	if state.Shape != t.shape {
		t.fold()
		t.shape = state.Shape
	}
	var value doc.Value
	for i, rest := 0, state.Values; rest != ""; i++ {
		if i == len(t.forms) {
			t.forms = append(t.forms, 0)
		}
		value, rest = doc.Cut(rest)
		t.forms[i] |= value.Form()
	}
}

func (t *Tally) fold() {
	if t.byName == nil {
		t.byName = map[string]doc.Forms{}
	}
	forms := t.forms
	for name := range t.shape.Names() {
		if len(forms) > 0 {
			t.byName[name], forms = t.byName[name]|forms[0], forms[1:]
		}
	}
	t.shape, t.forms = "", t.forms[:0]
}

// Take returns the forms by name, and starts anew.
func (t *Tally) Take() map[string]doc.Forms {
	t.fold()
	byName := t.byName
	t.byName = nil
	return byName
}
