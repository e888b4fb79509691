package parallel

import "sync"

// Pool keeps the buffers of finished batches for later ones. Unlike a [sync.Pool],
// it keeps them through garbage collections: touching fresh memory costs more than
// filling it. The zero Pool is ready.
type Pool[T any] struct {
	mu   sync.Mutex
	free []*T
}

// Get returns a value that was put back, or else a zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	value := p.free[last]
	p.free = p.free[:last]
	return value
}

// Put hands back a value that is no longer used.
func (p *Pool[T]) Put(value *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, value)
}
