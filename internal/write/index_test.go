package write_test

import (
	"context"
	"fmt"
	"testing"

	"asof/internal/fault"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

func addsIndex(projection string, keys ...string) action {
	return func(ctx context.Context, w *write.Writer) error { return w.AddIndex(ctx, projection, keys) }
}

func dropsIndex(keys ...string) action {
	return func(ctx context.Context, w *write.Writer) error { return w.DropIndex(ctx, "", keys) }
}

// indexedYears returns the valid times in the indexes of a stream, in their order.
func (r *register) indexedYears(stream string) string {
	r.t.Helper()
	return read(r, func(v *store.View) (string, error) {
		var years []int
		indexes, err := v.Indexes(stream)
		for i := 0; err == nil && i < len(indexes); i++ {
			err = v.Scan(indexes[i].Name, store.WithPrefix(""), false, func(_ string, refs []timeline.Ref) error {
				years = append(years, refs[0].Valid.Std().Year())
				return nil
			})
		}
		return fmt.Sprint(years), err
	})
}

func TestIndexHoldsEarlierAndLaterStates(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(registers(2021, "rent=700"))
	r.commit(setsProjection("copy", "."))
	r.commit(addsIndex("", "rent"))
	r.commit(addsIndex("copy", "-rent"))
	r.commit(registers(2022, "rent=800"))
	expect(t, r.indexedYears("lot"), "[2021 2022 2020]")
	expect(t, r.indexedYears("copy"), "[2020 2022 2021]")
}

func TestIndexIsAddedAndDroppedOnce(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(addsIndex("", "rent"))
	expect(t, r.commit(addsIndex("", "rent", "_id")).Stored, false)
	r.commit(dropsIndex("rent"))
	expect(t, r.indexedYears("lot"), "[]")
	r.refuses(fault.NotFound, dropsIndex("rent"))
}

func TestIndexNeedsAKnownField(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.refuses(fault.Invalid, addsIndex("", "rnet"))
	r.refuses(fault.Invalid, addsIndex("", "_id"))
}

func TestIndexChangesCountWithinTheirOwnCommit(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"), addsIndex("", "rent"), registers(2021, "rent=700"))
	expect(t, r.indexedYears("lot"), "[2021 2020]")
	r.commit(dropsIndex("rent"), registers(2022, "rent=800"))
	expect(t, r.indexedYears("lot"), "[]")
}
