package related

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/parallel"
	"asof/internal/timeline"
)

// MaxGathered is the most states that a gathered list has.
const MaxGathered = 10_000

// Run is one run of a linked projection over all that a commit concerns.
type Run struct {
	Projection
	Program *jq.Program
	Runner  *jq.Runner
	// IsEmpty says that the projection has no entries yet, and keeps the run from reading it.
	IsEmpty bool
	// NewPart starts the output for some entities, on any goroutine. It sets the seq from which the log numbers them.
	NewPart func(*timeline.Log) Part
	// OnFailure, if set, hears of each state on which the program fails, which then has no result.
	OnFailure func()
}

// Part is the output for some entities.
type Part interface {
	// Compare hears each result of a version that is new, and the answer that it replaces.
	Compare(id string, p *timeline.JoinedPoint, from, to doc.Object)
	// Take empties the log of one entity.
	Take(id string, log *timeline.Log)
	// Store is called for one part after another, in order of id.
	Store() error
}

// Project adds the snapshots by which the projection again gives its program's results at every pin.
func (r *Run) Project(ctx context.Context, s *Stage) error {
	search := &search{Stage: s, typeName: r.Type, projection: r.Name, relations: r.relations(), isNew: s.isRedefined(r.Name), hasStored: !r.IsEmpty}
	search.admit = func(families []family, relation int, ties []tie) error {
		return s.checkLists(r.Links[relation], families, ties)
	}
	// Programs that loop take their time in turn, so the first to fail stops the rest.
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	err := parallel.Pipeline[[]family, Part]{
		Produce: func(emit func([]family) error) error {
			return search.run(ctx, func(families []family) error { return inPortions(families, emit) })
		},
		NewWorker: func() func([]family) (Part, error) {
			spare := new(buffers)
			return func(families []family) (Part, error) {
				defer spare.empty()
				part, err := r.newPortion(s, families, spare).project(ctx)
				if err != nil {
					abort(err)
				}
				return part, context.Cause(ctx)
			}
		},
		Consume:      Part.Store,
		SpareWorkers: 5,
	}.Run(ctx)
	if err != nil && fault.KindOf(err) == fault.Invalid {
		return fmt.Errorf("projection %s: %w", r.quoted(), err)
	}
	return err
}

// portionSize is about the bytes of snapshots that a worker takes at once.
const portionSize = 4 << 20

// inPortions counts a relative for each family that has it, as each gets results from it.
func inPortions(families []family, emit func([]family) error) error {
	first, size := 0, 0
	for i := range families {
		size += snapshotOverhead + sizeOf(families[i].Snapshots) + sizeOfStored(families[i].stored)
		for _, relatives := range families[i].Relatives {
			for _, relative := range relatives {
				size += sizeOf(relative.Snapshots)
			}
		}
		if size < portionSize && i+1 < len(families) {
			continue
		}
		if err := emit(families[first : i+1]); err != nil {
			return err
		}
		first, size = i+1, 0
	}
	return nil
}

// checkLists refuses a list that ends up too long before its members are all in memory,
// and before the program has run on each shorter one.
func (s *Stage) checkLists(l Link, families []family, ties []tie) (err error) {
	if !l.Gathers || len(ties) <= MaxGathered {
		return nil
	}
	counts := countTies(families, ties)
	for i := 0; err == nil && i < len(families); i++ {
		if f := &families[i]; counts[i] > MaxGathered && f.Snapshots[len(f.Snapshots)-1].State.Exists() {
			err = s.checkLastList(l, f, slices.DeleteFunc(slices.Clone(ties), func(t tie) bool { return t.family != i }))
		}
	}
	return err
}

func (s *Stage) checkLastList(l Link, f *family, ties []tie) error {
	candidates := make([]change, len(ties))
	for i, t := range ties {
		candidates[i] = change{t.id, timeline.Region{Valid: instant.Forever, Recorded: instant.Last}}
	}
	count, since := 0, f.Snapshots[len(f.Snapshots)-1].Valid
	err := readEach(s.Tx.View, l.Source, candidates, s.Tx.InRegion, func(_ int, last []timeline.Record) error {
		if len(last) > 0 && timeline.IDIn(last[0].State.Get(l.Path...)) == f.ID {
			count, since = count+1, max(since, last[0].Valid)
		}
		return nil
	})
	if err == nil && count > MaxGathered {
		return s.about(f.ID, since, tooLong(l, count))
	}
	return err
}

