package load

import (
	"cmp"
	"context"
	"strconv"

	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

// isRetry recognises a whole import again, by its event id or as the latest vintage.
func (im *importer) isRetry() (isRetry bool, err error) {
	w, isVintage := im.w, im.load.Shape.IsVintage()
	if w.EventID == "" && !isVintage {
		return false, nil
	}
	fingerprint, err := im.fingerprint()
	if err != nil {
		return false, err
	}
	w.SetFingerprint(fingerprint)
	lastVintage := im.earlier.dumps.LastVintage
	if last := im.earlier.load; timeline.Shape(last.Shape) == timeline.PartialVintages {
		lastVintage = timeline.Turn{Commit: last.Commit, Part: last.Part}
	}
	if isRetry, err = w.IsRetry(); err != nil || isRetry || !isVintage || lastVintage.Commit == 0 {
		return isRetry, err
	}
	last, err := w.Tx.Teller(lastVintage.Commit, lastVintage.Part)
	if err == nil && last.Fingerprint == fingerprint {
		w.RetryOf = last.No
	}
	return w.RetryOf != 0, err
}

func (im *importer) fingerprint() (string, error) {
	f := write.NewFingerprint()
	f.Text(im.w.EventType, im.Type, cmp.Or(im.OnDuplicate, refuse), strconv.FormatBool(im.Mapping.Sync))
	if im.Partial || im.Mapping.DumpCol != "" || im.load.OnEnded != timeline.RefuseEnded {
		f.Text(strconv.Itoa(int(im.load.Shape)), im.OnEnded)
	}
	// A time that came from a flag counts as typed.
	typed := func(flag instant.Expr, fromFlag, t instant.Time) {
		if t != fromFlag {
			flag = instant.Expr{}
		}
		f.Time(flag, t)
	}
	var r timeline.Row
	err := im.sorted.sorter.Each(func(id, record string) error {
		im.sorted.decode(&r, record)
		if r.Change.PeriodEnd != r.Valid { // an empty period says nothing
			f.Text(id)
			typed(im.ValidAt, im.Mapping.ValidAt, r.Valid)
			typed(im.RecordedAt, im.Mapping.RecordedAt, r.Recorded)
			f.Change(&r.Change)
			if r.Origin.Label != "" {
				f.Text(string(r.Origin.Label))
			}
			if r.RecordedUntil != instant.None {
				f.Time(instant.Expr{}, r.RecordedUntil)
			}
		}
		return nil
	})
	return f.String(), err
}

// mayRepeat reports whether the rows are those of an import from format 1, which read some
// cells otherwise and so has another fingerprint. They are if they store nothing.
func (im *importer) mayRepeat(ctx context.Context, earlier *store.Commit) bool {
	loads, err := im.w.Tx.Loads(earlier.No)
	isFormat1 := err == nil && len(loads) == 0 && earlier.Command == store.CommandImport
	return isFormat1 && im.apply(ctx) == nil && len(im.w.Tx.Contents.Writes) == 0
}
