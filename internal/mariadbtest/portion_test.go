//go:build mariadb

package mariadbtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"asof/internal/asoftest"
)

const days = 40

func day(n int) string {
	return time.Date(2020, time.January, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func TestUntilIsForPortionOf(t *testing.T) {
	forEachSeed(t, func(db database, r *asoftest.Register, random *rand.Rand) {
		ids := []string{"x", "y", "z"}
		db.run("CREATE TABLE leases (id CHAR(1), a INT, b INT, since DATE, till DATE, PERIOD FOR term (since, till))")
		for _, id := range ids {
			since, till := day(random.IntN(5)), day(days-random.IntN(5))
			db.run("INSERT INTO leases VALUES ('%s', 0, 0, '%s', '%s')", id, since, till)
			r.Must("register", id, "a=0", "b=0", "--valid-at", since, "--until", till)
		}
		for step := 1; step <= 40; step++ {
			id, first := ids[random.IntN(len(ids))], random.IntN(days)
			from, until := day(first), day(first+1+random.IntN(12))
			if random.IntN(5) == 0 {
				db.run("DELETE FROM leases FOR PORTION OF term FROM '%s' TO '%s' WHERE id = '%s'", from, until, id)
				r.Must("recreate", id, "--end", "--valid-at", from, "--until", until)
				continue
			}
			assignment := fmt.Sprint([]string{"a=", "b="}[random.IntN(2)], step)
			// UPDATE passes over days without a row, where a patch that starts on one makes the entity.
			start := strings.TrimSpace(db.run(`
				UPDATE leases FOR PORTION OF term FROM '%[1]s' TO '%[2]s' SET %[3]s WHERE id = '%[4]s';
				SELECT since FROM leases WHERE %[3]s ORDER BY since LIMIT 1`, from, until, assignment, id))
			if start != "" {
				r.Must("recreate", id, assignment, "--valid-at", start, "--until", until)
			}
		}
		for n := range days + 12 {
			wantSameRows(db.t, day(n), r.Must("query", "--valid-at", day(n), "--fields", "_id,*", "-o", "jsonl"),
				db.run("SELECT JSON_OBJECT('_id', id, 'a', a, 'b', b) FROM leases WHERE since <= '%s' AND '%[1]s' < till ORDER BY id", day(n)))
		}
	})
}