func tooLong(l Link, count int) error {
	return fault.New(fault.Invalid, "$%s would have %d states, which is past the limit of 10,000", l.Variable, count).
		Hint("for totals over so many, use asof sql")
}

func (s *Stage) about(id string, valid instant.Time, err error) error {
	return fmt.Errorf("entity %s at %s: %w", fault.Quote(id), s.Zone.Format(valid), err)
}

// portion is some families that one goroutine projects.
type portion struct {
	*Run
	*buffers
	stage     *Stage
	relations []timeline.Relation
	join      timeline.Join
	reviser   timeline.Reviser
	log       timeline.Log
	families  []family
}

// buffers go from one portion to the next.
type buffers struct {
	ends    []int // of each family's points
	points  []timeline.JoinedPoint
	results []doc.Object // of the first points; the rest wait as inputs
	inputs  []jq.Input
	lists   [][]doc.Entity // of all the inputs
	taken   []doc.Entity   // of all the lists
}

// empty also lets go of the families, or each worker would keep a batch of them in memory.
func (b *buffers) empty() {
	*b = buffers{b.ends[:0], wiped(b.points), wiped(b.results), wiped(b.inputs), wiped(b.lists), wiped(b.taken)}
}

func wiped[T any](list []T) []T {
	clear(list[:cap(list)])
	return list[:0]
}

func (r *Run) newPortion(s *Stage, families []family, b *buffers) *portion {
	p := &portion{Run: r, buffers: b, stage: s, families: families}
	p.reviser = timeline.Reviser{Standing: &s.Tx.Standing, Commit: s.Tx.Head.No, EventType: s.Tx.Head.EventType, IsNewVersion: s.isRedefined(r.Name)}
	for _, l := range r.Links {
		p.relations = append(p.relations, l.Relation)
	}
	return p
}

func (p *portion) project(ctx context.Context) (part Part, err error) {
	for i := range p.families {
		f := &p.families[i]
		if err := p.join.Run(&f.Family, p.relations, func(point *timeline.JoinedPoint) error { return p.add(ctx, f.ID, point) }); err != nil {
			return part, err
		}
		p.ends = append(p.ends, len(p.points))
	}
	if err := p.runProgram(ctx); err != nil {
		return part, err
	}
	part, first := p.NewPart(&p.log), 0
	for i, end := range p.ends {
		f := &p.families[i]
		if p.reviser.IsNewVersion {
			p.reviser.Compare = func(point *timeline.JoinedPoint, from, to doc.Object) { part.Compare(f.ID, point, from, to) }
		}
		p.reviser.Revise(&p.log, f.stored, f.Region, p.points[first:end], p.results[first:end])
		part.Take(f.ID, &p.log)
		first = end
	}
	return part, nil
}

// add queues a point for the program.
func (p *portion) add(ctx context.Context, id string, point *timeline.JoinedPoint) error {
	firstList := len(p.lists)
	for i, taken := range point.Taken {
		if len(taken) > MaxGathered {
			return p.stage.about(id, point.Valid, tooLong(p.Links[i], len(taken)))
		}
		p.taken = append(p.taken, taken...)
		p.lists = append(p.lists, p.taken[len(p.taken)-len(taken):])
	}
	p.points = append(p.points, *point)
	p.inputs = append(p.inputs, jq.Input{Entity: doc.Entity{ID: id, State: point.State}, Taken: p.lists[firstList:]})
	if len(p.inputs)+len(p.taken) < mostWaiting {
		return nil
	}
	return p.runProgram(ctx)
}

// mostWaiting is how many states may wait for the program.
const mostWaiting = 1 << 16

// runProgram gets the results for the points that wait.
func (p *portion) runProgram(ctx context.Context) error {
	inputs := p.inputs
	p.inputs, p.lists, p.taken = p.inputs[:0], p.lists[:0], p.taken[:0]
	for len(inputs) > 0 {
		results, err := p.Runner.RunWith(ctx, p.Program, inputs)
		p.results = append(p.results, results...)
		if _, isFailure := errors.AsType[*jq.StateError](err); !isFailure {
			return cmp.Or(err, context.Cause(ctx))
		}
		if p.OnFailure == nil {
			owner, _ := slices.BinarySearch(p.ends, len(p.results)+1)
			return p.stage.about(p.families[owner].ID, p.points[len(p.results)].Valid, err)
		}
		p.OnFailure()
		p.results = append(p.results, doc.Object{})
		inputs = inputs[len(results)+1:]
	}
	return nil
}
