package doc

import (
	"cmp"
	"iter"
	"strings"
)

// maxSlack bounds the room that a result gets on a guess, as it keeps what it does not use.
const maxSlack = 1 << 10

// Merge returns o with a JSON Merge Patch (RFC 7396) applied. If o does not
// exist, the patch starts from the empty object.
func (o Object) Merge(patch Object) Object { return o.merge(patch, false) }

func (o Object) merge(patch Object, keepsNulls bool) Object {
	// Most rows of a load replace every value, and then the patch is itself the result.
	overwritesAll := !o.Exists() || o.Shape == patch.Shape && sameNestedNames(o.Values, patch.Values)
	if overwritesAll && (keepsNulls || !mayHaveNull(patch.Values)) {
		return patch
	}
	if patch == Empty {
		return o
	}
	var b builder
	b.names.Grow(max(len(o.Shape), len(patch.Shape)))
	b.values.Grow(max(len(o.Values), len(patch.Values)) + min(len(o.Values), len(patch.Values), maxSlack))
	old := o.walk()
	old.next()
	for change := patch.walk(); change.next(); {
		for ; old.name != Missing && compareNames(old.name, change.name) < 0; old.next() {
			b.add(old.name, old.value)
		}
		switch target, kind := old.take(change.name), change.value.Kind(); {
		case kind == KindObject:
			b.add(change.name, target.Object().merge(change.value.Object(), keepsNulls).JSON())
		case kind != KindNull || keepsNulls:
			b.add(change.name, change.value)
		}
	}
	for ; old.name != Missing; old.next() {
		b.add(old.name, old.value)
	}
	return b.object()
}

// AddPatch adds a patch to the sum of earlier ones. A sum is a patch that only removes, and then
// any patch: a single one cannot both remove an object and make a new one in its place.
func AddPatch(removal, patch, next Object) (newRemoval, newPatch Object) {
	if more := renewed(patch, next); more != Empty {
		removal = removal.merge(more, true).merge(renewed(removal, more), true) // a removal outdoes one of its parts
	}
	return removal, patch.merge(next, true)
}

// renewed returns a patch that removes the places where one patch has an object, and the one before some other value.
func renewed(before, after Object) Object {
	if !strings.Contains(after.Values, "{") {
		return Empty
	}
	var removals []Member
	for d := range Differences(before, after) {
		if d.From == Missing || d.To.Kind() != KindObject {
			continue
		}
		if d.From.Kind() != KindObject {
			removals = append(removals, Member{d.Name, Null})
		} else if inner := renewed(d.From.Object(), d.To.Object()); inner != Empty {
			removals = append(removals, Member{d.Name, inner.JSON()})
		}
	}
	return NewObject(removals)
}

// mayHaveNull first looks for less, as a search stops at each of its first letter, and u is rarer than n.
func mayHaveNull(values string) bool {
	return strings.Contains(values, "ull") && strings.Contains(values, "null")
}

// sameNestedNames reports whether, wherever two lists of values both have an object,
// those have the same names. It takes one pass, where a merge takes one for each level.
func sameNestedNames(a, b string) bool {
	if strings.IndexByte(b, '{') < 0 {
		return true
	}
	for a != "" && b != "" {
		if c := a[0]; c == b[0] && (c == '{' || c == '}' || c == ',' || c == ':') {
			a, b = a[1:], b[1:]
			continue
		}
		endA, endB := valueEnd(a), valueEnd(b)
		isName := strings.HasPrefix(a[endA:], ":")
		if endA == 0 || endB == 0 || isName && a[:endA] != b[:endB] {
			return false
		}
		a, b = a[endA:], b[endB:]
	}
	return a == b
}

// Restrict returns the object that has the names of shape, with the values that
// o has for them and null for the others.
func (o Object) Restrict(shape Shape) Object {
	if o.Shape == shape {
		return o
	}
	var values strings.Builder
	values.Grow(min(len(o.Values), maxSlack))
	have := o.walk()
	have.next()
	for want := (Object{Shape: shape}).walk(); want.next(); {
		for have.name != Missing && compareNames(have.name, want.name) < 0 {
			have.next()
		}
		if values.Len() > 0 {
			values.WriteByte(',')
		}
		values.WriteString(string(cmp.Or(have.take(want.name), Null)))
	}
	return Object{shape, values.String()}
}

// Difference is a member in which two objects differ. One side may be Missing.
type Difference struct {
	Name     string
	From, To Value
}

// Differences yields the members in which two objects differ, sorted by name.
func Differences(from, to Object) iter.Seq[Difference] {
	return func(yield func(Difference) bool) {
		a, b := from.walk(), to.walk()
		a.next()
		b.next()
		for a.name != Missing || b.name != Missing {
			name := a.name
			if a.name != b.name && (a.name == Missing || b.name != Missing && compareNames(b.name, a.name) < 0) {
				name = b.name
			}
			was, is := a.take(name), b.take(name)
			if was != is && !yield(Difference{name.Plain(), was, is}) {
				return
			}
		}
	}
}

// take returns the current value and moves on, if the current name is the given one.
func (w *walker) take(name Value) Value {
	if w.name != name {
		return Missing
	}
	value := w.value
	w.next()
	return value
}
