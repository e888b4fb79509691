package receipt

import (
	"context"
	"fmt"
	"slices"

	"asof/internal/fault"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
	"asof/internal/timeline"
)

// findStaleness notes in a verdict since when the rows have been others. It walks back from the latest commit, as rows can
// change and change back: after a correction in 3, its revert in 4 and another correction in 5, they are stale since 5.
func (p *Replayer) findStaleness(ctx context.Context, t trial, v *Verdict) error {
	today, err := p.today(v.Receipt)
	if err != nil {
		return err
	}
	start := t.then.Register.Head
	if today.MovesProjected {
		start = t.scope.View.Head
	}
	suspects, err := p.findSuspects(t.scope, start.LastSeq)
	if err != nil {
		return err
	}
	no, err := suspects.lastUpTo(p.Latest.Head.No)
	if err != nil || no <= start.No {
		return err
	}
	original, err := p.answer(ctx, t.found, t.then)
	for err == nil && no > start.No {
		if today.Register, err = p.viewAt(no); err != nil {
			return err
		}
		var later answer
		if later, err = p.answer(ctx, t.found, today); err != nil || later.rows == original.rows {
			return err
		}
		if v.Since == 0 && v.Problem == nil && later.refusal != nil {
			v.Problem = fmt.Errorf("the question now fails: %w", later.refusal)
		}
		v.Since = no
		no, err = suspects.lastUpTo(no - 1)
	}
	return err
}

func (p *Replayer) viewAt(no int64) (*store.View, error) {
	commit, err := p.Latest.Commit(no)
	if err != nil {
		return nil, err
	}
	return p.Latest.At(commit.ProjectedAt)
}

// answer is what a question gives on some occasion.
type answer struct {
	// rows is the digest of its rows, or of its bytes if it has none, as a picture has
	// not. It is the zero digest, which no answer has, if the question is not valid.
	rows    Digest
	refusal error
}

func (p *Replayer) answer(ctx context.Context, f *found, occasion query.Occasion) (answer, error) {
	output := newDigester()
	run := p.newRun(f, occasion, output)
	run.Settings.Output = string(render.Canonical)
	_, err := p.ask(ctx, f.Receipt, run)
	switch rows := output.digest(); {
	case isFailure(err):
		return answer{}, err
	case isAnswer(err, rows):
		return answer{rows: rows}, nil
	case fault.KindOf(err) == fault.NotFound:
		return answer{rows, err}, nil
	}
	return answer{refusal: err}, nil
}

// suspects are the commits that may have changed an answer. Asking again at each
// commit would do, but most are about other entities, or later valid times.
type suspects struct {
	latest *store.View
	isAll  bool
	// Otherwise they are the commits in catalog, and those that wrote the seqs. Both lists rise.
	catalog, seqs []int64
}

func (p *Replayer) findSuspects(scope *query.Scope, afterSeq int64) (*suspects, error) {
	s := &suspects{latest: p.Latest, isAll: scope.Basis == nil, catalog: p.catalogCommits}
	if s.isAll || afterSeq == p.Latest.LastSeq {
		return s, nil
	}
	for _, stream := range slices.Compact(scope.Basis.Streams) {
		err := p.Latest.Entities(stream, scope.Basis.IDs, func(_ string, refs []timeline.Ref) error {
			for _, ref := range refs {
				if ref.Seq > afterSeq && ref.Valid <= scope.Basis.LastValid {
					s.seqs = append(s.seqs, ref.Seq)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(s.seqs)
	return s, nil
}

// lastUpTo returns the last suspect that is not after a commit, or 0.
func (s *suspects) lastUpTo(no int64) (int64, error) {
	if s.isAll || no == 0 {
		return no, nil
	}
	commit, err := s.latest.Commit(no)
	if err != nil {
		return 0, err
	}
	writer, err := s.latest.CommitOf(floor(s.seqs, commit.LastSeq))
	return max(writer, floor(s.catalog, no)), err
}

// floor returns the last of some rising numbers that is not above a limit, or 0.
func floor(numbers []int64, limit int64) int64 {
	above, _ := slices.BinarySearch(numbers, limit+1)
	if above == 0 {
		return 0
	}
	return numbers[above-1]
}
