package doc

import "strings"

// Merge returns o with a JSON Merge Patch (RFC 7396) applied. If o does not
// exist, the patch starts from the empty object.
func (o Object) Merge(patch Object) Object {
	overwritesAll := !o.Exists() || o.Shape == patch.Shape
	if overwritesAll && strings.IndexByte(patch.Values, '{') < 0 && !strings.Contains(patch.Values, "null") {
		return patch
	}
	var b builder
	b.names.Grow(max(len(o.Shape), len(patch.Shape)))
	b.values.Grow(len(o.Values) + len(patch.Values))
	old := o.walk()
	old.next()
	for change := patch.walk(); change.next(); {
		for ; old.name != Missing && compareNames(old.name, change.name) < 0; old.next() {
			b.add(old.name, old.value)
		}
		target := Missing
		if old.name == change.name {
			target = old.value
			old.next()
		}
		switch change.value.Kind() {
		case KindNull:
		case KindObject:
			b.add(change.name, target.Object().Merge(change.value.Object()).JSON())
		default:
			b.add(change.name, change.value)
		}
	}
	for ; old.name != Missing; old.next() {
		b.add(old.name, old.value)
	}
	return b.object()
}

// Restrict returns the object that has the names of shape, with the values that
// o has for them and null for the others.
func (o Object) Restrict(shape Shape) Object {
	if o.Shape == shape {
		return o
	}
	var values strings.Builder
	values.Grow(len(o.Values))
	have := o.walk()
	have.next()
	for want := (Object{Shape: shape}).walk(); want.next(); {
		for have.name != Missing && compareNames(have.name, want.name) < 0 {
			have.next()
		}
		if values.Len() > 0 {
			values.WriteByte(',')
		}
		if have.name == want.name {
			values.WriteString(string(have.value))
		} else {
			values.WriteString(string(Null))
		}
	}
	return Object{shape, values.String()}
}
