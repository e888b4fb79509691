package cmd

import (
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/query"
	"asof/internal/render"
)

func (a *app) renderOptions(pin query.Pin) render.Options {
	return render.Options{
		Format: a.format, Raw: a.raw, Zone: a.zone, TerminalWidth: a.screen.TerminalWidth, Stopped: a.stdout.cause,
		Head: []doc.Member{member("as_of", a.pinJSON(pin))},
	}
}

// finish ends the output of a listing, which also stands if only some of the ids were not found.
func (a *app) finish(out *render.Writer, listErr error, pin string, tail ...doc.Member) error {
	if listErr != nil && (fault.KindOf(listErr) != fault.NotFound || out.Rows() == 0) {
		return listErr
	}
	if err := out.Close(tail...); err != nil {
		return err
	}
	a.sayGuarded(out)
	if a.format == render.Table && out.Rows() == 0 {
		a.say("no rows")
	}
	if a.format != render.JSON {
		a.say("pin: %s", pin)
	}
	return listErr
}

func (a *app) sayDoubts(out *render.Writer, scope *query.Scope) {
	if out.Rows() == 0 {
		a.sayHints(scope.Doubts)
	}
}

func (a *app) sayHints(hints []string) {
	if a.format == render.JSON {
		return
	}
	for _, hint := range hints {
		a.say("hint: %s", hint)
	}
}

// sayGuarded says which cells were changed to suit a spreadsheet.
func (a *app) sayGuarded(out *render.Writer) {
	for _, note := range out.Notes() {
		a.say("%s", note)
	}
}

func (a *app) timeJSON(t instant.Time) doc.Value {
	if t == instant.None {
		return doc.Null
	}
	return doc.Text(a.zone.Format(t))
}

func (a *app) pinJSON(pin query.Pin) doc.Value {
	return render.Object(member("valid_at", a.timeJSON(pin.Valid)), member("recorded_at", a.timeJSON(pin.Recorded)), member("projected_at", a.timeJSON(pin.Projected)))
}

// pinLine returns a pin as flags to paste.
func (a *app) pinLine(pin query.Pin) string { return a.pinTimes("", pin) + a.pinSettings(pin) }

// pinSettings returns the flags for the settings that an answer depends on, and that another machine may lack.
func (a *app) pinSettings(pin query.Pin) (flags string) {
	if a.zone != instant.UTC {
		flags += " --tz " + printable.Command([]string{a.zone.String()})
	}
	if pin.Type != "" {
		flags += " " + printable.Flag("type", pin.Type)
	}
	return flags
}

func (a *app) pinTimes(prefix string, pin query.Pin) string {
	var flags []string
	for i, t := range []instant.Time{pin.Valid, pin.Recorded, pin.Projected} {
		if t != instant.None {
			flags = append(flags, "--"+prefix+[]string{"valid-at", "recorded-at", "projected-at"}[i], a.zone.Format(t))
		}
	}
	return strings.Join(flags, " ")
}
