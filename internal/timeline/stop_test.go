package timeline_test

import (
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func TestStoppedTimelineDoesNoMoreWork(t *testing.T) {
	var window timeline.Window
	stop := make(chan struct{})
	window.StopOn(stop)
	logged := func() int {
		window.Load(nil, instant.None)
		line, log := window.Timeline(), timeline.Log{NextSeq: 1}
		change := timeline.Change{Kind: timeline.Patch, Data: doc.Empty, Until: instant.Last}
		if err := line.ApplyAll([]timeline.Step{{Verb: timeline.Recreate, At: instant.First + 1, Change: change}}); err != nil {
			t.Fatal(err)
		}
		line.Settle(&log, instant.Last)
		return len(log.Entries)
	}
	if n := logged(); n != 2 {
		t.Errorf("logged %d entries, want the change and its end", n)
	}
	close(stop)
	if n := logged(); n != 0 {
		t.Errorf("logged %d entries after the stop", n)
	}
}
