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
	basis := t.scope.Basis
	seqs, err := p.seqsIn(basis, start.LastSeq)
	if err != nil {
		return err
	}
	no, err := p.lastSuspect(basis, seqs, p.Latest.Head.No)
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
		no, err = p.lastSuspect(basis, seqs, no-1)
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

// seqsIn returns, in order, the entries after a seq that an answer would now be made of, if it has a basis.
func (p *Replayer) seqsIn(basis *query.Basis, afterSeq int64) (seqs []int64, err error) {
	if basis == nil || afterSeq == p.Latest.LastSeq {
		return nil, nil
	}
	for _, stream := range slices.Compact(basis.Streams) {
		err := p.Latest.Entities(stream, basis.IDs, func(_ string, refs []timeline.Ref) error {
			for _, ref := range refs {
				if ref.Seq > afterSeq && ref.Valid <= basis.LastValid {
					seqs = append(seqs, ref.Seq)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(seqs)
	return seqs, nil
}

// lastSuspect returns the last commit, up to a number, that may have changed an answer, or 0. Without a basis any may have.
// With one, most are about other entities or later valid times: only those that wrote the seqs count, or changed the catalog.
func (p *Replayer) lastSuspect(basis *query.Basis, seqs []int64, no int64) (int64, error) {
	if basis == nil || no == 0 {
		return no, nil
	}
	commit, err := p.Latest.Commit(no)
	if err != nil {
		return 0, err
	}
	writer, err := p.Latest.CommitOf(floor(seqs, commit.LastSeq))
	return max(writer, floor(p.catalogCommits, no)), err
}

// floor returns the last of some rising numbers that is not above a limit, or 0.
func floor(numbers []int64, limit int64) int64 {
	above, _ := slices.BinarySearch(numbers, limit+1)
	if above == 0 {
		return 0
	}
	return numbers[above-1]
}
