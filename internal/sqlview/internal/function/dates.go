package function

import (
	"database/sql"
	"strconv"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
)

// SQLite's functions for dates know only UTC and the machine's zone. So a compiled
// query hands them a wall clock without an offset: date(x, '+1 day') becomes
// date(asof_wall(x, '+1 day')). No text of the user's reaches them, and so no 'now'.

// moment is a time on the wall clock of the zone, in SQLite's spelling.
type moment struct {
	wall string
	at   instant.Time // None unless it is known which instant that is
}

const wallLayout = "2006-01-02 15:04:05.000000"

func (l *Library) momentAt(at instant.Time) moment {
	return moment{l.zone.WallClock(at).Clamped().Std().Format(wallLayout), at}
}

// instantOf refuses a wall clock that the zone skipped, or showed twice.
func (l *Library) instantOf(m moment) (instant.Time, error) {
	if m.at != instant.None {
		return m.at, nil
	}
	if date, clock, _ := strings.Cut(m.wall, " "); strings.Trim(clock, "0:.") == "" {
		return readTime(l.zone, date) // a day has a start even where it has no midnight
	}
	return readTime(l.zone, m.wall)
}

func (l *Library) wall(args []Value) (Value, error) {
	m, err := l.evaluate(args)
	return m.wall, err
}

func (l *Library) utc(args []Value) (Value, error) {
	m, err := l.evaluate(args)
	if err != nil {
		return nil, err
	}
	at, err := l.instantOf(m)
	return at.Std().Format(wallLayout), err
}

// evaluate returns the moment for a time and its modifiers. Hours, minutes and seconds
// are time that passes, and the others move on the calendar: across a clock change,
// '+1 day' keeps the time of day and '+24 hours' does not.
func (l *Library) evaluate(args []Value) (moment, error) {
	var modifiers []string
	for _, arg := range args[1:] {
		modifier := strings.ToLower(Spell(arg))
		if strings.HasPrefix(modifier, "localtime") || strings.HasPrefix(modifier, "utc") {
			return moment{}, fault.New(fault.Invalid, "the modifier %s reads the machine's time zone, so the answer could not be had again", fault.Quote(modifier)).
				Hint("leave it out: date functions work in the zone of --tz")
		}
		modifiers = append(modifiers, modifier)
	}
	m, modifiers, err := l.start(args[0], modifiers)
	for err == nil && len(modifiers) > 0 {
		run := 1
		for run < len(modifiers) && isElapsed(modifiers[run]) == isElapsed(modifiers[0]) {
			run++
		}
		m, err = l.modify(m, modifiers[:run])
		modifiers = modifiers[run:]
	}
	return m, err
}

func isElapsed(modifier string) bool {
	unit := strings.TrimSuffix(modifier, "s")
	isClock := strings.Contains(modifier, ":") && !strings.Contains(modifier, " ")
	return isClock || strings.HasSuffix(unit, "hour") || strings.HasSuffix(unit, "minute") || strings.HasSuffix(unit, "second") && unit != "subsecond"
}

// lastJulianDay is that of the end of the year 9999.
const lastJulianDay = 5373484.5

// start reads the first argument, and returns the modifiers that it did not need for that.
func (l *Library) start(v Value, modifiers []string) (moment, []string, error) {
	text, number := Spell(v), NumberOf(v)
	if number != nil && len(modifiers) > 0 {
		n, _ := toFloat(number)
		first := modifiers[0]
		switch {
		case first == "unixepoch", first == "auto" && (n < 0 || n >= lastJulianDay):
			m, err := l.fromUTC(number, []string{"unixepoch"})
			return m, modifiers[1:], err
		case first == "julianday", first == "auto":
			wall, err := l.builtin.apply(number, nil)
			return moment{wall: wall}, modifiers[1:], err
		}
	}
	at, err := l.zone.Parse(text)
	if err == nil {
		return l.momentAt(at), modifiers, nil
	}
	asUTC, utcErr := instant.UTC.Parse(text)
	switch {
	case utcErr == nil: // a wall clock that a clock change made unclear still has a date
		return moment{wall: asUTC.Std().Format(wallLayout)}, modifiers, nil
	case number != nil: // a Julian day
		wall, err := l.builtin.apply(number, nil)
		return moment{wall: wall}, modifiers, err
	case len(text) >= len("15:04") && text[2] == ':': // SQLite puts a time of day on this date
		return l.start("2000-01-01 "+text, modifiers)
	case strings.EqualFold(strings.TrimSpace(text), "now"):
		return moment{}, nil, ClockError()
	}
	return moment{}, nil, notATime(err)
}

