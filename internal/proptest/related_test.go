package proptest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// The estate has three related types. Ids that spell numbers are there to be matched by spelling.
var (
	estateTypes = []string{"person", "house", "interest"}
	estateIDs   = map[string][]string{"person": {"p1", "p2", "7"}, "house": {"h1", "h2", "h3"}, "interest": {"i1", "i2", "i3"}}
)

const (
	estateHorizon moment = 8
	estateOpening        = opening - 1000 // the first recorded time
)

// cut is the states of each stream at one pin, by id, each with its _id.
type cut map[string]map[string]object

func (c cut) lookUp(source string, id any) object {
	if id == nil {
		return nil
	}
	return c[source][spelling(id)]
}

func (c cut) gather(source, name, id string) (members []object) {
	for _, member := range slices.Sorted(maps.Keys(c[source])) {
		if value := c[source][member][name]; value != nil && spelling(value) == id {
			members = append(members, c[source][member])
		}
	}
	return members
}

// linkedVersion is a version of a projection, and the same in Go.
type linkedVersion struct {
	jq    string
	links []string
	apply func(c cut, id string, state object) object
}

type linkedProjection struct {
	name, typeName string
	versions       []linkedVersion
}

func number(n int) json.Number { return json.Number(fmt.Sprint(n)) }

func sumOf(states []object, name string) json.Number {
	sum := 0
	for _, state := range states {
		sum += integer(state[name])
	}
	return number(sum)
}

func idsOf(states []object) []any {
	return mapped(states, func(state object) any { return state["_id"] })
}

// estateProjections each come after their sources. The first version of each gives the fields that later ones link by.
var estateProjections = []linkedProjection{
	{"card", "house", []linkedVersion{
		{`{owner, name: $who.name, value}`, []string{"--lookup", "who=person:owner"}, func(c cut, _ string, s object) object {
			return object{"owner": s["owner"], "name": c.lookUp("person", s["owner"])["name"], "value": s["value"]}
		}},
		{`{owner, value: 1}`, nil, func(_ cut, _ string, s object) object { return object{"owner": s["owner"], "value": number(1)} }},
		{
			`select($who == null or $who.name != "name0_p1") | {owner: ($who._id // "p2"), value: ($held | length), of: $id}`,
			[]string{"--lookup", "who=person:owner", "--gather", "held=interest:house"},
			func(c cut, id string, s object) object {
				who := c.lookUp("person", s["owner"])
				if who["name"] == "name0_p1" {
					return nil
				}
				return object{"owner": cmp.Or(who["_id"], any("p2")), "value": number(len(c.gather("interest", "house", id))), "of": id}
			},
		},
	}},
	{"wealth", "person", []linkedVersion{
		{`{total: ([$cards[].value] | add // 0), houses: [$cards[]._id]}`, []string{"--gather", "cards=card:owner"}, func(c cut, id string, _ object) object {
			cards := c.gather("card", "owner", id)
			return object{"total": sumOf(cards, "value"), "houses": idsOf(cards)}
		}},
		{`select($houses == []) | {total: 0, name}`, []string{"--gather", "houses=house:owner"}, func(c cut, id string, s object) object {
			if len(c.gather("house", "owner", id)) > 0 {
				return nil
			}
			return object{"total": number(0), "name": s["name"]}
		}},
	}},
	{"stake", "interest", []linkedVersion{
		{`{total: $w.total, name: $c.name}`, []string{"--lookup", "w=wealth:person", "--lookup", "c=card:house"}, func(c cut, _ string, s object) object {
			return object{"total": c.lookUp("wealth", s["person"])["total"], "name": c.lookUp("card", s["house"])["name"]}
		}},
		{`{same: [$i.house, $all[]._id]}`, []string{"--lookup", "i=interest:_id", "--gather", "all=interest:_id"}, func(_ cut, id string, s object) object {
			return object{"same": []any{s["house"], id}}
		}},
		{`{beside: [$others[]._id]}`, []string{"--gather", "others=interest:parent"}, func(c cut, id string, _ object) object {
			return object{"beside": idsOf(c.gather("interest", "parent", id))}
		}},
	}},
}

