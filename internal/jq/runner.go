package jq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
)

// limits are what a program may use for one state.
type limits struct {
	time   time.Duration // of the processor, so that a busy or suspended machine takes none
	memory uint64
}

// Runner runs programs in a child process, which it starts on first use. It is
// safe for concurrent use. Batches take turns, so that their memory cannot add up.
type Runner struct {
	limits limits
	turn   sync.Mutex
	child  *child
}

// NewRunner returns a runner, which must be closed.
func NewRunner() *Runner {
	return &Runner{limits: limits{time: 2 * time.Second, memory: 1 << 30}}
}

// Close ends the child process, if there is one. No batch may be running.
func (r *Runner) Close() {
	if r.child != nil {
		r.child.kill()
		_ = r.child.cmd.Wait() // it only says how the process ended
		r.child = nil
	}
}

// StateError says which state of a batch a program failed on.
type StateError struct {
	Index int
	Err   error // a [fault.Invalid]
}

func (e *StateError) Error() string { return e.Err.Error() }
func (e *StateError) Unwrap() error { return e.Err }

// Run returns a result for each state. That is the zero Object if the state is,
// or if the program gives null or no value. Run returns a [*StateError] for the
// first state on which the program fails, passes a limit, or gives anything else.
func (r *Runner) Run(ctx context.Context, p *Program, states []doc.Object) ([]doc.Object, error) {
	inputs := make([]Input, len(states))
	for i, state := range states {
		inputs[i].State = state
	}
	return r.RunWith(ctx, p, inputs)
}

// Input is an entity, and the others that its program takes.
type Input struct {
	doc.Entity
	Taken [][]doc.Entity // for each variable that holds states
}

// RunWith is like Run for a program with variables. With a [*StateError] it returns the results that came before.
func (r *Runner) RunWith(ctx context.Context, p *Program, inputs []Input) ([]doc.Object, error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	results := make([]doc.Object, 0, len(inputs))
	for size := len(inputs); len(results) < len(inputs); {
		var err error
		results, err = r.runBatch(ctx, p, inputs[len(results):][:size], results)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, errLimit) && size > 1:
			// Results that the process had not yet sent are lost, so it is unknown which state it
			// was on, and earlier states may have filled its memory. Run the rest one at a time.
			size = 1
		case err != nil && fault.KindOf(err) == fault.Invalid:
			return results, &StateError{len(results), err}
		case err != nil:
			return nil, err
		}
	}
	return results, nil
}

// runBatch appends the results for states, up to the first error.
func (r *Runner) runBatch(ctx context.Context, p *Program, inputs []Input, results []doc.Object) (_ []doc.Object, err error) {
	if ctx.Err() != nil {
		return results, context.Cause(ctx)
	}
	if r.child == nil {
		if r.child, err = startChild(r.limits); err != nil {
			return results, fmt.Errorf("cannot start the process that runs jq: %w", err)
		}
	}
	c := r.child
	// States go out while results come in, or both pipes would fill.
	var sending sync.WaitGroup
	sending.Go(func() { c.sendBatch(p, inputs) })
	stopWatching := context.AfterFunc(ctx, c.kill)
	defer func() {
		wasKilled := !stopWatching()
		if wasKilled || err != nil {
			r.Close()
		}
		sending.Wait()
	}()
	var reply message
	for range inputs {
		if err := c.receive(&reply); err != nil {
			return results, c.explainExit(r.limits)
		}
		if reply.text != "" {
			return results, fault.New(fault.Invalid, "%s", reply.text)
		}
		results = append(results, reply.object)
	}
	return results, nil
}

// child is a copy of this executable that runs [ServeIfChild].
type child struct {
	*link
	cmd    *exec.Cmd
	stderr bytes.Buffer
}

func startChild(limits limits) (*child, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{cmd: exec.Command(executable, childFlag, limits.time.String(), strconv.FormatUint(limits.memory, 10))}
	// One thread runs jq and one watches it. More would only collect garbage, on the program's time.
	// Without MALLOC_ARENA_MAX, glibc would reserve 64 MiB of the capped address space for each thread.
	c.cmd.Env = []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}
	c.cmd.Stderr = &c.stderr
	stdin, err := c.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	widen(stdin)
	widen(stdout)
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	c.link = newLink(stdout, stdin)
	return c, nil
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have ended already
}

func (c *child) sendBatch(p *Program, inputs []Input) {
	c.send(message{text: p.source})
	c.sendNumber(len(p.variables))
	for _, v := range p.variables {
		c.send(message{text: v.Name})
		c.sendNumber(int(v.Holds))
	}
	c.sendNumber(len(inputs))
	for i := range inputs {
		input := &inputs[i]
		c.send(message{input.ID, input.State})
		for _, entities := range input.Taken {
			c.sendNumber(len(entities))
			for _, e := range entities {
				c.send(message{e.ID, e.State})
			}
		}
	}
	_ = c.out.Flush() // it fails only if the process has ended, which the receiver finds too
}

// errLimit marks the errors for a process that ended at a limit. Its text ends their messages.
var errLimit = errors.New("for one state")

// explainExit waits for a process that has stopped answering, and says why it did.
func (c *child) explainExit(limits limits) error {
	const killed = -1
	err := c.cmd.Wait()
	status, crash := c.cmd.ProcessState.ExitCode(), c.stderr.String()
	memory := fmt.Sprintf("%d MiB", limits.memory>>20)
	if limits.memory%(1<<30) == 0 {
		memory = fmt.Sprintf("%d GiB", limits.memory>>30)
	}
	// These are the words with which Go's runtime gives up.
	outOfMemory := regexp.MustCompile("out of memory|allocate|address space|stack overflow")
	switch {
	case status == exitPastTime:
		return fault.New(fault.Invalid, "the jq program ran past the limit of %g s %w", limits.time.Seconds(), errLimit)
	case status == exitPastMemory, outOfMemory.MatchString(crash):
		return fault.New(fault.Invalid, "the jq program ran out of memory; the limit is %s %w", memory, errLimit)
	case status == killed:
		return fault.New(fault.Invalid, "the jq program was killed, as happens when the system runs out of memory; the limit is %s %w", memory, errLimit)
	}
	return fmt.Errorf("the process that runs jq failed: %s", fault.Excerpt(fmt.Sprint(err, ": ", crash)))
}
