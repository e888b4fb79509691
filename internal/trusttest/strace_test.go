package trusttest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// trace runs the process under strace, and returns the system calls that the options select.
func (p *process) trace(options ...string) (result, string) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), "trace")
	outcome := p.under(append([]string{"strace", "--follow-forks", "--decode-fds=path", "--output", path}, options...)...).run()
	calls, err := os.ReadFile(path)
	check(p.t, err)
	return outcome, string(calls)
}

func needStrace(t *testing.T) { needCommand(t, "strace", "--decode-fds=path", "true") }

var tracedCall = regexp.MustCompile(`(?m)^\d+ +(\w+)\((\d*)(?:<([^>]*)>)?`)

// wantSyncedBeforeReport checks that a power cut at the first word of success
// would lose nothing, and that no file gets its name before its content is safe.
func (tr *trial) wantSyncedBeforeReport() {
	tr.t.Helper()
	outcome, calls := tr.process().trace("--trace=write,pwrite64,fsync,fdatasync,/^rename,/^link,exit_group")
	outcome.want(0)
	folder, err := filepath.EvalSymlinks(tr.folder())
	check(tr.t, err)
	unsynced, hasWritten := map[string]bool{}, false
	for _, match := range tracedCall.FindAllStringSubmatch(calls, -1) {
		call, descriptor, path := match[1], match[2], match[3]
		isNaming := strings.HasPrefix(call, "rename") || strings.HasPrefix(call, "link")
		isReport := call == "exit_group" || descriptor == "1" || descriptor == "2"
		switch {
		case (isNaming || isReport) && len(unsynced) > 0:
			tr.t.Fatalf("%s comes before the sync of %v:\n%s", match[0], unsynced, calls)
		case isNaming:
			unsynced[folder] = true
		case strings.HasSuffix(call, "sync"):
			delete(unsynced, path)
		case filepath.Dir(path) == folder && !strings.HasSuffix(path, "-shm"): // SQLite makes that again from the log
			unsynced[path], hasWritten = true, true
		}
	}
	if !hasWritten {
		tr.t.Errorf("the trace shows no write:\n%s", calls)
	}
}

func TestSyncComesBeforeSuccess(t *testing.T) {
	needStrace(t)
	t.Parallel()
	eachTrial(t, jobs(), func(_ *testing.T, tr *trial) {
		if tr.rewind(); !tr.creates {
			// A reader holds off the checkpoint, whose syncs would hide a commit that has none.
			tr.command("export", "-").startUnread()
		}
		tr.wantSyncedBeforeReport()
	})
	parallel(t, "checkpoint", func(t *testing.T) {
		tr := newTrial(newRegister(t), registerJob)
		tr.rewind()
		tr.wantSyncedBeforeReport()
	})
}

// eachInjection runs the job again and again, with a fault at each next use of some system calls.
func (tr *trial) eachInjection(calls []string, fault string, judge func(result)) {
	count := 0
	for _, call := range calls {
		for n := 1; !tr.t.Failed(); n++ {
			tr.rewind()
			outcome, trace := tr.process().trace("--trace=?"+call, fmt.Sprintf("--inject=?%s:%s:when=%d", call, fault, n))
			if outcome.Status != killed && !strings.Contains(trace, "(INJECTED)") {
				break
			}
			count++
			outcome.args = append(slices.Clone(outcome.args), fmt.Sprintf("(%s at %s %d)", fault, call, n))
			judge(outcome)
		}
	}
	if tr.t.Logf("%d faults", count); count == 0 {
		tr.t.Error("no fault was injected")
	}
}

// waysToDisk has a job for each way in which a file is made safe.
var waysToDisk = []job{registerJob, createJob, extractJob, exportJob}

// Random kills seldom fall between two system calls that follow each other closely.
func TestKillAtEachStepOfACommit(t *testing.T) {
	needStrace(t)
	t.Parallel()
	calls := []string{"fsync", "ftruncate", "renameat", "renameat2", "linkat", "unlink", "unlinkat"}
	if *scale > 1 {
		calls = append(calls, "pwrite64")
	}
	eachTrial(t, waysToDisk, func(_ *testing.T, tr *trial) {
		tr.eachInjection(calls, "signal=KILL", func(outcome result) { tr.wantRecovery(outcome) })
	})
}

func TestFailedSyncIsReportedTruthfully(t *testing.T) {
	needStrace(t)
	t.Parallel()
	eachTrial(t, waysToDisk, func(t *testing.T, tr *trial) {
		failures := 0
		tr.eachInjection([]string{"fsync"}, "error=EIO", func(outcome result) {
			if tr.wantHonest(outcome); outcome.Status != 0 {
				failures++
			}
		})
		if failures == 0 {
			t.Error("no failed sync failed the command")
		}
	})
}
