package proptest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// mirror is a reader of the feed, which keeps what it is given and resumes from its last seq.
type mirror struct {
	snapshots []object
	after     int
	flags     []string
	passes    func(row object) bool // as the flags have it
}

func newFilteredMirror() *mirror {
	return &mirror{flags: []string{"--where", "a!="}, passes: func(row object) bool { return row["a"] != nil }}
}

func (m *mirror) catchUp(tr *trial) {
	for _, row := range tr.ask(line("snapshots", "--after", fmt.Sprint(m.after)).with(m.flags...)).Items {
		tr.noteIf(integer(row["_seq"]) <= m.after, "a back-fill brings an older snapshot along")
		m.after = integer(row["_seq"])
		reverts, isRevert := row["_reverts"].(string)
		if !isRevert {
			m.snapshots = append(m.snapshots, row)
			tr.noteIf(row["a"] == nil, "a row leaves the filter")
			continue
		}
		var from, to int
		_, _ = fmt.Sscan(strings.Replace(reverts, "..", " ", 1), &from, &to) // a single commit has no second number
		m.snapshots = filtered(m.snapshots, func(s object) bool { return integer(s["_commit"]) < from || integer(s["_commit"]) > max(from, to) })
	}
}

// query applies the query rule, and then the filter.
func (m *mirror) query(p pin) (rows []object) {
	text := func(row object, name string) string { return row[name].(string) }
	known := filtered(m.snapshots, func(s object) bool {
		return text(s, "_valid_at") <= p.valid.String() && text(s, "_recorded_at") <= p.recorded.String()
	})
	slices.SortFunc(known, func(a, b object) int {
		return cmp.Or(cmp.Compare(idOf(a), idOf(b)), cmp.Compare(text(a, "_valid_at"), text(b, "_valid_at")),
			cmp.Compare(text(a, "_recorded_at"), text(b, "_recorded_at")), integer(a["_seq"])-integer(b["_seq"]))
	})
	for i, s := range known {
		if (i+1 == len(known) || idOf(known[i+1]) != idOf(s)) && s["_ended"] == false && m.passes(s) {
			rows = append(rows, s)
		}
	}
	return idsAndData(rows)
}

func TestFilteredFeedKeepsAMirrorRight(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		// The feed knows the fields of reverted commits, so its filter is valid from the start.
		sc.write(line("register", "first", "a=1"))
		sc.write(line("revert", "1"))
		sc.commitCount = 2
		m := newFilteredMirror()
		sc.grow(func() {
			if len(sc.current().entities) == 0 {
				return
			}
			m.catchUp(tr)
			p := sc.randomPin()
			p.projected = sc.now
			want := filtered(sc.rowsAt(p, "query"), m.passes)
			sc.expectRows("mirror", m.query(p), idsAndData(want))
		})
	}, "a row leaves the filter", "a back-fill brings an older snapshot along")
}
