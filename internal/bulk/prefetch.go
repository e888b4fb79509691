package bulk

import "runtime"

// Prefetch brings the start of a text into the processor's cache. In a tight loop the
// misses of texts that lie far apart overlap, where work on each in turn waits for each.
func Prefetch(text string) {
	const cacheLine, most = 64, 512
	text = text[:min(len(text), most)]
	var sum byte
	for i := len(text) - 1; i > -cacheLine && text != ""; i -= cacheLine {
		sum += text[max(i, 0)]
	}
	runtime.KeepAlive(sum) // or the compiler would drop the reads
}

// Due returns the elements of a list to touch on coming to an index: the next 16 at every 16th, and otherwise none.
func Due[T any](list []T, i int) []T {
	const inOneGo = 16
	if i%inOneGo != 0 {
		return nil
	}
	return list[i:min(i+inOneGo, len(list))]
}
