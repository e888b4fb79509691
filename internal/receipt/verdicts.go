package receipt

import (
	"context"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/query"
)

// List sends a row for each verdict to an output.
func List(ctx context.Context, s *query.Scope, verdicts []Verdict, request listing.Request, out listing.Output) error {
	own := listing.OwnColumns("receipt", "intact", "stale", "since_commit", "command", "problem", "commit", "blake3")
	askedAt := listing.Column{Name: "asked_at", Time: listing.RecordedAt.Time}
	table, err := s.NewTable(listing.Layout{Before: append(own[:4:4], askedAt), After: own[4:6], Meta: own[6:]}, request)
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
	command, commit, digest := doc.Null, doc.Null, doc.Null
	if r := v.Receipt; r != nil {
		command, commit, digest = doc.Text(r.String()), doc.Int(r.Commit.No), doc.Text(r.Output.BLAKE3)
		row.Recorded = instant.Time(r.AskedAt)
	}
	row.Own = []doc.Value{doc.Text(v.Path), doc.Bool(v.Problem == nil), stale, listing.NumberOrNull(v.Since), command, problem, commit, digest}
	return row
}

// Tally counts verdicts.
type Tally struct {
	NotIntact, Stale int
	// Kept is the other receipts with a typed time that keeps out later knowledge.
	Kept int
}

// Count returns the tally of some verdicts.
func Count(verdicts []Verdict) (t Tally) {
	for _, v := range verdicts {
		if v.Problem != nil {
			t.NotIntact++
		}
		if v.Since != 0 {
			t.Stale++
		} else if v.Problem == nil && len(v.Receipt.Kept()) > 0 {
			t.Kept++
		}
	}
	return t
}
