package cmd

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/source"
	"asof/internal/timeline"
	"asof/internal/write"
)

// This file is what register, amend and recreate share.

const (
	fieldSyntaxHelp = `A FIELD is name=value, typed as a CSV cell would be, or name:=JSON. Names match in any
letter case, and an empty value removes the field.`
	fieldHelp = fieldSyntaxHelp + `
The change is a patch: fields that it does not name stay.`
)

type editFlags struct {
	commitFlags
	shown                 readFlags
	data                  string
	replace, end, retract bool
	expectSeq             int64
}

func (f *editFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&f.data, "data", "", "the fields as a JSON object: `JSON|@FILE|-`")
	flags.BoolVar(&f.replace, "replace", false, "make the fields the whole state, in place of a patch")
	flags.BoolVar(&f.end, "end", false, "end the entity, in place of fields")
	flags.Int64Var(&f.expectSeq, "expect-seq", 0, "fail unless the entity's latest snapshot has this `SEQ` (0: it has none)")
	f.addEvent(c)
	f.shown.addFields(c)
}

func addUntilFlag(c *cobra.Command) {
	c.Flags().String("until", "", "the change holds only up to `TIME`, or forever, at every point on the way")
}

func needsID(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("the ID of an entity is missing")
	}
	return nil
}

func (a *app) runEdit(c *cobra.Command, f *editFlags, verb timeline.Verb, args []string) error {
	edit := &write.Edit{ID: args[0], Request: timeline.Request{
		Verb: verb, HasData: len(args) > 1 || c.Flags().Changed("data"), Replace: f.replace, End: f.end, Retract: f.retract,
	}}
	var errs [5]error
	errs[0] = timeline.CheckID(edit.ID)
	edit.Valid, errs[1] = a.timeFlag(c, "valid-at")
	edit.MoveTo, errs[2] = a.timeFlag(c, "move-to")
	if until := c.Flag("until"); until != nil && strings.EqualFold(until.Value.String(), "forever") {
		edit.Until = instant.At(instant.Forever)
	} else {
		edit.Until, errs[3] = a.timeFlag(c, "until")
	}
	edit.Assignments, errs[4] = a.assignments(c, f, args[1:])
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return a.applyEvent(c, f, write.Event{Edit: edit})
}

func (a *app) assignments(c *cobra.Command, f *editFlags, fields []string) (all []source.Assignment, err error) {
	if c.Flags().Changed("data") {
		text, err := a.textArgument(c, f.data)
		if err != nil {
			return nil, err
		}
		from, isFile := strings.CutPrefix(f.data, "@")
		if !isFile {
			from = "--data"
		}
		if all, err = source.ParseData(from, text); err != nil {
			return nil, err
		}
	}
	for _, text := range fields {
		assignment, err := source.ParseAssignment(text)
		if err != nil {
			return nil, err
		}
		all = append(all, assignment)
	}
	return all, nil
}

func (a *app) applyEvent(c *cobra.Command, f *editFlags, event write.Event) (err error) {
	if event.Recorded, err = a.timeFlag(c, "recorded-at"); err != nil {
		return err
	}
	if f.expectSeq < 0 {
		return usage("--expect-seq takes a seq, or 0 for an entity that has none")
	}
	if c.Flags().Changed("expect-seq") {
		event.ExpectSeq = &f.expectSeq
	}
	if a.job != nil {
		return a.job.Queue(c.Context(), a.request(c, &f.commitFlags), event)
	}
	var written *write.Written
	var table *listing.Table
	a.creates = true
	outcome, err := a.commit(c, &f.commitFlags, func(w *write.Writer) (err error) {
		if written, err = w.Apply(c.Context(), event); err != nil {
			return err
		}
		// A mistake in --fields must show before the commit.
		table, err = a.writtenTable(written.Fields, f.shown.request)
		return err
	})
	if err != nil {
		return a.advise(c, err)
	}
	headline := a.headline(outcome)
	rows := make([]listing.Row, len(written.Snapshots))
	for i := range rows {
		rows[i].SetRecord(&written.Snapshots[i].Record)
		rows[i].Type, rows[i].Commit, rows[i].Projected = written.Snapshots[i].Type, cmp.Or(written.Snapshots[i].Earlier, &outcome.Commit), outcome.Commit.ProjectedAt
	}
	out := render.New(a.stdout, a.renderOptions(query.Pin{Recorded: outcome.Now, Projected: outcome.Projected()}))
	if err := table.Write(c.Context(), listing.Fixed(rows), out); err != nil {
		return err
	}
	if err := out.Close(a.outcomeJSON(outcome)[0]); err != nil {
		return err
	}
	a.sayGuarded(out)
	a.sayUnsaid(written.Unsaid)
	a.sayNewFields(written.NewFields)
	a.say("%s: %s", headline, fault.Count(len(written.Snapshots), "snapshot"))
	if edit := event.Edit; edit != nil && len(written.Snapshots) == 0 && outcome.Commit.No != 0 {
		if edit.Request.End {
			a.say("%s was already absent at that time", fault.Quote(edit.ID))
		}
		a.say("no state changes, but the change is kept: it counts if an earlier point is corrected")
		if edit.Request.Verb == timeline.Recreate && !edit.Until.IsZero() && edit.Until.Fixed != instant.Forever {
			a.sayHowToShorten(c, edit, written.HasLongerUntil)
		}
	}
	return nil
}

// writtenTable returns the table for new snapshots with some fields. One for a person has few other columns, unless they are named.
func (a *app) writtenTable(names []string, request listing.Request) (*listing.Table, error) {
	fields := make([]field.Field, len(names))
	for i, name := range names {
		fields[i] = field.Field{Name: name, Forms: doc.AnyForm}
	}
	if a.format == render.Table && len(request.Fields) == 0 {
		request.Fields = []string{"_id", "_valid_at", "*", "_ended", "_operation"}
	}
	return listing.New(listing.Env{Zone: a.zone}, query.SnapshotLayout(fields), request)
}

func (a *app) sayNewFields(names []string) {
	if len(names) > 0 {
		a.say("new to the type: %s", fault.List(names))
	}
}

// sayHowToShorten follows an --until that changed nothing, as the change already held for longer.
func (a *app) sayHowToShorten(c *cobra.Command, edit *write.Edit, hasLongerUntil bool) {
	s, at, until := spell(c), c.Flag("valid-at").Value.String(), c.Flag("until").Value.String()
	if hasLongerUntil {
		a.say("hint: --until does not shorten an earlier one; to do that, retract the point and give it again: %s && %s",
			s.command("recreate", []string{edit.ID}, "--valid-at", at, "--retract"),
			s.command("recreate", append([]string{edit.ID}, s.Fields...), append(s.Change, "--valid-at", at)...))
	} else if !edit.Request.End {
		a.say("hint: --until does not move the end of a period; import its row with the new end or, to end the entity sooner: %s", s.command("recreate", []string{edit.ID}, "--end", "--valid-at", until))
	}
}

func (a *app) sayUnsaid(all []write.Unsaid) {
	for _, unsaid := range all {
		var parts []string
		if unsaid.End {
			parts = append(parts, "that it ends")
		}
		for _, m := range unsaid.Fields {
			parts = append(parts, m.Name+"="+fault.Shorten(string(m.Value)))
		}
		a.say("the point of %s at %s no longer says: %s", fault.Quote(unsaid.ID), a.zone.Format(unsaid.At), strings.Join(parts, ", "))
	}
}
