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

const (
	sqlTime = "2006-01-02 15:04:05.000000"
	// export is the query in docs/loading.md.
	export = `SELECT JSON_OBJECT('id', id, 'owner', owner, 'value', value, 'row_start', row_start, 'row_end', row_end)
	          FROM houses FOR SYSTEM_TIME ALL`
)

func randomChange(random *rand.Rand) string {
	owners := []string{"NULL", "''", "'NULL'", "'007'", "'Zoë 🏠'", `'a\tb\nc \\ "d"'`}
	id, owner := 1+random.IntN(8), owners[random.IntN(len(owners))]
	switch random.IntN(6) {
	case 0, 1:
		return fmt.Sprintf("INSERT IGNORE INTO houses VALUES (%d, %s, %d.10)", id, owner, random.IntN(1000))
	case 2:
		return fmt.Sprintf("UPDATE houses SET owner = %s WHERE id = %d", owner, id)
	case 3:
		return fmt.Sprintf("UPDATE houses SET value = value + 1 WHERE id <= %d", id)
	case 4:
		return fmt.Sprintf("UPDATE IGNORE houses SET id = %d WHERE id = %d", 1+random.IntN(8), id)
	}
	return fmt.Sprintf("DELETE FROM houses WHERE id = %d", id)
}

func TestSystemVersionedTableKeepsItsAnswers(t *testing.T) {
	forEachSeed(t, func(db database, r *asoftest.Register, random *rand.Rand) {
		db.run("CREATE TABLE houses (id INT PRIMARY KEY, owner TEXT, value DECIMAL(20, 2)) WITH SYSTEM VERSIONING")
		now := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
		var moments []string
		// The table is moved in again each time that it has grown.
		for range 3 {
			var script strings.Builder
			for range 15 {
				now = now.Add(time.Duration(1+random.Int64N(1e11)) * time.Microsecond)
				fmt.Fprintf(&script, "SET timestamp = UNIX_TIMESTAMP('%s');", now.Format(sqlTime))
				for range 1 + random.IntN(3) { // several at once leave versions that last no time
					script.WriteString(randomChange(random) + ";")
				}
				moments = append(moments, now.Add(-time.Microsecond).Format(sqlTime), now.Format(sqlTime))
			}
			db.run("%s", &script)
			if result := r.Pipe(db.run(export), "import", "-", "--system-versioned", "row_start,row_end"); result.Status != 0 {
				db.t.Fatal(result.Stderr)
			}
		}
		for _, at := range moments {
			wantSameRows(db.t, at, r.Must("query", "--recorded-at", at, "--fields", "_id,*", "-o", "jsonl"), db.run(`
				SELECT JSON_OBJECT('_id', CAST(id AS CHAR), 'owner', owner, 'value', value)
				FROM houses FOR SYSTEM_TIME AS OF TIMESTAMP '%s' ORDER BY id`, at))
		}
	})
}
