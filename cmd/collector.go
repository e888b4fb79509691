package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector allows about 96 MB of garbage, or up to a heap of 160 MB if that is more: from 800% of a
// small live heap down to 40% of one of 240 MB or more. No fixed percentage will do: at Go's 100, a cut
// takes a tenth longer, and a load of ten million rows already needs over 400 MB. A memory limit
// would thrash on an entity that needs more than it. GOGC overrides all this.
func tuneCollector() {
	const garbage, smallHeap = 96 << 20, 160 << 20
	const most, least = 800, 40 // percentages of the live heap
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(most)
	afterEachCollection(func() {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		live := int64(sample[0].Value.Uint64()) + 1
		debug.SetGCPercent(int(min(max(100*max(garbage, smallHeap-live)/live, least), most)))
	})
}

func afterEachCollection(run func()) {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		run()
		afterEachCollection(run)
	}, struct{}{})
}
