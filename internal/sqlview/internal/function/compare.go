package function

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"regexp"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// equal is true for 3 and '03', and false for '3' and '03': two texts are equal only if they are the same.
func equal(a, b Value) (Value, error) {
	if isNumber(a) != isNumber(b) {
		a, b = KeyOf(a), KeyOf(b)
	}
	if blob, isBlob := a.([]byte); isBlob {
		other, isBlob := b.([]byte)
		return isBlob && bytes.Equal(blob, other), nil
	}
	return whole(a) == whole(b), nil
}

func (l *Library) compare(a, b Value) (Value, error) {
	switch {
	case NumberOf(a) != nil && NumberOf(b) != nil:
		return int64(compareNumbers(a, b)), nil
	case !isNumber(a) && !isNumber(b):
		return l.compareText(a, b)
	case !l.isDate(a) && !l.isDate(b):
		return nil, nil
	}
	first, firstErr := TimeOf(l.zone, a)
	second, secondErr := TimeOf(l.zone, b)
	return int64(cmp.Compare(first, second)), cmp.Or(firstErr, secondErr)
}

// compareNumbers goes by the digits where floats cannot tell two numbers apart.
func compareNumbers(a, b Value) int {
	x, _ := toFloat(a)
	y, _ := toFloat(b)
	if x != y {
		return cmp.Compare(x, y)
	}
	return bytes.Compare(appendSortKey(nil, a), appendSortKey(nil, b))
}

func (l *Library) isDate(v Value) bool {
	text, _ := v.(string)
	_, isDate := l.zone.ParseDate(text)
	return isDate
}

// compareText compares dates in the data as times, as their spelling would put 23:30-05:00 before 00:30Z of the next day.
func (l *Library) compareText(a, b Value) (Value, error) {
	x, y := Spell(a), Spell(b)
	if first, ok := l.zone.ParseDate(x); ok {
		if second, ok := l.zone.ParseDate(y); ok {
			order, err := first.Compare(second)
			return int64(order), err
		}
	}
	for _, text := range []string{x, y} {
		if instant.IsForeignDate(text) {
			return nil, fault.New(fault.Invalid, "%s cannot be compared as a time, as it is not written like 2024-03-01", fault.Quote(text)).
				Hint("to compare it as text, add COLLATE BINARY")
		}
	}
	return int64(strings.Compare(x, y)), nil
}

// appendSortKey appends bytes that sort numbers, and text that spells one, by their exact value and before other text.
func appendSortKey(dst []byte, v Value) []byte {
	if NumberOf(v) == nil {
		return appendTextKey(dst, v)
	}
	return doc.Direction{}.AppendKey(dst, doc.SpelledNumber(Spell(v)))
}

func appendTextKey(dst []byte, v Value) []byte {
	return doc.Direction{}.AppendKey(dst, doc.Text(strings.ToValidUTF8(Spell(v), "\uFFFD")))
}

func (l *Library) sortable(v Value) Value {
	if text, isText := v.(string); isText {
		return l.zone.Sortable(text)
	}
	return v
}

func (l *Library) collateTexts(a, b string) int {
	return strings.Compare(l.zone.Sortable(a), l.zone.Sortable(b))
}

// A ranked value is a sort key, the value, the length of the key and a tag. SQLite's own
// min and max choose among those, so that the other columns still come from that row.
const (
	tagInteger = iota
	tagFloat
	tagText
	tagBlob

	rankTrailer = 4 + 1
)

func ranked(key []byte, v Value) []byte {
	length, tag := uint32(len(key)), byte(tagInteger)
	switch v := v.(type) {
	case int64:
		key = binary.BigEndian.AppendUint64(key, uint64(v))
	case float64:
		key, tag = binary.BigEndian.AppendUint64(key, math.Float64bits(v)), tagFloat
	case string:
		key, tag = append(key, v...), tagText
	case []byte:
		key, tag = append(key, v...), tagBlob
	}
	return append(binary.BigEndian.AppendUint32(key, length), tag)
}

// roomForRank saves most ranked values from growing.
func roomForRank() []byte { return make([]byte, 0, 64) }

func (l *Library) rank(v Value) Value {
	return ranked(appendSortKey(roomForRank(), l.sortable(v)), v)
}

func (l *Library) rankText(v Value) Value {
	return ranked(appendTextKey(roomForRank(), l.sortable(v)), v)
}

func (l *Library) rankTime(v Value) (Value, error) {
	at, err := TimeOf(l.zone, v)
	return ranked(binary.BigEndian.AppendUint64(roomForRank(), uint64(at)), v), err
}

func unrank(blob, amongNumbers Value) (Value, error) {
	all := blob.([]byte) // only the compiler calls this
	trailer := all[len(all)-rankTrailer:]
	value := all[binary.BigEndian.Uint32(trailer) : len(all)-rankTrailer]
	switch trailer[rankTrailer-1] {
	case tagInteger:
		return int64(binary.BigEndian.Uint64(value)), nil
	case tagFloat:
		return math.Float64frombits(binary.BigEndian.Uint64(value)), nil
	case tagBlob:
		return value, nil
	}
	text := string(value)
	if whole(amongNumbers) != int64(0) && NumberOf(text) == nil {
		return nil, notANumber(text)
	}
	return text, nil
}

// maxPatterns bounds the memory where each row has a pattern of its own.
const maxPatterns = 256

func (l *Library) regexp(pattern, text Value) (Value, error) {
	source := Spell(pattern)
	compiled := l.patterns[source]
	if compiled == nil {
		var err error
		if compiled, err = regexp.Compile(source); err != nil {
			return nil, fault.New(fault.Invalid, "REGEXP: %w", err)
		}
		if len(l.patterns) == maxPatterns {
			clear(l.patterns)
		}
		l.patterns[source] = compiled
	}
	return compiled.MatchString(Spell(text)), nil
}
