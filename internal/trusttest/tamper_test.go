package trusttest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func firstDamaged(commit int) string {
	return fmt.Sprintf("commit %d is the first that is damaged", commit)
}

// alterations are expressions for another value than X, by the type of its column.
var alterations = map[string][]string{
	"INTEGER": {"coalesce(X + 1, 0)", "coalesce(X + 1000000, 1)"},
	"TEXT":    {"X || ' '", "iif(X = '', 'x', substr(X, 2))"},
	"BLOB":    {"unhex(hex(X) || '00')", "iif(length(X) = 0, x'01', substr(X, 1, length(X) - 1))"},
}

// wantFound tampers with a fresh sample. Commit is the one to be named, or 0.
func (r *register) wantFound(commit int, statements string) {
	r.t.Helper()
	r.reset(sampleContent(r.t))
	r.tamper(statements)
	verdict, phrase := r.verify(), ""
	if commit > 0 {
		phrase = firstDamaged(commit)
	}
	verdict.args = append(verdict.args, "after", statements)
	verdict.want(damaged, phrase)
}

func TestVerifyFindsAnyChangedValue(t *testing.T) {
	t.Parallel()
	var count atomic.Int64
	t.Cleanup(func() { t.Logf("%d changes", count.Load()) })
	for _, table := range newSample(t).tables() {
		parallel(t, table.name, func(t *testing.T) {
			intact, r, random := newSample(t), newRegister(t).toBeDamaged(), newRandom(t)
			types := column[string](intact, "SELECT type FROM pragma_table_info(?)", table.name)
			try := func(statement func(where string) string) {
				places := random.Perm(table.rows)
				if *scale == 1 {
					places = places[:1]
				}
				for _, place := range places {
					commit := 0
					if table.isHashed() {
						commit = column[int](intact, "SELECT commit_no"+table.row(place))[0]
					}
					r.wantFound(commit, statement(table.where(place)))
					count.Add(1)
				}
			}
			try(func(where string) string { return "DELETE FROM " + table.name + where })
			for i, name := range table.columns {
				for _, alteration := range alterations[types[i]] {
					value := strings.ReplaceAll(alteration, "X", name)
					try(func(where string) string {
						return fmt.Sprintf("UPDATE OR REPLACE %s SET %s = %s %s", table.name, name, value, where)
					})
				}
			}
		})
	}
}

func TestVerifyFindsInsertedRows(t *testing.T) {
	t.Parallel()
	r, beyond := newRegister(t).toBeDamaged(), len(sampleHistory)+1
	for _, commit := range []int{0, 3, beyond} {
		for _, row := range []string{
			"writes VALUES (%d, 99, 'default', 0, 0)",
			"definitions VALUES (%d, 99, 'type', 'ghost', 'ghost', '')",
			"fields VALUES (%d, 99, 'default', 'ghost', 32)",
			"dumps VALUES (%d, 99, 'default', 0, 0)",
			"clocks VALUES (%d, 99, 0)",
			"loads VALUES (%d, 99, 'default', 0, 0, '', '', 0, '[]', 0, 0, 0, 0, 0, 0)",
			"repeats VALUES (%d, 99, 'default', 0, '[1,0]', 0)",
			"reverts VALUES (%d, 99, 1, 1)",
			"parts VALUES (%d, 99, 'register', '', '', '', '', '', '[]')",
		} {
			r.wantFound(commit, "INSERT INTO "+fmt.Sprintf(row, commit))
		}
	}
	r.wantFound(1, "INSERT INTO packs SELECT 2, commit_no, stream, shapes, body FROM packs WHERE seq = 1")
	r.wantFound(0, "INSERT INTO packs SELECT 0, commit_no, stream, shapes, body FROM packs WHERE seq = 1")
	r.wantFound(0, "INSERT INTO packs SELECT 1e9, commit_no, stream, shapes, body FROM packs WHERE seq = 1")
	const copyOfLast = "CREATE TEMP TABLE c AS SELECT * FROM commits ORDER BY commit_no DESC LIMIT 1; UPDATE c SET commit_no = %d; INSERT INTO commits SELECT * FROM c"
	r.wantFound(beyond, fmt.Sprintf(copyOfLast, beyond))
	r.wantFound(0, fmt.Sprintf(copyOfLast, 0))
	r.wantFound(0, "INSERT INTO leaves SELECT 'ghost', first, body FROM leaves LIMIT 1")
	r.wantFound(0, "INSERT INTO leaves SELECT tree, x'ff', body FROM leaves LIMIT 1")
	r.wantFound(0, "INSERT INTO secrets SELECT * FROM secrets")
}

