package timeline

import "asof/internal/doc"

func namesIn(shapes ...doc.Shape) (names map[string]bool) {
	for _, shape := range shapes {
		for name := range shape.Names() {
			if names == nil {
				names = map[string]bool{}
			}
			names[name] = true
		}
	}
	return names
}

// withFields returns an object in which some fields are as another has them, or lacks them.
func withFields(o, from doc.Object, names map[string]bool) doc.Object {
	var members []doc.Member
	for name, value := range o.Members() {
		if !names[name] {
			members = append(members, doc.Member{Name: name, Value: value})
		}
	}
	for name, value := range from.Members() {
		if names[name] {
			members = append(members, doc.Member{Name: name, Value: value})
		}
	}
	return doc.NewObject(members)
}

// patchBetween returns the merge patch that turns one state into another.
func patchBetween(from, to doc.Object) doc.Object {
	var members []doc.Member
	for d := range doc.Differences(from, to) {
		value := d.To
		if d.To == doc.Missing {
			value = doc.Null
		} else if d.From.Kind() == doc.KindObject && d.To.Kind() == doc.KindObject {
			value = patchBetween(d.From.Object(), d.To.Object()).JSON()
		}
		members = append(members, doc.Member{Name: d.Name, Value: value})
	}
	return doc.NewObject(members)
}
