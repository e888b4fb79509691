package bulk

// Prefetcher brings texts that lie far apart into the processor's cache. In
// a tight loop their misses overlap, where work on each in turn waits for each.
type Prefetcher struct {
	sum byte // keeps the compiler from dropping the reads
}

// Touch reads a byte from each cache line at the start of a text.
func (p *Prefetcher) Touch(text string) {
	const cacheLine, most = 64, 512
	text = text[:min(len(text), most)]
	for i := len(text) - 1; i > -cacheLine && text != ""; i -= cacheLine {
		p.sum += text[max(i, 0)]
	}
}

// Due returns the elements of a list to touch on coming to an index: the next 16 at every 16th, and otherwise none.
func Due[T any](list []T, i int) []T {
	const inOneGo = 16
	if i%inOneGo != 0 {
		return nil
	}
	return list[i:min(i+inOneGo, len(list))]
}
