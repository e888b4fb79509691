package store_test

import (
	"path/filepath"
	"runtime"
	"testing"
	"weak"

	"asof/internal/instant"
	"asof/internal/store"
)

// A feed that is followed opens the file again at each poll.
func TestClosedFileKeepsNothingAlive(t *testing.T) {
	use := func() weak.Pointer[[]error] {
		warnings := new([]error)
		db := store.Open(store.Options{
			Path: filepath.Join(t.TempDir(), "asof.db"), Create: true, Clock: instant.SystemClock,
			Warn: func(err error) { *warnings = append(*warnings, err) },
		})
		if err := db.Update(t.Context(), func(*store.Tx) error { return nil }); err != nil {
			t.Fatal(err)
		}
		return weak.Make(warnings)
	}
	held := use()
	for try := 0; try < 100 && held.Value() != nil; try++ {
		runtime.GC()
	}
	if held.Value() != nil {
		t.Error("the options of a closed file are still in use")
	}
}
