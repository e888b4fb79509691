package parallel

import "sync"

// Pool keeps the buffers of finished batches for later ones. The zero Pool is ready.
type Pool[T any] struct{ pool sync.Pool }

// Get returns a value that was put back, or else a zero one.
func (p *Pool[T]) Get() *T {
	if value, ok := p.pool.Get().(*T); ok {
		return value
	}
	return new(T)
}

// Put hands back a value that is no longer used.
func (p *Pool[T]) Put(value *T) { p.pool.Put(value) }
