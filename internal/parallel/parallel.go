// Package parallel spreads a stream of work over the cores and keeps its order.
package parallel

import (
	"context"
	"runtime"
	"sync"
)

// maxWorkers bounds the batches in flight, and so the memory, on large machines.
const maxWorkers = 8

// queued is how many more batches are in flight than there are workers, so that those go on while a pipe or the disk holds up Consume.
const queued = 4

// Workers returns how many workers are worth running.
func Workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Pipeline turns batches of In into batches of Out.
type Pipeline[In, Out any] struct {
	// Produce emits the batches, and returns any error that emit gives it.
	Produce func(emit func(In) error) error
	// NewWorker returns a function that only one goroutine will call, and
	// that may therefore keep buffers.
	NewWorker func() func(In) (Out, error)
	// Consume receives the results in order, on the goroutine that called Run.
	Consume func(Out) error
	// Serial limits the pipeline to one worker.
	Serial bool
	// SpareWorkers are added to those for the cores, where workers often wait for another process.
	SpareWorkers int
}

type job[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{}
}

// Run returns the error that a plain loop would have met first, after all its
// goroutines have stopped.
func (p Pipeline[In, Out]) Run(ctx context.Context) error {
	workers := Workers() + p.SpareWorkers
	if p.Serial {
		workers = 1
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// A job enters ordered first, which bounds the jobs in flight. So a send to todo never blocks.
	ordered := make(chan *job[In, Out], workers+queued)
	todo := make(chan *job[In, Out], cap(ordered)+1)
	var produceErr error
	running.Go(func() {
		reserveStack()
		defer close(ordered)
		defer close(todo)
		started := 0
		produceErr = p.Produce(func(in In) error {
			if started < workers { // on demand, as most commands have a single batch
				started++
				running.Go(func() { p.work(ctx, todo) })
			}
			j := &job[In, Out]{in: in, done: make(chan struct{})}
			select {
			case ordered <- j:
				todo <- j
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
	})
	for j := range ordered {
		<-j.done
		if j.err != nil {
			return j.err
		}
		if err := p.Consume(j.out); err != nil {
			return err
		}
	}
	return produceErr
}

func (p Pipeline[In, Out]) work(ctx context.Context, todo <-chan *job[In, Out]) {
	reserveStack()
	transform := p.NewWorker()
	for j := range todo {
		j.err = context.Cause(ctx)
		if j.err == nil {
			j.out, j.err = transform(j.in)
		}
		close(j.done)
		runtime.Gosched() // to let Consume go first, as all wait for that in the end
	}
}

// Relay is a pipeline without work in the middle: produce runs a few batches ahead of consume.
func Relay[T any](ctx context.Context, produce func(emit func(T) error) error, consume func(T) error) error {
	pass := func(batch T) (T, error) { return batch, nil }
	return Pipeline[T, T]{Serial: true, Produce: produce, NewWorker: func() func(T) (T, error) { return pass }, Consume: consume}.Run(ctx)
}
