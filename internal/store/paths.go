package store

import (
	"cmp"
	"os"
	"strings"

	"asof/internal/fault"
	"asof/internal/scratch"
)

// sqliteSuffixes name the files that SQLite takes for its own beside a database.
var sqliteSuffixes = []string{"-wal", "-shm", "-journal"}

// realPath follows links, as SQLite does to name its side files. A path that
// leads nowhere stays as it is, and fails when it is used.
func realPath(path string) string {
	resolved, _ := scratch.Resolve(path)
	return cmp.Or(resolved, path)
}

// Owns reports whether a path names the register or one of its side files.
func (o Options) Owns(path string) bool {
	sameFile := func(a, b string) bool {
		infoA, errA := os.Stat(a)
		infoB, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	for _, suffix := range append([]string{"", draftSuffix, lockSuffix}, sqliteSuffixes...) {
		if base, ok := strings.CutSuffix(realPath(path), suffix); ok && sameFile(base, o.Path) {
			return true
		}
	}
	return false
}

// checkSideFiles refuses a name for a new register if SQLite would overwrite someone's
// file, such as a text called r.db-wal, or would later take the register for a side
// file. The log of a register that was deleted may go.
func checkSideFiles(path string) error {
	for _, suffix := range sqliteSuffixes {
		if strings.HasSuffix(path, suffix) {
			return fault.New(fault.Invalid, "SQLite could take %s for a side file of its own, and delete it", path).Hint("end the name in .db")
		}
		info, err := os.Stat(path + suffix)
		if err == nil && info.Size() > 0 && (suffix == "-journal" || !isLog(path+"-wal")) && checkAbsent(path) == nil {
			return fault.New(fault.Conflict, "a register at %s would overwrite %s", path, path+suffix).Hint("move that file, or choose another name")
		}
	}
	return nil
}

// isLog reports whether a file is a write-ahead log, which may be empty.
func isLog(path string) bool {
	const magic = "\x37\x7f\x06"
	start, err := scratch.ReadStart(path, int64(len(magic)))
	return err == nil && strings.HasPrefix(magic, string(start))
}
