package proptest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// parcel is a write whose events may be recorded at any time in the past.
type parcel struct {
	kind   string
	whole  command
	events []event // one for each recorded time
	commit int
}

// event is a command that tells a register just one recorded time of a parcel.
type event struct {
	command
	recorded moment
	commit   int
}

// courier makes random parcels. It knows nothing of the model, so many are refused.
type courier struct {
	*trial
	ids    []string
	kinds  []func(*courier) parcel
	taken  map[moment]bool // the recorded times of imports, which may not contradict each other
	logged []object        // the rows of a log that grows, and comes whole each time
	dumped map[string]object
	points map[string]map[moment]object // of the last vintage
}

const lastPoint moment = 9

func newCourier(tr *trial) *courier {
	c := &courier{trial: tr, ids: []string{"e1", "e2", "e3"}, taken: map[moment]bool{}, dumped: map[string]object{}, points: map[string]map[moment]object{}}
	imports := []func(*courier) parcel{
		(*courier).log, (*courier).growingLog, (*courier).periods, (*courier).dumps, (*courier).vintages, (*courier).table,
	}
	// With few kinds in one history, those meet more often.
	c.kinds = slices.Concat([]func(*courier) parcel{(*courier).edit, (*courier).edit, (*courier).edit, (*courier).edit, (*courier).repair, (*courier).job}, slices.Repeat(imports[tr.seed%len(imports):][:1], 3), some(tr, 4, imports...))
	return c
}

func (c *courier) next() parcel { return pick(c.trial, c.kinds...)(c) }

func (c *courier) past() moment {
	for {
		if at := c.between(opening-200, c.now-1); !c.taken[at] {
			c.taken[at] = true
			return at
		}
	}
}

// at returns a parcel of one event, which is recorded now or in the past.
func (c *courier) at(kind string, told command) parcel {
	recorded := c.now
	if c.chance(45) {
		recorded = c.past()
		told = told.recordedAt(recorded)
	}
	c.taken[recorded] = true
	return parcel{kind: kind, whole: told, events: []event{{command: told, recorded: recorded}}}
}

// stacked returns a parcel of rows that mostly have one recorded time, and at times several in a column.
func (c *courier) stacked(kind string, flags []string, rows func() []object) parcel {
	told := line("import", "-").with(flags...)
	if c.chance(70) || slices.Contains(flags, "skip") { // which depends on the fields of the whole file
		told.stdin = jsonLines(rows())
		if slices.Contains(flags, "--valid-col") { // vintages have to say when
			recorded := c.past()
			told = told.recordedAt(recorded)
			return parcel{kind: kind, whole: told, events: []event{{command: told, recorded: recorded}}}
		}
		return c.at(kind, told)
	}
	d := parcel{kind: kind, whole: told}
	for range 3 {
		recorded := c.past()
		told.stdin = jsonLines(mapped(rows(), func(row object) object { return joined(row, object{"recorded_at": recorded.String()}) }))
		d.whole.stdin += told.stdin
		d.events = append(d.events, event{command: told, recorded: recorded})
	}
	return d
}

func (c *courier) data() object {
	data := object{}
	for _, name := range some(c.trial, 2, fieldNames...) {
		data[name] = pick(c.trial, values(`1, 2, 3, "x", {"y": 1}`)...)
	}
	return data
}

func (c *courier) step(verbs ...verb) step {
	s := step{id: pick(c.trial, c.ids...), verb: pick(c.trial, verbs...), at: c.between(1, lastPoint)}
	if history := c.rowsAt(pin{}, "history"); len(history) > 0 && s.verb != register && c.chance(75) {
		point := pick(c.trial, history...)
		s.id, s.at = idOf(point), momentOf(point["_valid_at"])
	}
	switch s.verb {
	case retract:
	case move:
		s.moveTo = 1 + s.at + pick[moment](c.trial, -2, 0, 1)
		s.moveTo = cmp.Or(s.moveTo, 3)
		if c.chance(30) {
			s.data = c.data()
		}
	default:
		s.kind = pick(c.trial, patch, patch, patch, patch, replace, end)
		if s.kind != end {
			s.data = c.data()
		}
		if s.verb != amend && c.chance(30) {
			s.until = pick(c.trial, s.at+1, s.at+4, forever)
		}
	}
	return s
}

func (c *courier) edit() parcel {
	s := c.step(register, register, amend, amend, amend, recreate, recreate, retract, move, move)
	kind := string(s.verb)
	if s.until != unset {
		kind = "until"
	}
	return c.at(kind, s.command().with("--event-type", pick(c.trial, "sale", "survey")))
}

// repair keeps to one entity, as the index of a rewritten point counts on from those of other entities.
func (c *courier) repair() parcel {
	told, id := line("recreate", "--steps", "-"), ""
	for range 2 {
		s := c.step(amend, recreate, recreate, recreate, retract, move)
		id = cmp.Or(id, s.id)
		told.stdin += jsonLines([]object{joined(s.options(), object{"id": id, "op": s.commandName()})})
	}
	return c.at("repair", told)
}

// rows returns some rows, each at a point of its own.
func (c *courier) rows() (rows []object) {
	for _, id := range some(c.trial, 2, c.ids...) {
		for _, at := range some(c.trial, 3, moment(1), 2, 3, 4, 5, 6, 7, 8) {
			rows = append(rows, joined(c.data(), object{"id": id, "valid_at": at.String()}))
		}
	}
	return rows
}