// ClockError is the refusal of a query that asks what time it is now.
func ClockError() error {
	return fault.New(fault.Invalid, "the query reads the clock for 'now', so its answer could not be had again").
		Hint("write the time out, as in date('2024-03-01')")
}

func (l *Library) modify(m moment, modifiers []string) (moment, error) {
	if !isElapsed(modifiers[0]) {
		if len(modifiers) == 1 && strings.HasPrefix(modifiers[0], "subsec") {
			return m, nil
		}
		wall, err := l.builtin.apply(m.wall, modifiers)
		return moment{wall: wall}, err
	}
	at, err := l.instantOf(m)
	if err != nil {
		return m, err
	}
	return l.fromUTC(at.Std().Format(wallLayout), modifiers)
}

func (l *Library) fromUTC(v Value, modifiers []string) (moment, error) {
	wall, err := l.builtin.apply(v, modifiers)
	if err != nil {
		return moment{}, err
	}
	at, err := instant.UTC.Parse(wall)
	return l.momentAt(at), err
}

// calculator applies modifiers with SQLite's own code, on a connection that it opens when needed.
type calculator struct {
	db         *sql.DB
	statements map[int]*sql.Stmt // by the number of modifiers
}

func (c *calculator) apply(v Value, modifiers []string) (wall string, err error) {
	args := []any{v}
	for _, modifier := range keepingToTheMonth(modifiers) {
		args = append(args, modifier)
	}
	statement, err := c.statement(len(args) - 1)
	if err != nil {
		return "", err
	}
	var result sql.NullString
	if err := statement.QueryRow(args...).Scan(&result); err != nil {
		return "", err
	}
	switch {
	case instant.StartsWithYear(result.String):
		return result.String, nil
	case len(modifiers) == 0:
		return "", fault.New(fault.Invalid, "%s is no time, and no Julian day in the years 1 to 9999", Spell(v)).
			Hint("put a time in quotes; for seconds since 1970, add the modifier 'unixepoch'")
	}
	return "", fault.New(fault.Invalid, "%s gives no time with the modifiers %s", fault.Quote(Spell(v)), fault.List(modifiers)).
		Hint("modifiers look like '+7 days', '-1 month', 'start of year' and 'weekday 1'")
}

// keepingToTheMonth adds 'floor' to each step of months or years for which the query has not chosen.
// So a month before 31 March is the last day of February, where SQLite would run over into March.
func keepingToTheMonth(modifiers []string) (all []string) {
	for i, modifier := range modifiers {
		all = append(all, modifier)
		unit := strings.TrimSuffix(modifier, "s")
		isStep := (strings.HasSuffix(unit, "month") || strings.HasSuffix(unit, "year")) && !strings.HasPrefix(unit, "start of")
		isChosen := i+1 < len(modifiers) && (modifiers[i+1] == "floor" || modifiers[i+1] == "ceiling")
		if isStep && !isChosen {
			all = append(all, "floor")
		}
	}
	return all
}

func (c *calculator) statement(modifiers int) (_ *sql.Stmt, err error) {
	if c.db == nil {
		if c.db, err = sql.Open("sqlite", ":memory:"); err != nil {
			return nil, err
		}
		c.statements = map[int]*sql.Stmt{}
	}
	if c.statements[modifiers] == nil {
		c.statements[modifiers], err = c.db.Prepare("SELECT strftime('%Y-%m-%d %H:%M:%f', ?" + strings.Repeat(", ?", modifiers) + ")")
	}
	return c.statements[modifiers], err
}

func (c *calculator) close() {
	if c.db != nil {
		_ = c.db.Close() // it holds nothing
	}
}

// format refuses what strftime would answer with NULL. Seconds since 1970 cannot be read off a wall clock, so they are filled in.
func format(pattern, seconds Value) (Value, error) {
	var checked strings.Builder
	for rest := Spell(pattern); ; rest = rest[1:] {
		before, after, found := strings.Cut(rest, "%")
		checked.WriteString(before)
		rest = after
		fraction, hasFraction := seconds.(float64)
		switch {
		case !found:
			return checked.String(), nil
		case strings.IndexAny(rest, "deFfGgHIjJklMmPpRSsTUuVWwY%") != 0:
			return nil, fault.New(fault.Invalid, "strftime has no %s", fault.Quote("%"+rest[:min(1, len(rest))])).
				Hint("it has %%Y, %%m, %%d, %%H, %%M, %%S and the others of SQLite")
		case rest[0] != 's':
			checked.WriteString("%" + rest[:1])
		case hasFraction:
			checked.WriteString(strconv.FormatFloat(fraction, 'f', 3, 64))
		default:
			checked.WriteString(Spell(seconds))
		}
	}
}
