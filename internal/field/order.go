package field

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// The columns that every state has.
const (
	ID       = "_id"
	Valid    = "_valid_at"
	Recorded = "_recorded_at"
)

// Own lists those columns.
var Own = []string{ID, Valid, Recorded}

// Key is one key of an order.
type Key struct {
	Name string   `json:"name"`
	Path []string `json:"path,omitzero"` // nil unless it names a value in the state
	doc.Direction
}

// Order is a list of keys. The id, ascending, breaks the ties that they leave.
type Order []Key

// ParseOrder reads keys such as a, -b and c:nulls-first. It leaves their paths to the caller.
func ParseOrder(keys []string) (Order, error) {
	var order Order
	for _, text := range keys {
		var key Key
		name, descending := strings.CutPrefix(strings.TrimSpace(text), "-")
		key.Name, key.NullsFirst = strings.CutSuffix(strings.TrimSuffix(name, ":nulls-last"), ":nulls-first")
		key.Descending = descending
		if key.Name == "" {
			return nil, fault.New(fault.Invalid, "a sort key is empty").Hint("keys look like city,-value,owner:nulls-first")
		}
		if slices.ContainsFunc(order, func(k Key) bool { return k.Name == key.Name }) {
			return nil, fault.New(fault.Invalid, "the sort key %s comes twice", fault.Quote(key.Name))
		}
		order = append(order, key)
	}
	return order, nil
}

// Trim returns the order without the keys that cannot matter because the id is unique:
// city,_id,value becomes city, and city,-_id,value becomes city,-_id.
func (o Order) Trim() Order {
	for i, key := range o {
		if key.Name == ID && key.Descending {
			return o[:i+1]
		}
		if key.Name == ID {
			return o[:i]
		}
	}
	return o
}

// String returns the order as users write it.
func (o Order) String() string {
	keys := make([]string, len(o))
	for i, key := range o {
		keys[i] = key.Name
		if key.Descending {
			keys[i] = "-" + keys[i]
		}
		if key.NullsFirst {
			keys[i] += ":nulls-first"
		}
	}
	return strings.Join(keys, ",")
}

// SameValue reports whether two keys sort by the same value, in whatever direction.
func (k Key) SameValue(other Key) bool {
	return k.Name == other.Name && slices.Equal(k.Path, other.Path)
}

// Equal reports whether two orders are the same.
func (o Order) Equal(other Order) bool {
	return slices.EqualFunc(o, other, func(a, b Key) bool { return a.SameValue(b) && a.Direction == b.Direction })
}

// Encode returns the order as a register stores it.
func (o Order) Encode() (string, error) {
	text, err := json.Marshal(o)
	return string(text), err
}

// DecodeOrder reads what [Order.Encode] returns.
func DecodeOrder(text string) (order Order, err error) {
	err = json.Unmarshal([]byte(text), &order)
	if err != nil || len(order) == 0 || slices.ContainsFunc(order, func(k Key) bool { return k.Path != nil && len(k.Path) == 0 }) {
		return nil, fault.New(fault.Damaged, "the definition of an index is malformed")
	}
	return order, nil
}

// AppendKey appends bytes that sort as a row does. It calls value for each key, by index.
func (o Order) AppendKey(dst []byte, id string, value func(i int) doc.Value) []byte {
	for i, key := range o {
		dst = key.AppendKey(dst, value(i))
	}
	return append(append(dst, 0), id...)
}

// IDOf returns the id in what [Order.AppendKey] wrote.
func IDOf(key string) string { return key[strings.LastIndexByte(key, 0)+1:] }

// AppendSnapshotKey appends the key under which an index holds a snapshot.
func (o Order) AppendSnapshotKey(dst []byte, id string, snapshot *timeline.Entry) []byte {
	return o.AppendKey(dst, id, func(i int) doc.Value {
		switch key := &o[i]; {
		case key.Path != nil:
			return snapshot.State.Get(key.Path...)
		case key.Name == Valid:
			return TimeValue(snapshot.Valid)
		case key.Name == Recorded:
			return TimeValue(snapshot.Recorded)
		}
		return doc.Text(id)
	})
}

// TimeValue returns the value by which a time is compared. An open end is null.
func TimeValue(t instant.Time) doc.Value {
	if !t.IsReal() {
		return doc.Null
	}
	return doc.Int(t.UnixMicro())
}
