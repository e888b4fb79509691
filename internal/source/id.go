package source

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/timeline"
)

// MatchID returns the id of the entity that a file means. That is the id as
// written if the type has it, and otherwise the same without spaces around it
// and in the type's Unicode form. It refuses 7.0 where the type has only 7.
func (k *Known) MatchID(written string) (string, error) {
	key := key{written}
	if key.isPlain() {
		return written, nil
	}
	key, _, err := k.match(key)
	if err == nil {
		err = k.checkNoFraction(key)
	}
	return key.id(), err
}

// key is the parts of an id.
type key []string

var idEscaper = strings.NewReplacer("%", "%25", "/", "%2F")

// id joins the parts. It is empty if they are all blank.
func (k key) id() string {
	switch {
	case !slices.ContainsFunc(k, isFilled):
		return ""
	case len(k) == 1:
		return k[0]
	}
	var id strings.Builder
	for i, part := range k {
		if i > 0 {
			id.WriteByte('/')
		}
		id.WriteString(idEscaper.Replace(part))
	}
	return id.String()
}

// isPlain reports whether the key has no other spelling.
func (k key) isPlain() bool {
	for _, part := range k {
		for i := range len(part) {
			if part[i] >= utf8.RuneSelf {
				return false
			}
		}
		if strings.TrimSpace(part) != part || withoutFraction(part) != part {
			return false
		}
	}
	return true
}

// respelled trims each part and respells it. It copies the key only if that changes it.
func (k key) respelled(respell func(string) string) key {
	for i, part := range k {
		if other := respell(strings.TrimSpace(part)); other != part {
			k = slices.Clone(k)
			k[i] = other
		}
	}
	return k
}

// withoutFraction takes off the .0 that a data frame adds to whole numbers.
func withoutFraction(part string) string {
	whole, isFraction := strings.CutSuffix(strings.TrimRight(part, "0"), ".")
	if isFraction && len(whole)+1 < len(part) && doc.IsNumber(part) {
		return whole
	}
	return part
}

func (k *Known) has(key key) (bool, error) {
	if k.HasID == nil {
		return false, nil
	}
	return k.HasID(key.id())
}

// match returns the spelling of a key that the type has, or else the usual one.
func (k *Known) match(written key) (_ key, exists bool, err error) {
	if exists, err = k.has(written); exists || err != nil {
		return written, exists, err
	}
	usual := written.respelled(norm.NFC.String)
	if k.HasID == nil {
		return usual, false, nil
	}
	for _, spelling := range [...]key{usual, written.respelled(norm.NFD.String)} {
		if slices.Equal(spelling, written) {
			continue
		}
		if exists, err = k.has(spelling); exists || err != nil {
			return spelling, exists, err
		}
	}
	return usual, false, nil
}

// checkNoFraction refuses 7.0 where the type has 7 and no 7.0.
func (k *Known) checkNoFraction(written key) error {
	whole := written.respelled(withoutFraction)
	if slices.Equal(whole, written) {
		return nil
	}
	if exists, err := k.has(written); exists || err != nil {
		return err
	}
	if exists, err := k.has(whole); !exists || err != nil {
		return err
	}
	return invalid("the type has the id %s, and %s would be another", fault.Quote(whole.id()), fault.Quote(written.id())).
		Hint("if they are the same entity, save the ids as whole numbers: a data frame adds .0 in a column with empty cells")
}

// readKey returns the key of a record as it is written. It is good until the next call.
func (r *record) readKey(columns []int) (key, error) {
	r.key = r.key[:0]
	for _, column := range columns {
		if kind := doc.Value(r.cells[column]).Kind(); r.header.typed && (kind == doc.KindBool || kind >= doc.KindArray) {
			return nil, r.inColumn(column, invalid("an id is text or a number, not %s", fault.Quote(r.cells[column])))
		}
		r.key = append(r.key, r.header.unguard(r.text(column)))
	}
	return r.key, nil
}

// readID returns the id of the entity that a record means.
func (c *columns) readID(r *record) (string, error) {
	if c.entity != "" {
		return c.entity, nil
	}
	key, err := r.readKey(c.id)
	if err == nil && !key.isPlain() {
		key, err = c.matchKey(r, key)
	}
	if err != nil {
		return "", err
	}
	id := key.id()
	if err = timeline.CheckID(id); id == "" {
		err = r.emptyCell(c.id[0], invalid("%w", err))
	}
	return id, r.inColumn(c.id[0], err)
}

func (c *columns) matchKey(r *record, written key) (key, error) {
	matched, exists, err := r.known.match(written)
	switch {
	case err != nil:
		return nil, err
	case !exists && c.isOwn:
		return written, nil // a copy of a register keeps apart what that does
	case !exists && !c.hasTextID:
		err = r.known.checkNoFraction(matched)
	}
	if err != nil && fault.KindOf(err) == fault.Invalid {
		return nil, r.inColumn(c.id[0], invalid("%w", err).Hint("if they are different entities, give %s", columnFlag("text", r.header.nameOf(c.id[0]))))
	}
	return matched, err
}
