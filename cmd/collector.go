package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector allows a fixed amount of garbage while the heap is small, so that
// short commands hardly collect, and a falling share as it grows, so that long ones
// stay within a few hundred megabytes. A memory limit would do the latter too, but
// thrash on an entity that needs more. GOGC overrides all this.
func tuneCollector() {
	const garbage, most, least = 48 << 20, 400, 40 // bytes, and percentages of the live heap
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(most)
	afterEachCollection(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*garbage/(live[0].Value.Uint64()+1), least), most)))
	})
}

func afterEachCollection(run func()) {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		run()
		afterEachCollection(run)
	}, struct{}{})
}
