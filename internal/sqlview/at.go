package sqlview

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/sqlview/internal/function"
)

// statesReader reads T_at, which a query may ask once or a million times. It asks the
// store until that has cost about as much as it would to preload the stream, and then does.
type statesReader struct {
	ctx     context.Context
	catalog *catalog
	table   *table
	scan    *compile.Scan
	rows    *listing.Table
	ids     []string // the only ones that matter, or nil
	finder  *idFinder

	spent     int64 // in snapshots that could have been preloaded
	tooLarge  bool
	preloaded *query.Preloaded
	keyPlace  int                      // of the column of a lookup, in a row
	byKey     map[function.Value][]int // the entities that have ever had a key there
}

const (
	preloadBudget = 320 << 20 // bytes
	lookupCost    = 4000      // snapshots
	maxQuestions  = 2_000_000
	blockRows     = 4096
)

func (r *statesReader) read(args []function.Value, visit blockVisitor) error {
	var key function.Value
	if r.scan.IsLookup {
		key, args = args[len(args)-1], args[:len(args)-1]
	}
	valid, recorded, err := r.times(args)
	if err != nil {
		return err
	}
	ids := r.ids
	if r.isByID() {
		if ids, err = r.finder.equalTo(key); err != nil {
			return err
		}
	}
	if err := r.preloadIfDue(ids); err != nil {
		return err
	}
	if r.preloaded == nil {
		at := *r.table.scope
		at.Pin.Valid, at.Pin.Recorded = valid, recorded
		return r.rows.Values(r.ctx, at.StateSource(ids), visit)
	}
	if ids == nil && !r.scan.IsLookup {
		return r.visitAll(valid, recorded, visit)
	}
	var block []doc.Value
	for _, entity := range r.candidates(ids, key) {
		block = r.preloaded.AppendState(block, entity, valid, recorded)
	}
	return visit(block)
}

func (r *statesReader) isByID() bool {
	return r.scan.IsLookup && r.scan.Table.Columns[r.scan.LookupColumn].Role == compile.ID
}

// times reads the arguments. No row learns more than the pin knows.
func (r *statesReader) times(args []function.Value) (valid, recorded instant.Time, err error) {
	scope := r.table.scope
	valid, err = function.TimeOf(scope.Zone, args[0])
	if err != nil || len(args) == 1 {
		return valid, scope.Pin.Recorded, err
	}
	recorded, err = function.TimeOf(scope.Zone, args[1])
	return valid, min(recorded, scope.Pin.Recorded), err
}

// preloadIfDue counts the cost of reading some entities, or all, from the store.
func (r *statesReader) preloadIfDue(ids []string) error {
	all := r.table.scope.View.LastSeq // which the stream has at most
	if r.preloaded != nil || r.tooLarge {
		return nil
	}
	readsAllOften := ids == nil && r.scan.Repeats
	if r.spent < all && !readsAllOften {
		r.spent += cmp.Or(int64(len(ids))*lookupCost, all)
		return nil
	}
	questions, err := r.questionsAhead()
	if err != nil {
		return err
	}
	r.preloaded, err = r.table.scope.Preload(r.ctx, r.rows, questions, preloadBudget)
	if errors.Is(err, query.ErrTooLarge) {
		r.tooLarge, err = true, nil
	}
	return err
}

// questionsAhead returns all that a point-in-time join can ask about each id, by reading
// the table that asks once more. It returns nil if that cannot be known, or is too much.
func (r *statesReader) questionsAhead() (map[string][]query.Question, error) {
	if r.scan.Asker == nil || !r.isByID() {
		return nil, nil
	}
	questions, count := map[string][]query.Question{}, 0
	err := r.catalog.eachArguments(r.ctx, r.scan, func(args []function.Value) error {
		valid, recorded, err := r.times(args[:len(args)-1])
		if err != nil {
			return nil //nolint:nilerr // it is refused when it is asked, which the query's conditions may prevent
		}
		ids, err := r.finder.equalTo(args[len(args)-1])
		for _, id := range ids {
			questions[id] = append(questions[id], query.Question{Valid: valid, Recorded: recorded})
		}
		count++
		if count > maxQuestions {
			return query.ErrTooLarge
		}
		return err
	})
	if errors.Is(err, query.ErrTooLarge) {
		return nil, nil
	}
	return questions, err
}

func (r *statesReader) visitAll(valid, recorded instant.Time, visit blockVisitor) error {
	var block []doc.Value
	for first := 0; first < r.preloaded.Len(); first += blockRows {
		block = block[:0]
		for entity := first; entity < min(first+blockRows, r.preloaded.Len()); entity++ {
			block = r.preloaded.AppendState(block, entity, valid, recorded)
		}
		if err := cmp.Or(context.Cause(r.ctx), visit(block)); err != nil {
			return err
		}
	}
	return nil
}

// candidates returns, in order, the entities with some ids, or else those that may have a key.
func (r *statesReader) candidates(ids []string, key function.Value) (entities []int) {
	if ids != nil {
		for _, id := range ids {
			if entity, found := r.preloaded.Find(id); found {
				entities = append(entities, entity)
			}
		}
		slices.Sort(entities)
		return slices.Compact(entities)
	}
	if r.byKey == nil {
		r.indexKeys()
	}
	if _, isBlob := key.([]byte); isBlob {
		return nil
	}
	return r.byKey[function.KeyOf(key)]
}

func (r *statesReader) indexKeys() {
	r.byKey = map[function.Value][]int{}
	for entity := range r.preloaded.Len() {
		for row := range slices.Chunk(r.preloaded.AppendSnapshots(nil, entity), len(r.rows.Columns)) {
			key := function.KeyOf(toSQL(row[r.keyPlace], declaredMixed))
			if known := r.byKey[key]; len(known) == 0 || known[len(known)-1] != entity {
				r.byKey[key] = append(known, entity)
			}
		}
	}
}
