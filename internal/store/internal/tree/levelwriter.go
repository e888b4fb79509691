package tree

import (
	"encoding/binary"

	"asof/internal/timeline"
)

// Storage holds the leaves of one level.
type Storage interface {
	Reader
	Insert(Leaf) error
	Replace(first string, with Leaf) error
	Count() (int64, error)
	Clear() error
}

// leafSize puts four new leaves on a page. A leaf may grow to twice that.
const leafSize = 3950

// levelWriter adds records to a level, in order. It rewrites each leaf that they fall in once.
type levelWriter struct {
	storage Storage
	added   int // bytes

	isOpen   bool
	old      []run // of the leaf being rewritten, and not yet copied
	buffer   []run
	replaces string // where that leaf starts, until the first new one has taken its place
	ahead    []Leaf // those after it, of which there is at least one unless it is the last
	pace

	full     Leaf // held back, to take in a small remainder
	first    string
	body     []byte
	key      []byte // of the last record in body
	position []byte
	ref      []byte
}

// Add adds a record that comes after all those added so far.
func (w *levelWriter) Add(key string, ref *timeline.Ref) error {
	if !w.isOpen || len(w.ahead) > 0 {
		w.position = AppendPosition(w.position[:0], key, ref)
		if !w.isOpen || string(w.position) >= w.ahead[0].First {
			if err := w.openLeaf(); err != nil {
				return err
			}
		}
	}
	if err := w.copyBefore(key, ref); err != nil {
		return err
	}
	w.ref = AppendRef(w.ref[:0], ref)
	w.added += len(w.ref)
	return w.append(key, string(w.ref))
}

// copyBefore copies the old records that come before a new one.
func (w *levelWriter) copyBefore(key string, ref *timeline.Ref) (err error) {
	for ; err == nil && len(w.old) > 0 && w.old[0].key < key; w.old = w.old[1:] {
		err = w.copy(w.old[0])
	}
	for ; err == nil && len(w.old) > 0 && w.old[0].key == key; w.old = w.old[1:] {
		for r := &w.old[0]; err == nil && r.refs != ""; err = w.append(key, r.take()) {
			var old timeline.Ref
			if err := ParseRef(&old, r.first()); err != nil || timeline.CompareRefs(old, *ref) > 0 {
				return err
			}
		}
	}
	return err
}

// Flush stores what is pending. The writer can then start again at any key.
func (w *levelWriter) Flush() error {
	w.ahead = nil
	return w.closeLeaf()
}

func (w *levelWriter) closeLeaf() error {
	for _, r := range w.old {
		if err := w.copy(r); err != nil {
			return err
		}
	}
	leaf := Leaf{w.first, w.full.Body + string(w.body)}
	if w.full.Body != "" {
		leaf.First = w.full.First
	}
	w.isOpen, w.old, w.full, w.body = false, nil, Leaf{}, w.body[:0]
	if leaf.Body == "" {
		return nil
	}
	return w.store(leaf)
}

func (w *levelWriter) store(leaf Leaf) error {
	first := w.replaces
	w.replaces = ""
	if first == "" {
		return w.storage.Insert(leaf)
	}
	return w.storage.Replace(first, leaf)
}

// openLeaf starts to rewrite the leaf that the current position falls in.
func (w *levelWriter) openLeaf() (err error) {
	if err := w.closeLeaf(); err != nil {
		return err
	}
	for len(w.ahead) > 1 && w.ahead[1].First <= string(w.position) {
		w.ahead = w.ahead[1:]
	}
	if len(w.ahead) < 2 {
		w.ahead, err = w.storage.From(string(w.position), w.nextLimit(1)+1)
	}
	w.isOpen = true
	if err != nil || len(w.ahead) == 0 {
		return err
	}
	w.buffer, err = split(w.buffer, w.ahead[0].Body)
	w.old, w.replaces, w.ahead = w.buffer, w.ahead[0].First, w.ahead[1:]
	w.opened++
	return err
}

func (w *levelWriter) copy(r run) (err error) {
	for err == nil && r.refs != "" {
		err = w.append(r.key, r.take())
		if r.refs != "" && len(w.body)+len(r.refs) < leafSize { // so the rest needs no look
			w.body, r.refs = append(append(w.body, 0), r.refs...), ""
		}
	}
	return err
}

// append writes a record.
func (w *levelWriter) append(key, ref string) error {
	if len(w.body) >= leafSize {
		if w.full.Body != "" {
			if err := w.store(w.full); err != nil {
				return err
			}
		}
		w.full, w.body = Leaf{w.first, string(w.body)}, w.body[:0]
	}
	if len(w.body) == 0 {
		var first timeline.Ref
		if err := ParseRef(&first, ref); err != nil {
			return err
		}
		w.first, w.key = string(AppendPosition(nil, key, &first)), w.key[:0]
	}
	if key == string(w.key) {
		w.body = append(w.body, 0)
	} else {
		w.body, w.key = append(binary.AppendUvarint(w.body, uint64(len(key))), key...), append(w.key[:0], key...)
	}
	w.body = append(append(w.body, byte(len(ref))), ref...)
	return nil
}
