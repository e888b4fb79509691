package store

import (
	"slices"

	"asof/internal/fault"
	"asof/internal/field"
)

// DefaultType is the type of entities for which none is named.
const DefaultType = "default"

// Stream is a type, or a projection of one.
type Stream struct {
	Name string
	Type string // Name itself, or the type that is projected
}

// IsProjection reports whether the stream is computed from another.
func (s Stream) IsProjection() bool { return s.Name != s.Type }

// Definitions returns the standing definitions of a kind, in order. They are
// those of one stream, unless its name is "".
func (v *View) Definitions(kind Kind, stream string) []Definition {
	var found []Definition
	for _, d := range v.definitions {
		isDrop := d.Kind == KindDropType && kind == KindType && !v.isUnmasked
		switch {
		case d.Kind != kind && !isDrop || stream != "" && d.Stream != stream || v.RevertedBy(d.Commit) != 0:
		case isDrop:
			found = slices.DeleteFunc(found, func(earlier Definition) bool { return earlier.Stream == d.Stream })
		default:
			found = append(found, d)
		}
	}
	return found
}

// AllDefinitions returns every definition in the view, in order, reverted ones too.
func (v *View) AllDefinitions() []Definition { return v.definitions }

// Latest returns the standing definition of a kind that is in force for a stream.
func (v *View) Latest(kind Kind, stream string) (Definition, bool) {
	versions := v.Definitions(kind, stream)
	if len(versions) == 0 {
		return Definition{}, false
	}
	return versions[len(versions)-1], true
}

// Streams returns the types and then the projections, each oldest first.
func (v *View) Streams() []Stream {
	var streams []Stream
	seen := map[Stream]bool{}
	for _, d := range append(v.Definitions(KindType, ""), v.Definitions(KindProjection, "")...) {
		if s := (Stream{d.Stream, d.Type}); !seen[s] {
			streams, seen[s] = append(streams, s), true
		}
	}
	return streams
}

// Names returns the names of the types or of the projections.
func (v *View) Names(kind Kind) []string {
	var names []string
	for _, s := range v.Streams() {
		if s.IsProjection() == (kind == KindProjection) {
			names = append(names, s.Name)
		}
	}
	return names
}

// TypeOr returns the type that was named, or else the one that goes without saying.
func (v *View) TypeOr(named string) (string, error) { return ChooseType(named, v.Names(KindType)) }

// ChooseType returns the type that was named, or else the one among some that goes without saying.
func ChooseType(named string, types []string) (string, error) {
	switch {
	case named != "":
		return named, nil
	case len(types) == 0 || slices.Contains(types, DefaultType):
		return DefaultType, nil
	case len(types) == 1:
		return types[0], nil
	}
	return "", fault.New(fault.Invalid, "the register has several types: %s", fault.List(types)).Hint("choose one with --type")
}

// Stream returns the stream to read for a type and a projection, either of which may be "".
func (v *View) Stream(typeName, projection string) (Stream, error) {
	if projection != "" {
		d, ok := v.Latest(KindProjection, projection)
		if !ok {
			return Stream{}, v.noSuch(KindProjection, projection)
		}
		if typeName != "" && typeName != d.Type {
			return Stream{}, fault.New(fault.Invalid, "%s is a projection of the type %s, not of %s",
				fault.Quote(projection), fault.Quote(d.Type), fault.Quote(typeName))
		}
		return Stream{d.Stream, d.Type}, nil
	}
	name, err := v.TypeOr(typeName)
	if types := v.Names(KindType); err == nil && !slices.Contains(types, name) && (len(types) > 0 || name != DefaultType) {
		err = v.noSuch(KindType, name)
	}
	return Stream{name, name}, err
}

// CheckName fails unless a name is "", or that of a type or a projection.
func (v *View) CheckName(name string) error {
	if _, isProjection := v.Latest(KindProjection, name); name == "" || isProjection {
		return nil
	}
	_, err := v.Stream(name, "")
	return err
}

func (v *View) noSuch(kind Kind, name string) error {
	err := fault.New(fault.NotFound, "there is no %s %s at this projected time", kind, fault.Quote(name))
	if _, ok := v.Latest(KindProjection, name); ok {
		return err.Hint("it is a projection: use --projection")
	}
	return err.Suggest(name, v.Names(kind)).Hint("the %ss are: %s", kind, fault.List(v.Names(kind)))
}

// Fields returns the fields of a stream in the order in which it first saw them.
// Those of a projection are the ones that its current version has given.
func (v *View) Fields(stream string) ([]field.Field, error) {
	version, _ := v.Latest(KindProjection, stream)
	return v.FieldsSince(stream, version.Commit)
}

// FieldsSince returns the fields that a stream has had from a commit on.
func (v *View) FieldsSince(stream string, commit int64) ([]field.Field, error) {
	changes, err := v.FieldChanges(stream, commit)
	return v.foldFields(changes, commit), err
}

// foldFields returns the fields that a stream's standing changes give, from a commit on.
func (v *View) foldFields(changes []FieldChange, commit int64) []field.Field {
	var fields []field.Field
	for _, c := range changes {
		switch {
		case c.Commit < commit || v.RevertedBy(c.Commit) != 0:
		case c.Forms != ForgetFields:
			fields = append(fields, c.Field)
		case !v.isUnmasked:
			fields = nil
		}
	}
	return field.Unite(fields)
}

// FieldChanges returns the standing changes to the fields of a stream, from a commit on.
func (v *View) FieldChanges(stream string, since int64) ([]FieldChange, error) {
	changes, err := queryAll(v.session, (*FieldChange).columns,
		"SELECT * FROM fields WHERE commit_no BETWEEN ? AND ? AND stream = ?", since, v.Head.No, stream)
	return slices.DeleteFunc(changes, func(c FieldChange) bool { return v.RevertedBy(c.Commit) != 0 }), err
}
