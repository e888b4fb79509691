package trusttest

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const pageSize = 4096

var namesLackOfRoom = regexp.MustCompile(`disk is full|no space left|file too large`)

func (r result) wantLackOfRoom() {
	r.t.Helper()
	if r.Status != failure || !namesLackOfRoom.MatchString(r.Stderr) {
		r.t.Errorf("want a failure that names the lack of room from %s", r)
	}
}

// sweepRoom gives the job ever more room, until it has enough. It returns how often it had not.
func (tr *trial) sweepRoom(runWith func(room int) result) (failures int64) {
	random := newRandom(tr.t)
	for room := 0; !tr.t.Failed(); room += pageSize + random.IntN(1 + (8*pageSize+3*room) / *scale) {
		tr.rewind()
		outcome := runWith(room)
		outcome.args = append(outcome.args, fmt.Sprintf("(with room for %d bytes)", room))
		tr.wantHonest(outcome)
		switch {
		case outcome.Status != 0:
			failures++
			outcome.wantLackOfRoom()
			tr.wantOnlyEmptyLog(outcome)
		case len(sideFiles(tr.folder())) == 0:
			return failures
		case tr.logSize() > 0:
			// The commit is safe in the log, but whoever copies just the one file must know.
			outcome.want(0, registerName+"-wal")
		}
	}
	return failures
}

func (r *register) logSize() int64 {
	info, err := os.Stat(r.Path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

// wantOnlyEmptyLog allows for SQLite, which leaves its side files if it could not set them up.
func (r *register) wantOnlyEmptyLog(after result) {
	r.t.Helper()
	for _, name := range sideFiles(r.folder()) {
		if name != registerName+"-shm" && (name != registerName+"-wal" || r.logSize() > 0) {
			r.t.Errorf("%s left behind after %s", name, after)
		}
	}
}

func (p *process) withFileSizeLimit(size int) *process {
	needCommand(p.t, "prlimit", "--version")
	return p.under("prlimit", fmt.Sprint("--fsize=", size))
}

func TestFileSizeLimitLeavesAllAsItWas(t *testing.T) {
	t.Parallel()
	var failures atomic.Int64
	t.Cleanup(func() { t.Logf("%d commands ran out of room", failures.Load()) })
	all := waysToDisk
	if *scale > 1 {
		all = jobs()
	}
	eachTrial(t, all, func(_ *testing.T, tr *trial) {
		failures.Add(tr.sweepRoom(func(room int) result { return tr.process().withFileSizeLimit(room).run() }))
	})
}

// rerunWithPrivateMounts runs the test again, in a mount namespace that ends with
// it. It returns false if this is that run.
func rerunWithPrivateMounts(t *testing.T) bool {
	const marker = "ASOF_TEST_PRIVATE_MOUNTS"
	if os.Getenv(marker) != "" {
		return false
	}
	unshare := []string{"unshare", "--map-root-user", "--mount"}
	needCommand(t, append(unshare, "mount", "-t", "tmpfs", "tmpfs", t.TempDir())...)
	executable, err := os.Executable()
	check(t, err)
	args := slices.Concat(unshare[1:], []string{executable, "-test.run=^" + t.Name() + "$"})
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.v" {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	rerun := exec.CommandContext(t.Context(), unshare[0], args...)
	rerun.Env, rerun.Stdout, rerun.Stderr = append(os.Environ(), marker+"=1"), t.Output(), t.Output()
	check(t, rerun.Run())
	return true
}

func runTool(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
}

// newSmallDisk returns a register whose folder is a file system of its own.
func newSmallDisk(t *testing.T) *register {
	r := newRegister(t)
	runTool(t, "mount", "-t", "tmpfs", "tmpfs", r.folder())
	t.Cleanup(func() { runTool(t, "umount", "--lazy", r.folder()) })
	return r
}

// runWithRoom shrinks a small disk, which also takes the temporary files, for as long as a process runs.
func (r *register) runWithRoom(room int, p *process) result {
	resize := func(size int) { runTool(r.t, "mount", "-o", fmt.Sprint("remount,size=", size), r.folder()) }
	used := 0
	for _, name := range fileNames(r.folder()) {
		used += (len(r.read(name)) + os.Getpagesize() - 1) / os.Getpagesize() * os.Getpagesize()
	}
	resize(max(used+room, 1)) // 0 would mean no limit
	defer resize(1 << 30)
	p.Env = append(p.Env, "TMPDIR="+r.folder())
	return p.run()
}

func TestFullDiskLeavesAllAsItWas(t *testing.T) {
	t.Parallel()
	if rerunWithPrivateMounts(t) {
		return
	}
	var failures atomic.Int64
	t.Cleanup(func() { t.Logf("%d commands ran out of room", failures.Load()) })
	for _, j := range jobs() {
		parallel(t, j.name, func(t *testing.T) {
			tr := newTrial(newSmallDisk(t), j)
			count := tr.sweepRoom(func(room int) result { return tr.runWithRoom(room, tr.process()) })
			if failures.Add(count); count == 0 {
				t.Error("the disk never filled")
			}
		})
	}
}

// repeated returns a reader of n copies of a text.
func repeated(text string, n int) io.Reader {
	readers := make([]io.Reader, n)
	for i := range readers {
		readers[i] = strings.NewReader(text)
	}
	return io.MultiReader(readers...)
}

func TestFullTemporaryFolderLeavesAllAsItWas(t *testing.T) {
	t.Parallel()
	const header = "id,valid_at,owner\n"
	owner := strings.Repeat("o", 100_000)
	for _, c := range []struct {
		name, line  string
		first, next string
		count       int
	}{
		{"a pipe that is read again", "import - --skip-footer 1", header, "a,2024-01-02," + owner + "\n", 100},
		{"rows that are sorted", "import -", header, "a,2024-01-02," + owner + "\n", 2000},
		{"questions that are sorted", "query --batch - -o csv", "id,valid_at,remark\n", "a,2024-01-02," + owner + "\n", 1000},
		{"sql", "sql -", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1000) SELECT i, printf('%.100000c', 'x') FROM n ORDER BY -i", "", 0},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := newSample(t)
			before, p := r.state(), invocation{line: c.line}.on(r)
			p.Stdin = io.MultiReader(strings.NewReader(c.first), repeated(c.next, c.count))
			p.Env = append(p.Env, "TMPDIR="+r.folder())
			outcome := p.withFileSizeLimit(1 << 20).run()
			outcome.wantLackOfRoom()
			r.wantState(before, outcome)
			r.wantNoSideFiles(outcome)
		})
	}
}
