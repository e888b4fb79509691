package receipt

import (
	"context"
	"strings"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/query"
)

// List sends a row for each verdict to an output.
func List(ctx context.Context, s *query.Scope, verdicts []Verdict, request listing.Request, out listing.Output) error {
	own := listing.OwnColumns("receipt", "intact", "stale", "since_commit", "command", "pinned_by", "problem", "commit", "blake3")
	askedAt := listing.Column{Name: "asked_at", Time: listing.RecordedAt.Time}
	table, err := s.NewTable(listing.Layout{Before: append(own[:4:4], askedAt), After: own[4:7], Meta: own[7:]}, request)
	if err != nil {
		return err
	}
	rows := make([]listing.Row, len(verdicts))
	for i := range verdicts {
		rows[i] = verdicts[i].row()
	}
	return table.Write(ctx, listing.Fixed(rows), out)
}

func (v *Verdict) row() (row listing.Row) {
	stale, problem := doc.Null, doc.Null
	if v.IsCompared {
		stale = doc.Bool(v.Since != 0)
	}
	if v.Problem != nil {
		problem = doc.Text(v.Problem.Error())
	}
	command, pinnedBy, commit, digest := doc.Null, doc.Null, doc.Null, doc.Null
	if r := v.Receipt; r != nil {
		command, commit, digest = doc.Text(r.String()), doc.Int(r.Commit.No), doc.Text(r.Output.BLAKE3)
		row.Recorded = r.answeredAt()
		if kept := r.Kept(); len(kept) > 0 {
			pinnedBy = doc.Text(strings.Join(kept, ", "))
		}
	}
	row.Own = []doc.Value{doc.Text(v.Path), doc.Bool(v.IsIntact), stale, listing.NumberOrNull(v.Since), command, pinnedBy, problem, commit, digest}
	return row
}

// Tally counts verdicts.
type Tally struct {
	NotIntact, Stale int
	// NotCompared is the intact receipts of which the register cannot tell whether they are stale.
	NotCompared int
	// Pinned is the receipts that are not stale, and have a typed time that keeps out later knowledge.
	Pinned int
}

// Count returns the tally of some verdicts.
func Count(verdicts []Verdict) (t Tally) {
	for _, v := range verdicts {
		if !v.IsIntact {
			t.NotIntact++
		}
		switch {
		case v.Since != 0:
			t.Stale++
		case !v.IsIntact:
		case !v.IsCompared:
			t.NotCompared++
		case len(v.Receipt.Kept()) > 0:
			t.Pinned++
		}
	}
	return t
}