// estateConstraint is a constraint, and a test of one cut for its breach.
type estateConstraint struct {
	typeName, kind, target string
	fields                 []string
}

var estateConstraints = []estateConstraint{
	{"house", "ref", "person", []string{"owner"}},
	{"interest", "ref", "interest", []string{"parent"}},
	{"house", "unique", "", []string{"plot"}},
	{"interest", "unique", "", []string{"house", "person"}},
}

func (k estateConstraint) flags() []string {
	return []string{"--type", k.typeName, "--" + k.kind, strings.TrimSuffix(strings.Join(k.fields, ",")+"="+k.target, "=")}
}

func (k estateConstraint) isBrokenIn(c cut) bool {
	seen := map[string]bool{}
	for _, state := range c[k.typeName] {
		values := mapped(k.fields, func(name string) string { return spelling(state[name]) })
		if slices.Contains(values, "") {
			continue
		}
		if k.kind == "ref" && c[k.target][values[0]] == nil || k.kind == "unique" && seen[toJSON(values)] {
			return true
		}
		seen[toJSON(values)] = true
	}
	return false
}

// estate writes at random to related types.
type estate struct {
	*trial
	recorded       moment // of the latest write that was not late
	commits        []moment
	hasProjections bool
}

// in returns the estate in a copy of its register.
func (e *estate) in(extract *trial) *estate {
	copied := *e
	copied.trial, copied.commits = extract, slices.Clone(e.commits)
	return &copied
}

func newEstate(tr *trial) *estate {
	e := &estate{trial: tr, recorded: estateOpening}
	for _, typeName := range estateTypes {
		args := []string{"register", estateIDs[typeName][0], "--type", typeName, "--valid-at", moment(1).String(), "--recorded-at", e.recorded.String()}
		first := map[string][]string{"person": {"name=name1_p1"}, "house": {"owner=p1", "plot=1", "value=1"}, "interest": {"person=p1", "house=h1", "parent=i1"}}
		e.attempt(line(args...).with(first[typeName]...))
	}
	return e
}

// attempt runs a write that the register may refuse, and returns its stderr if it does.
func (e *estate) attempt(c command) (refusal string) {
	e.t.Helper()
	e.last = c
	result := e.register.Pipe(c.stdin, append([]string{"-o", "json"}, c.args...)...)
	switch result.Status {
	case statusDone:
		if commit := e.parseAnswer(result.Stdout).Commit; commit != 0 {
			e.journal = append(e.journal, fmt.Sprintf("# at %s, commit %d\n%s", e.now, commit, c))
			e.tick()
			e.commits = append(e.commits, e.now)
		}
		return ""
	case statusInvalid, statusNotFound, statusConflict:
		return result.Stderr
	}
	e.failf("status %d\n%s", result.Status, result.Stderr)
	return ""
}

func (e *estate) randomFields(typeName, id string) map[string]string {
	orNone := func(values ...string) string {
		if e.chance(12) {
			return ""
		}
		return pick(e.trial, values...)
	}
	switch typeName {
	case "person":
		return map[string]string{"name": fmt.Sprintf("name%d_%s", e.IntN(3), id)}
	case "house":
		return map[string]string{"owner": orNone(estateIDs["person"]...), "plot": orNone("1", "2", "3", "4", "5"), "value": fmt.Sprint(e.IntN(4))}
	}
	return map[string]string{"person": orNone(estateIDs["person"]...), "house": orNone(estateIDs["house"]...), "parent": orNone(estateIDs["interest"]...)}
}

// randomRecorded moves on in recorded time, stays, or is late.
func (e *estate) randomRecorded() []string {
	if e.chance(25) {
		return []string{"--late", "--recorded-at", e.between(estateOpening, e.recorded).String()}
	}
	e.recorded += moment(e.IntN(2))
	return []string{"--recorded-at", e.recorded.String()}
}

