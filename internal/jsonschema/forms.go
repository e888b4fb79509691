package jsonschema

import "asof/internal/doc"

// Accepts returns the forms that a top-level field may take, as far as types,
// enum and const tell. It returns none if they leave every form open.
func (s *Schema) Accepts(field string) doc.Forms {
	forms := s.root.narrow(func(object *subschema) doc.Forms {
		forms := doc.AnyForm
		for _, member := range object.forMember(field) {
			forms &= member.narrow((*subschema).ownForms)
		}
		return forms
	})
	if forms == doc.AnyForm {
		return 0
	}
	return forms
}

// narrow intersects the forms that own allows for s with those that it allows for
// each $ref and allOf in s, and for at least one branch of each anyOf and oneOf.
func (s *subschema) narrow(own func(*subschema) doc.Forms) doc.Forms {
	forms := own(s)
	for _, k := range s.keywords {
		switch k.name {
		case "$ref", "$dynamicRef", "allOf":
			for _, part := range k.subschemas {
				forms &= part.narrow(own)
			}
		case "anyOf", "oneOf":
			var some doc.Forms
			for _, alternative := range k.subschemas {
				some |= alternative.narrow(own)
			}
			forms &= some
		}
	}
	return forms
}

func (s *subschema) ownForms() doc.Forms {
	if s.source == doc.False {
		return 0
	}
	forms := doc.AnyForm
	for _, k := range s.keywords {
		switch k.name {
		case "type":
			forms &= union(oneOrMany(k.value), typeForms)
		case "enum":
			forms &= union(oneOrMany(k.value), equalForms)
		case "const":
			forms &= equalForms(k.value)
		}
	}
	return forms
}

func union(values []doc.Value, formsOf func(doc.Value) doc.Forms) (forms doc.Forms) {
	for _, v := range values {
		forms |= formsOf(v)
	}
	return forms
}

func typeForms(name doc.Value) doc.Forms {
	switch name.Plain() {
	case "boolean":
		return doc.FormBool
	case "integer":
		return doc.NumberForms &^ doc.FormFloat
	case "number":
		return doc.NumberForms
	case "string":
		return doc.FormText
	case "array", "object":
		return doc.FormNested
	default:
		return 0
	}
}

// equalForms returns the forms of the values that equal v.
func equalForms(v doc.Value) doc.Forms {
	if v.Kind() == doc.KindNumber {
		return doc.NumberForms
	}
	return v.Form()
}
