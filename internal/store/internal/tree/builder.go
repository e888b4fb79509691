package tree

import (
	"encoding/binary"

	"asof/internal/bulk"
	"asof/internal/timeline"
)

// builder gathers records in order, to be cut into leaves.
type builder struct {
	text   []byte
	bounds []int  // of the runs, but for the end of the last
	key    string // of that one, in the text
}

func (b *builder) reset() { *b = builder{text: b.text[:0], bounds: b.bounds[:0]} }

// size returns about that of the body of a leaf with all the records.
func (b *builder) size() int { return sizeOfBody(len(b.text), len(b.bounds)) }

// sizeOfBody allows a second byte for the length of each run that may need it.
func sizeOfBody(text, runs int) int { return text + runs + text/128 }

// runs holds until the builder changes.
func (b *builder) runs() runs {
	bounds := append(b.bounds, len(b.text)) //nolint:gocritic // the end is not kept
	b.bounds = bounds[:len(b.bounds)]
	return runs{bulk.View(b.text), bounds}
}

// addRun adds refs, which join the last run if that has their key.
func (b *builder) addRun(r run) {
	switch {
	case r.refs == "":
		return
	case r.key == b.key:
		b.text = append(b.text, 0)
	default:
		b.bounds = append(b.bounds, len(b.text))
		b.text = append(binary.AppendUvarint(b.text, uint64(len(r.key))), r.key...)
		b.key = bulk.View(b.text[len(b.text)-len(r.key):])
	}
	b.text = append(b.text, r.refs...)
}

// addRuns need not look into any but the first and the last.
func (b *builder) addRuns(r runs) {
	last := r.len() - 1
	if last > 0 {
		b.addRun(r.at(0))
		for _, start := range r.bounds[1:last] {
			b.bounds = append(b.bounds, len(b.text)+start-r.bounds[1])
		}
		b.text = append(b.text, r.text[r.bounds[1]:r.bounds[last]]...)
	}
	if last >= 0 {
		b.addRun(r.at(last))
	}
}

// cut keeps the first record, and as many more as fit a size. It adds the others to rest.
func (b *builder) cut(size int, rest *builder) {
	all := b.runs()
	whole := bulk.CountWhile(all.len(), func(i int) bool { return sizeOfBody(all.bounds[i+1], i+1) <= size })
	if whole == all.len() {
		return
	}
	border, end := all.at(whole), all.bounds[whole]
	for after := border; after.refs != ""; border = after {
		after.take()
		next := all.bounds[whole+1] - len(after.refs) - min(len(after.refs), 1)
		if end > 0 && sizeOfBody(next, whole+1) > size {
			break
		}
		end = next
	}
	rest.addRun(border)
	rest.addRuns(all.slice(whole+1, all.len()))
	if end > all.bounds[whole] {
		whole++
	}
	b.text, b.bounds = b.text[:end], b.bounds[:whole]
}

// first returns the position of the first record, or End.
func (b *builder) first() (string, error) {
	if len(b.text) == 0 {
		return End, nil
	}
	var ref timeline.Ref
	r := b.runs().at(0)
	err := ParseRef(&ref, r.take())
	return bulk.View(AppendPosition(nil, r.key, &ref)), err
}

// appendBody appends that of a leaf with all the records.
func (b *builder) appendBody(body []byte) []byte {
	all := b.runs()
	body = binary.AppendUvarint(append(body, 0), uint64(all.len()))
	for i := range all.len() {
		body = binary.AppendUvarint(body, uint64(all.bounds[i+1]-all.bounds[i]))
	}
	return append(body, b.text...)
}