func (e *estate) randomEdit() command {
	typeName := pick(e.trial, estateTypes...)
	id, valid := pick(e.trial, estateIDs[typeName]...), e.between(1, estateHorizon)
	c := line("recreate", id, "--type", typeName, "--valid-at", valid.String()).with(e.randomRecorded()...)
	switch e.IntN(10) {
	case 0:
		return c.with("--end")
	case 1:
		return c.with("--retract")
	case 2:
		return c.with("--move-to", e.between(1, estateHorizon).String())
	case 3:
		c = c.with("--until", e.between(valid+1, estateHorizon+1).String())
	}
	fields := e.randomFields(typeName, id)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		c = c.with(name + "=" + fields[name])
	}
	return c
}

func (e *estate) randomLog() command {
	typeName := pick(e.trial, estateTypes...)
	names := slices.Sorted(maps.Keys(e.randomFields(typeName, "")))
	text := "id,valid_at,recorded_at," + strings.Join(names, ",") + "\n"
	for range 1 + e.IntN(5) {
		id := pick(e.trial, estateIDs[typeName]...)
		fields := e.randomFields(typeName, id)
		e.recorded += moment(e.IntN(2))
		cells := mapped(names, func(name string) string { return fields[name] })
		text += fmt.Sprintf("%s,%s,%s,%s\n", id, e.between(1, estateHorizon), e.recorded, strings.Join(cells, ","))
	}
	return command{[]string{"import", "-", "--type", typeName, "--on-ended", "revive"}, text}
}

// randomSteps is one commit that writes to several types.
func (e *estate) randomSteps() command {
	var steps []object
	for _, typeName := range some(e.trial, 3, estateTypes...) {
		id, data := pick(e.trial, estateIDs[typeName]...), object{}
		for name, cell := range e.randomFields(typeName, id) {
			if data[name] = cell; cell == "" {
				data[name] = nil
			} else if name == "value" {
				data[name] = json.Number(cell)
			}
		}
		steps = append(steps, object{"type": typeName, "id": id, "op": "recreate", "valid_at": e.between(1, estateHorizon).String(), "data": data})
	}
	return command{append([]string{"recreate", "--steps", "-"}, e.randomRecorded()...), jsonLines(steps)}
}

func (e *estate) randomSingleWrite() command {
	return pick(e.trial, e.randomEdit, e.randomEdit, e.randomEdit, e.randomLog, e.randomSteps)()
}

// randomJob may start with a revert. An assert or a new version has the projections run half way.
func (e *estate) randomJob() command {
	var text strings.Builder
	if e.chance(15) {
		text.WriteString(e.jobLine(e.randomRevert()))
	}
	for range 2 + e.IntN(3) {
		text.WriteString(e.jobLine(e.randomSingleWrite()))
		if e.chance(25) {
			text.WriteString("assert SELECT 1 WHERE false\n")
		}
		if e.hasProjections && e.chance(10) {
			text.WriteString(e.jobLine(e.randomVersion()))
		}
	}
	return command{[]string{"apply", "-"}, text.String()}
}

func (e *estate) randomWrite() command {
	return pick(e.trial, e.randomSingleWrite, e.randomSingleWrite, e.randomJob)()
}

func (e *estate) randomRevert() command {
	last := len(e.commits)
	from := pick(e.trial, last, 1+e.IntN(last), max(1, last-e.IntN(4)))
	return line("revert", fmt.Sprintf("%d..%d", from, min(last, from+pick(e.trial, 0, 0, 1))))
}

func (p linkedProjection) set(name string, v linkedVersion) command {
	return line("projection", "set", name, "--type", p.typeName, "--jq", v.jq).with(v.links...)
}

func (e *estate) randomVersion() command {
	p := pick(e.trial, estateProjections...)
	return p.set(p.name, pick(e.trial, p.versions...))
}