func (c *courier) logFlags() []string {
	return []string{"--on-ended", pick(c.trial, "revive", "revive", "skip"), "--on-duplicate", "last"}
}

func (c *courier) log() parcel {
	flags := c.logFlags()
	if c.chance(25) {
		flags = append(flags, "--replace")
	}
	return c.stacked("log", append(flags, "--end-when", "a=3"), c.rows)
}

func (c *courier) growingLog() parcel {
	c.logged = append(c.logged, c.rows()[0])
	told := line("import", "-").with(c.logFlags()...)
	told.stdin = jsonLines(c.logged)
	return c.at("growing log", told)
}

func (c *courier) withEnds(rows []object, mayBeOpen bool) []object {
	return mapped(rows, func(row object) object {
		end := momentOf(row["valid_at"]) + c.between(1, 3)
		if mayBeOpen && c.chance(30) {
			end = forever
		}
		return joined(row, object{"valid_to": end.cell()})
	})
}

// periods has open ones only in files of one recorded time, as a period resumes an open one of its own file.
func (c *courier) periods() parcel {
	flags := append(c.logFlags(), "--ends", "exclusive", "--until-col", "valid_to")
	if c.chance(50) {
		return c.stacked("periods", flags, func() []object {
			return mapped(c.withEnds(c.rows(), false), func(row object) object { return joined(object{"a": 1, "b": 1, "c": 1}, row) })
		})
	}
	told := line("import", "-").with(flags...)
	told.stdin = jsonLines(c.withEnds(c.rows(), true))
	return c.at("periods", told)
}

func (c *courier) dumps() parcel {
	told := line("import", "-", "--sync", "--dump-col", "day", "--max-ends", "100%")
	for _, day := range some(c.trial, 2, moment(2), 4, 6, 8) {
		c.dumped[pick(c.trial, c.ids...)] = c.data()
		if len(c.dumped) > 1 && c.chance(25) {
			delete(c.dumped, pick(c.trial, c.ids...))
		}
		for _, id := range slices.Sorted(maps.Keys(c.dumped)) {
			told.stdin += jsonLines([]object{joined(c.dumped[id], object{"id": id, "day": day.String()})})
		}
	}
	return c.at("dump", told)
}

func (c *courier) vintages() parcel {
	flags, isPartial := []string{"--sync", "--valid-col", "valid_at", "--max-ends", "100%"}, c.chance(40)
	if isPartial {
		flags = append(flags, "--partial")
	}
	return c.stacked("vintage", flags, func() (rows []object) {
		revised := pick(c.trial, c.ids...)
		if c.points[revised] == nil {
			c.points[revised] = map[moment]object{}
		}
		delete(c.points[revised], c.between(1, lastPoint))
		c.points[revised][c.between(1, lastPoint)] = c.data()
		for _, id := range slices.Sorted(maps.Keys(c.points)) {
			for _, at := range slices.Sorted(maps.Keys(c.points[id])) {
				if !isPartial || id == revised {
					rows = append(rows, joined(c.points[id][at], object{"id": id, "valid_at": at.String()}))
				}
			}
		}
		return rows
	})
}

// table has both kinds of period. Its rows stop being held a moment after they start, so that no other event comes between.
func (c *courier) table() parcel {
	recorded := c.past()
	for c.taken[recorded+1] || recorded+1 == c.now {
		recorded = c.past()
	}
	c.taken[recorded+1] = true
	told := line("import", "-", "--recorded-until-col", "held_to", "--until-col", "valid_to", "--ends", "exclusive")
	told.stdin = jsonLines(mapped(c.withEnds(c.rows(), true), func(row object) object {
		return joined(row, object{"recorded_at": recorded.String(), "held_to": pick(c.trial, recorded+1, forever).cell()})
	}))
	return parcel{kind: "table", whole: told, events: []event{{command: told, recorded: recorded}}}
}

// job is some parcels as one commit. Either each line has its own recorded time, or all have none.
func (c *courier) job() parcel {
	isNow, job := c.chance(40), parcel{kind: "job", whole: line("apply", "-")}
	for len(job.events) < 3 {
		p := c.next()
		hasTime := p.events[0].recorded != c.now
		// In another position a register needs another verb, which the lines of a job cannot be given one by one.
		if p.kind == "job" || hasTime == isNow || isNow && p.whole.args[0] == string(register) {
			continue
		}
		job.whole.stdin += c.jobLine(p.whole)
		job.events = append(job.events, p.events...)
	}
	if isNow {
		job.events = []event{{command: job.whole, recorded: c.now}}
	}
	return job
}

// jobLine returns a command as a line of a job, with what it had on stdin in a file.
func (tr *trial) jobLine(c command) string {
	args := slices.Clone(c.args)
	if i := slices.Index(args, "-"); i >= 0 {
		args[i] = filepath.Join(tr.t.TempDir(), "input")
		if err := os.WriteFile(args[i], []byte(c.stdin), 0o600); err != nil {
			tr.t.Fatal(err)
		}
		tr.journal = append(tr.journal, "# "+args[i]+" has\n"+c.stdin)
	}
	return toJSON(args) + "\n"
}

// inOtherPosition returns the forms that a register takes when it is no longer last.
func (e event) inOtherPosition() (forms []command) {
	hasUntil := slices.ContainsFunc(e.args, func(arg string) bool { return strings.HasPrefix(arg, "--until") })
	for _, v := range []verb{amend, recreate} {
		if e.args[0] == string(register) && (v != amend || !hasUntil) {
			forms = append(forms, line(string(v)).with(e.args[1:]...))
		}
	}
	return forms
}
