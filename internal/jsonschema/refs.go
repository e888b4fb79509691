package jsonschema

import (
	"net/url"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
)

// identify notes the URIs by which references may name s.
func (r *reader) identify(s *subschema) error {
	for _, name := range []string{"$id", "$anchor", "$dynamicAnchor"} {
		value := s.source.Get(name)
		if value == doc.Missing {
			continue
		}
		reference := value.Plain()
		if name != "$id" {
			reference = "#" + reference
		}
		uri, err := s.resolve(reference)
		if err != nil || value.Kind() != doc.KindText {
			return badSchema(s.pointer+"/"+name, "%s cannot name a schema", fault.Excerpt(string(value)))
		}
		if other := r.byURI[uri.String()]; other != nil && other != s {
			return badSchema(s.pointer+"/"+name, "%s already names the schema at %s", fault.Excerpt(string(value)), fault.Excerpt("#"+other.pointer))
		}
		r.byURI[uri.String()] = s
		if uri.Fragment == "" {
			s.base = uri
		}
		if name == "$dynamicAnchor" {
			r.dynamicAnchors[uri.Fragment]++
		}
	}
	return nil
}

func (s *subschema) resolve(reference string) (*url.URL, error) {
	uri, err := url.Parse(reference)
	if err != nil {
		return nil, err
	}
	resolved := s.base.ResolveReference(uri)
	resolved.RawFragment = ""
	return resolved, nil
}

// followRefs gives each reference its target.
func (r *reader) followRefs() error {
	for done := 0; done != len(r.all); done++ { // a target may add to the list
		s := r.all[done]
		for _, k := range s.keywords {
			if k.operand != aReference {
				continue
			}
			target, err := r.follow(s, k)
			if err != nil {
				return err
			}
			k.subschemas = []*subschema{target}
			r.hasRefs = true
		}
	}
	return nil
}

func (r *reader) follow(from *subschema, ref *keyword) (*subschema, error) {
	refuse := func(reason string) error {
		return badSchema(from.pointer+"/"+ref.name, "%s %s", fault.Quote(ref.value.Plain()), reason)
	}
	uri, err := from.resolve(ref.value.Plain())
	if err != nil {
		return nil, refuse("is not a URI")
	}
	if target := r.byURI[uri.String()]; target != nil {
		if ref.name == "$dynamicRef" && r.dynamicAnchors[uri.Fragment] > 1 && target.source.Get("$dynamicAnchor").Plain() == uri.Fragment {
			return nil, refuse("has more than one $dynamicAnchor, which is not supported")
		}
		return target, nil
	}
	fragment := uri.Fragment
	uri.Fragment = ""
	target := r.byURI[uri.String()]
	if target == nil {
		return nil, refuse("is outside the schema, and is never fetched; copy it into $defs")
	}
	pointer, isPointer := strings.CutPrefix(fragment, "/")
	if !isPointer {
		return nil, refuse("names no anchor")
	}
	if known := r.byPointer[target.pointer+fragment]; known != nil {
		return known, nil
	}
	// A schema under a name that is no keyword, as in #/shared/address, has not been read yet.
	unescape := strings.NewReplacer("~0", "~", "~1", "/")
	for step := range strings.SplitSeq(pointer, "/") {
		children, name := target.children(), unescape.Replace(step)
		i := slices.IndexFunc(children, func(child *subschema) bool { return child.name == name })
		if i < 0 {
			return nil, refuse("points at nothing")
		}
		target = children[i]
	}
	if known := r.byPointer[target.pointer]; known != nil {
		return known, nil
	}
	return target, r.read(target)
}

// Limits on the subschemas that apply to one value, references expanded.
const (
	deepestInPlace = doc.MaxDepth
	mostInPlace    = 100_000
)

// expansion measures the subschemas that apply to the same value as one does.
type expansion struct{ depth, count int }

// refuseEndlessRefs refuses a cycle or a vast chain of references that all apply
// to one value. The library would follow them until the stack overflows.
//
//	{"not": {"$ref": "#"}}    refused
//	{"items": {"$ref": "#"}}  fine: each round goes one level into the value
func refuseEndlessRefs(all []*subschema) error {
	const unfinished = -1
	expansions := make([]expansion, len(all))
	var expand func(s *subschema, depth int) error
	expand = func(s *subschema, depth int) error {
		e := &expansions[s.index]
		if e.count == unfinished {
			return badSchema(s.pointer, "$ref leads back here without end")
		}
		if e.count == 0 && depth <= deepestInPlace {
			e.count = unfinished
			total := expansion{1, 1}
			for _, part := range s.inPlace() {
				if err := expand(part, depth+1); err != nil {
					return err
				}
				inner := expansions[part.index]
				total = expansion{max(total.depth, 1+inner.depth), min(total.count+inner.count, mostInPlace+1)}
			}
			*e = total
		}
		if depth+e.depth > deepestInPlace || e.count > mostInPlace {
			return badSchema(s.pointer, "references expand past the limit of %d levels or %d schemas for one value", deepestInPlace, mostInPlace)
		}
		return nil
	}
	for _, s := range all {
		if err := expand(s, 0); err != nil {
			return err
		}
	}
	return nil
}