// grow takes random steps, and calls check after each that made a commit.
func (e *estate) grow(check func()) {
	e.hasProjections = true
	for _, p := range estateProjections {
		e.attempt(p.set(p.name, p.versions[0]))
	}
	for range *steps {
		c := pick(e.trial, e.randomWrite, e.randomWrite, e.randomWrite, e.randomWrite, e.randomRevert, e.randomVersion)()
		before := len(e.commits)
		if e.attempt(c); len(e.commits) > before {
			e.seen.note(c.args[0])
			e.noteIf(slices.Contains(c.args, "--late"), "a late write")
			check()
		}
	}
}

// surface returns the rows of a stream at every valid and recorded time, as of a projected time.
func (e *estate) surface(projected moment, source ...string) map[pin]map[string]object {
	e.t.Helper()
	batch := "id,valid_at,recorded_at\n"
	var pins []pin
	for recorded := estateOpening - 1; recorded <= e.recorded; recorded++ {
		for valid := moment(1); valid <= estateHorizon+1; valid++ {
			pins = append(pins, pin{valid: valid, recorded: recorded})
		}
	}
	ids := estateIDs[source[1]]
	for _, p := range pins {
		for _, id := range ids {
			batch += fmt.Sprintf("%s,%s,%s\n", id, p.valid, p.recorded)
		}
	}
	e.last = command{slices.Concat([]string{"query", "--batch", "-", "-o", "jsonl", "--projected-at", projected.String()}, source), batch}
	result := e.register.Pipe(batch, e.last.args...)
	rows := map[pin]map[string]object{}
	if result.Status == statusNotFound {
		return rows
	} else if result.Status != statusDone {
		e.failf("status %d\n%s", result.Status, result.Stderr)
	}
	for i, row := range e.parseLines(result.Stdout) {
		p := pins[i/len(ids)]
		if rows[p] == nil {
			rows[p] = map[string]object{}
		}
		if row["_valid_at"] != nil {
			rows[p][ids[i%len(ids)]] = keeping(row, func(name string) bool { return !slices.Contains([]string{"id", "valid_at", "recorded_at"}, name) })
		}
	}
	return rows
}

// cuts returns the states of the types at every valid and recorded time.
func (e *estate) cuts(projected moment) map[pin]cut {
	cuts := map[pin]cut{}
	for _, typeName := range estateTypes {
		for p, rows := range e.surface(projected, "--type", typeName) {
			if cuts[p] == nil {
				cuts[p] = cut{}
			}
			cuts[p][typeName] = map[string]object{}
			for id, row := range rows {
				cuts[p][typeName][id] = joined(stateOf(row), object{"_id": id})
			}
		}
	}
	return cuts
}

// versionsAt returns the version in force of each projection that there is.
func (e *estate) versionsAt(projected moment) map[string]linkedVersion {
	inForce := map[string]linkedVersion{}
	for _, row := range e.rowsAt(pin{projected: projected}, "projection", "list") {
		for _, p := range estateProjections {
			if i := slices.IndexFunc(p.versions, func(v linkedVersion) bool { return v.jq == row["jq"] }); i >= 0 && p.name == row["name"] {
				inForce[p.name] = p.versions[i]
			}
		}
	}
	return inForce
}

// checkProjections compares each projection with its program, at every valid and recorded time.
func (e *estate) checkProjections(projected moment) {
	e.t.Helper()
	cuts, inForce := e.cuts(projected), e.versionsAt(projected)
	for _, projection := range estateProjections {
		version, exists := inForce[projection.name]
		if !exists {
			continue
		}
		stored, feed := e.surface(projected, "--type", projection.typeName, "--projection", projection.name), e.feedOf(projection.name, projected)
		for p, c := range cuts {
			c[projection.name] = map[string]object{}
			for _, id := range estateIDs[projection.typeName] {
				var want, got object
				if state := c[projection.typeName][id]; state != nil {
					want = version.apply(c, id, state)
				}
				if row := stored[p][id]; row != nil {
					got = stateOf(row)
				}
				if fed := feed.stateAt(id, p); !same(got, want) || !same(fed, want) {
					e.failf("%s of %s at %s, projected at %s: got %s, and from the feed %s; want %s",
						projection.name, id, p.flags(), projected, toJSON(got), toJSON(fed), toJSON(want))
				}
				if want != nil {
					c[projection.name][id] = joined(want, object{"_id": id})
					e.seen.note("a result of " + projection.name)
				}
			}
		}
	}
}