// Without this, the other tests might only show that verify notices their tools.
func TestTamperingThatChangesNothingPasses(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	r.tamper("UPDATE packs SET body = body")
	r.rehash(len(sampleHistory) - 1)
	r.wantSampleReadings()
}

func TestReplayFindsAForgedSnapshot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, genuine, forged string }{
		{"a value that was carried forward", `"Claes"`, `"Thief"`},
		{"the operation", `,2,1,0,1,0,`, `,1,1,0,1,0,`},
		{"the previous seq", `,2,1,0,1,0,`, `,2,7,0,1,0,`},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := newRegister(t).toBeDamaged()
			r.Must("register", "mill", "owner=Claes", "value=1", "--valid-at", "2020")
			r.Must("register", "mill", "value=2", "--valid-at", "2021")
			r.Must("register", "dike", "owner=Evers")
			before := r.Must("snapshots")
			r.tamper("UPDATE packs SET body = replace(body, ?, ?) WHERE commit_no = 2", c.genuine, c.forged)
			r.rehash(2)
			r.Must("index", "rebuild")
			if r.Must("snapshots") == before {
				t.Fatal("nothing was forged")
			}
			r.verify().want(damaged, firstDamaged(2), `entity "mill"`)
		})
	}
}

func TestKeptHashFindsAnotherTail(t *testing.T) {
	t.Parallel()
	const from = 18
	for name, alter := range map[string]func(*register){
		"cut off": func(r *register) {
			for _, table := range hashedTables {
				r.tamper("DELETE FROM "+table+" WHERE commit_no >= ?", from)
			}
			r.Must("index", "rebuild")
		},
		"rewritten": func(r *register) {
			r.tamper("UPDATE commits SET author = 'someone else' WHERE commit_no = ?", from)
			r.rehash(from)
		},
	} {
		parallel(t, name, func(t *testing.T) {
			r := newSample(t)
			kept := r.hashes()
			r.verify("--head", kept[len(kept)-1]).want(0)
			alter(r)
			r.verify().want(0)
			r.verify("--head", kept[from-2]).want(0)
			r.verify("--head", kept[from-1]).want(damaged, "cut off or rewritten")
			r.verify("--head", kept[len(kept)-1]).want(damaged, "cut off or rewritten")
		})
	}
}

func TestRebuildMendsTheLeaves(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	for _, damage := range []string{
		"DELETE FROM leaves",
		"UPDATE leaves SET body = x'ffff'",
		"UPDATE leaves SET first = unhex('00' || hex(first))",
		"UPDATE leaves SET tree = 'ghost' WHERE tree = 'stock'",
	} {
		r.execute(damage)
		r.verify().want(damaged, "index rebuild")
		r.command("index", "rebuild").run().want(0)
		r.verify().want(0)
	}
	r.wantSampleReadings()
}

func TestExtractDoesNotVouchForTampering(t *testing.T) {
	t.Parallel()
	r := newSample(t).toBeDamaged()
	r.tamper("UPDATE packs SET body = replace(body, 'Claes', 'Thief')")
	content := r.read(registerName)
	r.wantOnly(content, extractJob.on(r).run().want(failure, firstDamaged(2)))
}

func TestTriggersRefuseToChangeHistory(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	for _, table := range slices.DeleteFunc(r.tables(), func(s storedTable) bool { return !s.isHashed() }) {
		statements := []string{"DELETE FROM " + table.name}
		for _, place := range []int{0, table.rows - 1} {
			statements = append(statements, "DELETE FROM "+table.name+table.where(place), "REPLACE INTO "+table.name+" SELECT *"+table.row(place))
		}
		for _, name := range table.columns {
			statements = append(statements, fmt.Sprintf("UPDATE %s SET %s = %[2]s", table.name, name))
		}
		if table.name == "packs" { // its key does not hold the commit
			statements = append(statements, "REPLACE INTO packs VALUES (1, 999, 'default', '[]', '[]')")
		}
		for _, statement := range statements {
			if err := r.tryToExecute(statement); err == nil || !strings.Contains(err.Error(), "append-only") {
				t.Errorf("%s: got %v, want a refusal", statement, err)
			}
		}
	}
}
