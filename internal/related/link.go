package related

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"asof/internal/fault"
	"asof/internal/jq"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Link gives a variable of a projection's program the states of related entities.
type Link struct {
	Variable string `json:"variable"` // without its $
	Source   string `json:"source"`   // a type or a projection
	timeline.Relation
}

// String returns the link as users write it.
func (l Link) String() string {
	flag := "--lookup"
	if l.Gathers {
		flag = "--gather"
	}
	return fmt.Sprintf("%s %s=%s:%s", flag, l.Variable, l.Source, nameOf(l.Path))
}

// Equal reports whether two links are the same.
func (l Link) Equal(other Link) bool {
	return l.Variable == other.Variable && l.Source == other.Source && l.Gathers == other.Gathers && slices.Equal(l.Path, other.Path)
}

// EncodeLinks returns the body of the definition that gives a version its links.
func EncodeLinks(links []Link) (string, error) {
	text, err := json.Marshal(links)
	return string(text), err
}

// DecodeLinks reads what [EncodeLinks] returns.
func DecodeLinks(body string) (links []Link, err error) {
	err = json.Unmarshal([]byte(body), &links)
	if err != nil || slices.ContainsFunc(links, func(l Link) bool { return isEmpty(l.Path) }) {
		return nil, fault.New(fault.Damaged, "the links of a projection are malformed")
	}
	return links, nil
}

// LinksOf returns the links of a version of a projection.
func LinksOf(view *store.View, version store.Definition) ([]Link, error) {
	all := view.AllDefinitions()
	if next := slices.Index(all, version) + 1; next > 0 && next < len(all) && all[next].Kind == store.KindLinks {
		return DecodeLinks(all[next].Body)
	}
	return nil, nil
}

// IDVariable holds the id of the entity that is being projected.
const IDVariable = "id"

// Compile returns a program that has $id and the variables of some links.
func Compile(source string, links []Link) (*jq.Program, error) {
	variables := []jq.Variable{{Name: "$" + IDVariable, Holds: jq.OwnID}}
	for _, l := range links {
		v := jq.Variable{Name: "$" + l.Variable, Holds: jq.OneState}
		if l.Gathers {
			v.Holds = jq.AllStates
		}
		variables = append(variables, v)
	}
	return jq.Compile(source, variables...)
}

// Projection is the version in force of a projection that the second stage keeps up.
type Projection struct {
	store.Stream
	Source string // of its program
	Links  []Link
}

func (p *Projection) quoted() string { return fault.Quote(p.Name) }

func (p *Projection) relations() []relation {
	relations := make([]relation, len(p.Links))
	for i, l := range p.Links {
		if l.Gathers {
			relations[i] = gather{l.Source, l.Path}
		} else {
			relations[i] = lookup{p.Type, l.Source, l.Path}
		}
	}
	return relations
}

// Projections returns the linked projections to run, each after its sources. One that
// the commit takes away has lost its type, so that its snapshots go.
func (s *Stage) Projections() ([]Projection, error) {
	var gone []Projection
	for _, name := range s.Before.Names(store.KindProjection) {
		if _, stays := s.Tx.Latest(store.KindProjection, name); !stays && s.Tx.IsLinked(name) {
			gone = append(gone, Projection{Stream: store.Stream{Name: name}, Source: "empty"})
		}
	}
	inForce, err := projectionsIn(s.Tx.View)
	return append(gone, inForce...), err
}

// WithSources keeps, of projections that each come after their sources, the named ones and all that those take from.
func WithSources(projections []Projection, names []string) []Projection {
	needed := slices.Clone(names)
	for _, p := range slices.Backward(projections) {
		if !slices.Contains(needed, p.Name) {
			continue
		}
		for _, l := range p.Links {
			needed = append(needed, l.Source)
		}
	}
	return slices.DeleteFunc(projections, func(p Projection) bool { return !slices.Contains(needed, p.Name) })
}

// projectionsIn returns the linked projections, each after its sources. A cycle is a conflict.
func projectionsIn(view *store.View) ([]Projection, error) {
	o := ordering{view: view}
	for _, name := range view.Names(store.KindProjection) {
		if err := o.add(name, nil); err != nil {
			return nil, err
		}
	}
	return o.sorted, nil
}

type ordering struct {
	view   *store.View
	sorted []Projection
}

// add adds a stream if it is a linked projection. Path is those that wait for it.
func (o *ordering) add(name string, path []string) error {
	if start := slices.Index(path, name); start >= 0 {
		var cycle []string
		for _, step := range slices.Concat(path[start:], []string{name}) {
			cycle = append(cycle, fault.Quote(step))
		}
		return fault.New(fault.Conflict, "a projection cannot depend on itself: %s", strings.Join(cycle, " takes from "))
	}
	version, isProjection := o.view.Latest(store.KindProjection, name)
	if !isProjection || !o.view.IsLinked(name) || slices.ContainsFunc(o.sorted, func(p Projection) bool { return p.Name == name }) {
		return nil
	}
	links, err := LinksOf(o.view, version)
	for i := 0; err == nil && i < len(links); i++ {
		err = o.add(links[i].Source, append(path, name))
	}
	o.sorted = append(o.sorted, Projection{store.Stream{Name: name, Type: version.Type}, version.Body, links})
	return err
}