// fedSnapshots is what a reader of the change feed has kept.
type fedSnapshots []object

func (e *estate) feedOf(projection string, projected moment) (kept fedSnapshots) {
	for _, row := range e.rowsAt(pin{projected: projected}, "snapshots", "--projection", projection, "--after", "0") {
		reverts, isNotice := row["_reverts"].(string)
		if !isNotice {
			kept = append(kept, row)
			continue
		}
		first, last, _ := strings.Cut(reverts, "..")
		kept = slices.DeleteFunc(kept, func(s object) bool {
			return integer(json.Number(first)) <= integer(s["_commit"]) && integer(s["_commit"]) <= integer(json.Number(cmp.Or(last, first)))
		})
	}
	return kept
}

// stateAt is the plain query rule.
func (f fedSnapshots) stateAt(id string, p pin) (state object) {
	var best pin
	for _, s := range f {
		if idOf(s) != id {
			continue
		}
		at := pin{valid: momentOf(s["_valid_at"]), recorded: momentOf(s["_recorded_at"])}
		if at.valid <= p.valid && at.recorded <= p.recorded && (at.valid > best.valid || at.valid == best.valid && at.recorded >= best.recorded) {
			best, state = at, stateOf(s)
		}
	}
	return state
}

// checkOtherReaders requires that the history and the export of each projection agree with its states.
func (e *estate) checkOtherReaders(projected moment) {
	e.t.Helper()
	for _, p := range estateProjections {
		_, existed := e.versionsAt(projected)[p.name]
		if _, exists := e.versionsAt(e.now)[p.name]; !existed || !exists { // as the export is made now
			continue
		}
		recorded := e.between(estateOpening, e.recorded)
		history := e.rowsAt(pin{recorded: recorded, projected: projected}, "history", "--projection", p.name)
		exported := e.parseLines(e.run(line("export", "-", "--projection", p.name), statusDone))
		for at, rows := range e.surface(projected, "--type", p.typeName, "--projection", p.name) {
			for _, id := range estateIDs[p.typeName] {
				inHistory := func(row object) bool { return idOf(row) == id && covers(row, "valid", at.valid) && stateOf(row) != nil }
				inExport := func(row object) bool {
					return inHistory(row) && covers(row, "recorded", at.recorded) && covers(row, "projected", projected)
				}
				var want []object
				if rows[id] != nil {
					want = idsAndData([]object{joined(rows[id], object{"_id": id})})
				}
				e.expectRows(fmt.Sprint("export of ", p.name, at.flags()), idsAndData(filtered(exported, inExport)), want)
				if at.recorded == recorded {
					e.expectRows(fmt.Sprint("history of ", p.name, at.flags()), idsAndData(filtered(history, inHistory)), want)
				}
			}
		}
	}
}

func covers(row object, axis string, at moment) bool {
	return momentOf(row["_"+axis+"_at"]) <= at && at < momentOf(row["_"+axis+"_until"])
}

// checkAgainstFresh requires the rows, with their times, of a projection that is defined only now.
func (e *estate) checkAgainstFresh() {
	e.t.Helper()
	inForce := e.versionsAt(e.now)
	for _, p := range estateProjections {
		version, exists := inForce[p.name]
		if !exists || version.links == nil || e.attempt(p.set("fresh_"+p.name, version)) != "" {
			continue
		}
		kept, fresh := e.surface(e.now, "--type", p.typeName, "--projection", p.name), e.surface(e.now, "--type", p.typeName, "--projection", "fresh_"+p.name)
		for at := range fresh {
			if !same(kept[at], fresh[at]) {
				e.failf("%s at %s has %s, and a fresh one %s", p.name, at.flags(), toJSON(kept[at]), toJSON(fresh[at]))
			}
		}
		e.seen.note("a fresh projection")
	}
}

