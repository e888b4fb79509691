package parallel

import (
	"sync"

	"golang.org/x/sys/cpu"
)

// Pool keeps the buffers of finished batches for later ones. The zero Pool is ready.
// A sync.Pool would keep some for each core and drop them at collections, and fresh memory is slow to touch.
type Pool[T any] struct {
	mu   sync.Mutex
	free []*T
}

// apart is a value with cache lines of its own, as cores that write to one line keep taking it from each other.
type apart[T any] struct {
	_     cpu.CacheLinePad
	value T
	_     cpu.CacheLinePad
}

// Get returns the value that was last put back, or else a zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return &new(apart[T]).value
	}
	value := p.free[last]
	p.free[last], p.free = nil, p.free[:last]
	return value
}

// Put hands back a value that is no longer used.
func (p *Pool[T]) Put(value *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, value)
}
