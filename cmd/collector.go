package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector allows about 96 MB of garbage: 800% of a live heap of up to 12 MB, falling
// to 40% of one of 240 MB or more. No fixed percentage will do: at Go's 100, a cut takes a
// tenth longer, and a load of ten million rows already needs over 400 MB. A memory limit
// would thrash on an entity that needs more than it. GOGC overrides all this.
func tuneCollector() {
	const garbage, most, least = 96 << 20, 800, 40 // bytes, and percentages of the live heap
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