func TestLinkedProjectionIsItsProgramOnTheStatesAtEveryPin(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		e := newEstate(tr)
		e.grow(func() { e.checkProjections(e.now) })
		e.checkProjections(pick(tr, e.commits...))
		e.checkOtherReaders(pick(tr, e.commits...))
		e.checkOtherReaders(e.now)
		e.checkAgainstFresh()
	}, "recreate", "import", "apply", "revert", "projection", "a late write", "a result of card", "a result of wealth", "a result of stake", "a fresh projection")
}

func TestErasureComputesLinkedResultsAgain(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		e := newEstate(tr)
		e.grow(func() {})
		for _, id := range []string{"p1", pick(tr, "h1", "i1")} {
			erased := e.in(tr.extract("--without", id))
			if id == "p1" && (!e.fileHolds("name1_p1") || erased.fileHolds("name1_p1") || erased.fileHolds("name2_p1")) {
				erased.failf("the erasure has a name of p1, or the register lacks it")
			}
			for _, projected := range append(some(tr, 4, e.commits...), e.now) {
				erased.checkProjections(projected)
			}
			for range 6 {
				erased.attempt(pick(tr, erased.randomWrite, erased.randomRevert)())
			}
			erased.checkProjections(erased.now)
		}
	}, "a result of card", "a result of wealth", "a result of stake")
}

func (e *estate) isBroken(k estateConstraint, cuts map[pin]cut) bool {
	for p, c := range cuts {
		if p.recorded == e.recorded && k.isBrokenIn(c) {
			return true
		}
	}
	return false
}

func TestConstraintsRefuseBreachesAndNothingElse(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		e := newEstate(tr)
		for _, k := range some(tr, 4, estateConstraints...) {
			e.attempt(line("constraint", "add").with(k.flags()...))
		}
		for range *steps {
			k := pick(tr, estateConstraints...)
			add := func() command { return line("constraint", "add").with(k.flags()...) }
			drop := func() command { return line("constraint", "drop").with(k.flags()...) }
			c := pick(tr, e.randomWrite, e.randomWrite, e.randomWrite, e.randomWrite, e.randomWrite, e.randomRevert, add, pick(tr, drop, e.randomRevert))()
			if refusal := e.attempt(c); strings.Contains(refusal, "the constraint") {
				e.checkRefusal(c, refusal, k)
			}
			cuts := e.cuts(e.now)
			for _, k := range e.constraintsInForce() {
				if e.isBroken(k, cuts) {
					e.failf("the constraint %s is broken", k.flags())
				}
			}
		}
	}, "constraint is refused", "recreate is refused", "apply is refused", "--ref is broken", "--unique is broken")
}

func (e *estate) constraintsInForce() []estateConstraint {
	rows := e.rowsAt(pin{}, "constraint", "list")
	return filtered(estateConstraints, func(k estateConstraint) bool {
		return slices.ContainsFunc(rows, func(row object) bool { return row["type"] == k.typeName && row["kind"] == k.kind })
	})
}

// checkRefusal makes the same write to a copy that has dropped its constraints, and requires a breach of the one that was named.
func (e *estate) checkRefusal(c command, refusal string, added estateConstraint) {
	e.t.Helper()
	twin := e.in(e.extract())
	for _, k := range e.constraintsInForce() {
		twin.attempt(line("constraint", "drop").with(k.flags()...))
	}
	named := added
	if c.args[0] != "constraint" {
		// A revert may bring back a constraint that the copy cannot be rid of.
		if again := twin.attempt(c); strings.Contains(again, "does not hold") {
			return
		} else if again != "" {
			twin.failf("without constraints: %s", again)
		}
		named = filtered(estateConstraints, func(k estateConstraint) bool { return strings.Contains(refusal, strings.Join(k.flags()[2:], " ")) })[0]
	}
	if !twin.isBroken(named, twin.cuts(twin.now)) {
		twin.failf("no breach, but refused: %s", refusal)
	}
	e.seen.note(c.args[0] + " is refused")
	e.seen.note("--" + named.kind + " is broken")
}
