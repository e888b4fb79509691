package write

import (
	"regexp"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/jq"
	"asof/internal/related"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Link is a --lookup or a --gather, as it was typed: VAR=SOURCE:FIELD.
type Link struct {
	Text    string
	Gathers bool
}

// needsLinking reports whether a version of a projection is one for the second stage of a commit.
func (w *Writer) needsLinking(name, source string, links []Link) bool {
	if len(links) > 0 || w.Tx.IsLinked(name) {
		return true
	}
	_, plainErr := jq.Compile(source)
	_, withIDErr := related.Compile(source, nil)
	return plainErr != nil && withIDErr == nil
}

// setLinked defines such a version. The second stage computes it, and completes the result.
func (w *Writer) setLinked(stream store.Stream, source string, typed []Link, result *Rebuilt) error {
	links := []related.Link{}
	for _, t := range typed {
		link, err := w.resolveLink(stream, t)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(links, func(l related.Link) bool { return l.Variable == link.Variable }) {
			return fault.New(fault.Invalid, "two links have the variable $%s", link.Variable)
		}
		links = append(links, link)
	}
	slices.SortFunc(links, func(a, b related.Link) int { return strings.Compare(a.Variable, b.Variable) })
	if _, err := related.Compile(source, links); err != nil {
		return err
	}
	version, exists := w.Tx.Latest(store.KindProjection, stream.Name)
	current, err := related.LinksOf(w.Tx.View, version)
	if err != nil || exists && version.Body == source && slices.EqualFunc(current, links, related.Link.Equal) {
		return err
	}
	body, err := related.EncodeLinks(links)
	w.Tx.Define(store.KindProjection, stream, source)
	w.Tx.Define(store.KindLinks, stream, body)
	w.NoteWrite(store.Stream{Name: stream.Type, Type: stream.Type}, 0, 0)
	result.Version++
	w.rebuilding[stream.Name] = result
	return err
}

func (w *Writer) resolveLink(stream store.Stream, typed Link) (link related.Link, err error) {
	variable, rest, _ := strings.Cut(typed.Text, "=")
	variable = strings.TrimPrefix(variable, "$")
	source, name := w.cutSource(rest)
	switch {
	case source == "" || name == "":
		return link, fault.New(fault.Invalid, "%s is not of the form VAR=SOURCE:FIELD", fault.Quote(typed.Text)).
			Hint("as in --lookup who=person:owner, or --gather houses=house:owner")
	case !regexp.MustCompile(`^[A-Za-z]\w*$`).MatchString(variable):
		return link, fault.New(fault.Invalid, "%s cannot name a variable: use a letter, and then letters, digits or _", fault.Quote(variable))
	case variable == related.IDVariable || variable == "ENV":
		return link, fault.New(fault.Invalid, "$%s already has a meaning in a program", variable).Hint("give the variable another name")
	case source == stream.Name:
		return link, fault.New(fault.Conflict, "a projection cannot depend on itself: %s", fault.Quote(source))
	}
	if err := w.checkIsStream(source); err != nil {
		return link, err
	}
	holder := stream.Type
	if typed.Gathers {
		holder = source
	}
	path, err := w.pathToID(holder, name)
	return related.Link{Variable: variable, Source: source, Relation: timeline.Relation{Gathers: typed.Gathers, Path: path}}, err
}

// cutSource splits SOURCE:FIELD, either of which may have colons, after the longest name of a stream.
func (w *Writer) cutSource(text string) (source, name string) {
	source, name, _ = strings.Cut(text, ":")
	for _, s := range w.Tx.Streams() {
		if rest, ok := strings.CutPrefix(text, s.Name+":"); ok && len(s.Name) > len(source) {
			source, name = s.Name, rest
		}
	}
	return source, name
}

func (w *Writer) checkIsStream(name string) error {
	names := slices.Concat(w.Tx.Names(store.KindType), w.Tx.Names(store.KindProjection))
	if slices.Contains(names, name) {
		return nil
	}
	return fault.New(fault.NotFound, "there is no type or projection %s", fault.Quote(name)).Suggest(name, names)
}

// pathIn returns the path of a field. Before a stream has any fields, a name is taken as it is typed.
func (w *Writer) pathIn(stream, name string) (path []string, fields []field.Field, err error) {
	if fields, err = w.Tx.Fields(stream); err != nil {
		return nil, nil, err
	}
	switch {
	case name == "" || doc.IsReserved(name):
		return nil, nil, fault.New(fault.Invalid, "%s is not a field of the data", fault.Quote(name))
	case len(fields) == 0 && strings.Contains(name, "."):
		return nil, nil, fault.New(fault.Invalid, "%s has no fields yet, so %s could be one field or a path", fault.Quote(stream), fault.Quote(name)).
			Hint("first write an entity that has it")
	case len(fields) == 0:
		return []string{name}, nil, nil
	}
	if path, err = field.Path(name, fields, nil); err != nil {
		return nil, nil, fault.New(fault.Invalid, "in %s, %w", fault.Quote(stream), err)
	}
	return path, fields, nil
}

// pathToID is like pathIn, for a field that is to hold ids.
func (w *Writer) pathToID(stream, name string) ([]string, error) {
	if name == field.ID {
		return []string{name}, nil
	}
	path, fields, err := w.pathIn(stream, name)
	if len(path) == 1 && slices.Contains(fields, field.Field{Name: path[0], Forms: doc.FormNested}) {
		return nil, fault.New(fault.Invalid, "the field %s of %s holds lists or objects, and no id", fault.Quote(path[0]), fault.Quote(stream)).
			Hint("name a path into it, as in %s.NAME, or give each pair an entity in a type of its own", path[0])
	}
	return path, err
}
