package trusttest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// spoil returns a copy of some bytes, with damage of a random kind.
func spoil(random *rand.Rand, original []byte) []byte {
	spoiled := slices.Clone(original)
	at := random.IntN(len(spoiled))
	stretch := spoiled[at:min(at+1+random.IntN(len(spoiled)/8+1), len(spoiled))]
	switch random.IntN(5) {
	case 0:
		return spoiled[:at]
	case 1:
		clear(stretch)
	case 2:
		copy(stretch, original[random.IntN(len(original)):])
	case 3:
		for range 1 + random.IntN(40) {
			spoiled[random.IntN(len(spoiled))] ^= 1 << random.IntN(8)
		}
	case 4:
		// Other digits leave JSON well formed, so that the damage gets past the parser.
		for i, c := range stretch {
			if '0' <= c && c <= '9' && random.IntN(4) == 0 {
				stretch[i] = "123456789"[random.IntN(9)]
			}
		}
	}
	return spoiled
}

func spoilFile(r *register, random *rand.Rand) {
	r.write(registerName, spoil(random, r.read(registerName)))
}

// spoilPageHeader aims at the few bytes that hold SQLite's trees together.
func spoilPageHeader(r *register, random *rand.Rand) {
	const headerSize = 32
	size, content := column[int](r, "PRAGMA page_size")[0], r.read(registerName)
	for range 3 {
		content[size*random.IntN(len(content)/size)+random.IntN(headerSize)] = byte(random.IntN(len(content) / size))
	}
	r.write(registerName, content)
}

// spoilValue damages one value, behind the back of SQLite's own checks.
func spoilValue(r *register, random *rand.Rand, table, name, kind string) (row int) {
	rows := column[int](r, "SELECT rowid FROM "+table)
	row = rows[random.IntN(len(rows))]
	value := column[[]byte](r, fmt.Sprintf("SELECT %s FROM %s WHERE rowid = ?", name, table), row)[0]
	r.tamper(fmt.Sprintf("UPDATE %s SET %s = CAST(unhex(?) AS %s) WHERE rowid = ?", table, name, kind), fmt.Sprintf("%x", spoil(random, value)), row)
	return row
}

func spoilLeaf(r *register, random *rand.Rand) { spoilValue(r, random, "leaves", "body", "BLOB") }

// spoilPack also mends the hashes, so that verify and extract go on to decode it.
func spoilPack(r *register, random *rand.Rand) {
	seq := spoilValue(r, random, "packs", []string{"shapes", "body", "body"}[random.IntN(3)], "TEXT")
	r.rehash(column[int](r, "SELECT commit_no FROM packs WHERE seq = ?", seq)[0])
}

// spoilCatalog puts extreme numbers and stray text where asof looks before it reads any pack.
func spoilCatalog(r *register, random *rand.Rand) {
	tables := slices.DeleteFunc(r.tables(), func(s storedTable) bool { return !s.isHashed() })
	values := []string{"0", "-1", "7", "9223372036854775807", "-9223372036854775808"}
	for range 4 {
		table := tables[random.IntN(len(tables))]
		r.tamper(fmt.Sprintf("UPDATE OR IGNORE %s SET %s = %s %s", table.name,
			table.columns[random.IntN(len(table.columns))], values[random.IntN(len(values))], table.where(random.IntN(table.rows))))
	}
}

func TestDamageNeverCausesAPanicOrAHang(t *testing.T) {
	t.Parallel()
	commands := everyCommand()
	for name, damage := range map[string]func(*register, *rand.Rand){
		"file": spoilFile, "page header": spoilPageHeader, "leaf": spoilLeaf, "pack": spoilPack, "catalog": spoilCatalog,
	} {
		for round := range 1 + 4*(*scale-1) {
			parallel(t, fmt.Sprint(name, "/", round), func(t *testing.T) {
				r := newSample(t).toBeDamaged()
				damage(r, newRandom(t))
				content := r.read(registerName)
				for _, command := range commands {
					r.reset(content)
					if outcome := command.on(r).capped().run(); outcome.Status < 0 || outcome.Status > damaged {
						t.Errorf("want one of asof's own statuses from %s", outcome)
					}
				}
			})
		}
	}
}

// Damage may fall in unused space, so it is either found or without effect.
func TestDamagedFileThatVerifiesGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	r, random, found := newRegister(t).toBeDamaged(), newRandom(t), 0
	const headerSize = 100
	rounds := 20 * *scale
	for range rounds {
		content := slices.Clone(sampleContent(t))
		at := headerSize + random.IntN(len(content)-headerSize)
		content[at] ^= 1 << random.IntN(8)
		r.reset(content)
		if verdict := r.verify(); verdict.Status != 0 {
			verdict.want(damaged)
			found++
			continue
		}
		for i, reading := range readings {
			if r.Pipe(reading.stdin, reading.args()...).Stdout != sample.outputs[i] {
				t.Errorf("verify misses a flipped bit at %d, which changes asof %s", at, reading.line)
			}
		}
	}
	t.Logf("%d of %d flipped bits were found", found, rounds)
}

func TestDamageToTheCatalogueIsReported(t *testing.T) {
	t.Parallel()
	for damage, line := range map[string]string{
		"DELETE FROM fields": "diff --from-valid-at 1800",
		"UPDATE commits SET commit_no = 9223372036854775807 WHERE commit_no = 3": "log",
	} {
		r := newSample(t).toBeDamaged()
		r.tamper(damage)
		invocation{line: line}.on(r).capped().run().want(failure, "asof verify")
	}
}

func TestEndlessRangeOfARevertIsNoHang(t *testing.T) {
	t.Parallel()
	for _, bound := range []string{"reverts_from = -9223372036854775808", "reverts_to = 9223372036854775807"} {
		r := newSample(t).toBeDamaged()
		r.tamper("UPDATE reverts SET " + bound)
		r.command("verify").run().want(damaged)
		revert := column[string](r, "SELECT commit_no FROM reverts")[0]
		if outcome := r.command("revert", revert).capped().run(); outcome.Status < 0 {
			t.Errorf("with %s, want one of asof's own statuses from %s", bound, outcome)
		}
	}
}

func TestVerifyFindsACutOffFile(t *testing.T) {
	t.Parallel()
	r, content := newRegister(t).toBeDamaged(), sampleContent(t)
	for _, size := range []int{99, 100, pageSize, len(content) / 2, len(content) - 4*pageSize, len(content) - 1} {
		r.reset(content[:size])
		r.command("verify").run().want(damaged)
	}
}
