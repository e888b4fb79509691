package source

import (
	"hash/maphash"
	"slices"
	"sync"

	"asof/internal/doc"
	"asof/internal/field"
)

// Known is what a register knows of a type that helps to read values for it. The
// zero Known is a type without entities. Calls of HasID and HasText never overlap.
type Known struct {
	Fields []field.Field
	// Decimal is the mark that earlier loads settled: ".", "," or "".
	Decimal string
	// Accepts, if set, returns the forms that the schema allows in a field, or 0 for any.
	Accepts func(field string) doc.Forms
	// HasID, if set, reports whether the type has an entity. It is asked only about
	// ids that can be spelled in several ways, and about a row that looks like a footer.
	HasID func(id string) (bool, error)
	// HasText, if set, reports whether a field has held text that matches. It is
	// asked at most once for a field, when that holds text and gets numbers.
	HasText func(field string, matches func(text string) bool) (bool, error)

	forms map[string]doc.Forms // of Fields, from prepare
}

// LookUpIn returns a [Known.HasID] that walks a type's ids once, when it is first
// asked. A file's ids come in any order, and a lookup for each would cost far more.
// It keeps a hash of 8 bytes for each.
func LookUpIn(eachID func(visit func(id string)) error) func(id string) (bool, error) {
	seed := maphash.MakeSeed()
	load := sync.OnceValues(func() (hashes []uint64, err error) {
		err = eachID(func(id string) { hashes = append(hashes, maphash.String(seed, id)) })
		slices.Sort(hashes)
		return hashes, err
	})
	return func(id string) (bool, error) {
		hashes, err := load()
		_, has := slices.BinarySearch(hashes, maphash.String(seed, id))
		return has, err
	}
}

// Remembering returns a Known that asks about the text in each field only once, however many reads use it.
func (k Known) Remembering() Known { return *k.prepare() }

// prepare returns a Known for one read, which all its workers may use at once.
func (k Known) prepare() *Known {
	var mutex sync.Mutex
	ready, answers := k, map[string]bool{}
	ready.forms = map[string]doc.Forms{}
	for _, f := range k.Fields {
		ready.forms[f.Name] = f.Forms
	}
	if k.HasID != nil {
		ready.HasID = func(id string) (bool, error) {
			mutex.Lock()
			defer mutex.Unlock()
			return k.HasID(id)
		}
	}
	if k.HasText != nil {
		ready.HasText = func(field string, matches func(string) bool) (has bool, err error) {
			mutex.Lock()
			defer mutex.Unlock()
			has, isAsked := answers[field]
			if !isAsked {
				has, err = k.HasText(field, matches)
				answers[field] = has
			}
			return has, err
		}
	}
	return &ready
}

// column returns a data column for a field, with what is known of it.
func (k *Known) column(name string) dataColumn {
	c := dataColumn{name: name, holds: k.forms[name]}
	if k.Accepts != nil {
		c.accepts = k.Accepts(name)
	}
	return c
}
