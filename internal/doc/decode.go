package doc

// Decode returns v in the types that encoding/json would give it, except that
// each number is what the given function makes of it.
func (v Value) Decode(number func(Value) any) any {
	switch v.Kind() {
	case KindBool:
		return v == True
	case KindNumber:
		return number(v)
	case KindText:
		return v.Plain()
	case KindArray:
		return v.decodeArray(number)
	case KindObject:
		return v.decodeObject(number)
	default:
		return nil
	}
}

// The loops have functions of their own, so that decoding a scalar allocates nothing for them.

func (v Value) decodeArray(number func(Value) any) []any {
	array := []any{}
	for element := range v.Elements() {
		array = append(array, element.Decode(number))
	}
	return array
}

func (v Value) decodeObject(number func(Value) any) map[string]any {
	object := map[string]any{}
	for name, member := range v.Members() {
		object[name] = member.Decode(number)
	}
	return object
}
