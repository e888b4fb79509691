package bulk

// Prefetcher brings texts that lie far apart into the processor's cache. In
// a tight loop their misses overlap, where work on each in turn waits for each.
type Prefetcher struct {
	sum byte // keeps the compiler from dropping the reads
}

// Touch reads from the start, the middle and the end of a text.
func (p *Prefetcher) Touch(text string) {
	if text != "" {
		p.sum += text[0] + text[len(text)/2] + text[len(text)-1]
	}
}
