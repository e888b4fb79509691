package related

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"asof/internal/fault"
	"asof/internal/store"
)

// Rule is what a constraint demands of the entities of a type, as a register stores it.
type Rule struct {
	// Target is the type whose id the one field holds. Without it, the fields are unique.
	Target string     `json:"ref,omitzero"`
	Paths  [][]string `json:"paths"`
}

// Constraint is a rule that a commit gave a type.
type Constraint struct {
	Rule
	Type   string
	Commit int64
}

// Encode returns the body of the definition that adds or drops the rule.
func (r Rule) Encode() (string, error) {
	text, err := json.Marshal(r)
	return string(text), err
}

// DecodeRule reads what [Rule.Encode] returns.
func DecodeRule(body string) (r Rule, err error) {
	err = json.Unmarshal([]byte(body), &r)
	if err != nil || len(r.Paths) == 0 || len(r.Paths) > MaxUniqueFields || slices.ContainsFunc(r.Paths, isEmpty) {
		return r, fault.New(fault.Damaged, "the definition of a constraint is malformed")
	}
	return r, nil
}

func isEmpty(path []string) bool { return len(path) == 0 }

// MaxUniqueFields bounds the spellings that one list of values has in an index, which double with each number.
const MaxUniqueFields = 8

// Kind returns "ref" or "unique".
func (r Rule) Kind() string {
	if r.Target != "" {
		return "ref"
	}
	return "unique"
}

// Fields returns the names of the rule's fields.
func (r Rule) Fields() []string {
	names := make([]string, len(r.Paths))
	for i, path := range r.Paths {
		names[i] = nameOf(path)
	}
	return names
}

// String returns the rule much as users write it.
func (r Rule) String() string {
	text := "--" + r.Kind() + " " + strings.Join(r.Fields(), ",")
	if r.Target != "" {
		text += "=" + r.Target
	}
	return text
}

// Equal reports whether two rules demand the same, whatever the order of their fields.
func (r Rule) Equal(other Rule) bool {
	sorted := func(paths [][]string) [][]string { return slices.SortedFunc(slices.Values(paths), slices.Compare) }
	return r.Target == other.Target && slices.EqualFunc(sorted(r.Paths), sorted(other.Paths), slices.Equal)
}

func (c Constraint) String() string { return c.Rule.String() + " of " + fault.Quote(c.Type) }

// IsSame reports whether two constraints demand the same of one type.
func (c Constraint) IsSame(other Constraint) bool { return c.Type == other.Type && c.Equal(other.Rule) }

func (c Constraint) relation() relation {
	if c.Target != "" {
		return reference{lookup{c.Type, c.Target, c.Paths[0]}}
	}
	return sameValues{c.Type, c.Paths}
}

// Constraints returns those in force, oldest first.
func Constraints(view *store.View) ([]Constraint, error) {
	var constraints []Constraint
	for _, d := range view.AllDefinitions() {
		if d.Kind != store.KindConstraint && d.Kind != store.KindDropConstraint || view.RevertedBy(d.Commit) != 0 {
			continue
		}
		rule, err := DecodeRule(d.Body)
		if err != nil {
			return nil, err
		}
		c := Constraint{rule, d.Type, d.Commit}
		constraints = slices.DeleteFunc(constraints, c.IsSame)
		if d.Kind == store.KindConstraint {
			constraints = append(constraints, c)
		}
	}
	return constraints, nil
}
