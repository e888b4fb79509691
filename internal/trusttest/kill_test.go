package trusttest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// marksman aims signals at the part of a command's life in which it has files
// open, and finds out how long that is as it goes.
type marksman struct {
	random *rand.Rand
	span   time.Duration
}

func newMarksman(t *testing.T) *marksman { return &marksman{newRandom(t), 0} }

// shoot runs the job from the start. Its first shot only measures.
func (m *marksman) shoot(tr *trial, signal os.Signal) result {
	tr.rewind()
	p := tr.process().start()
	p.awaitSideFiles()
	began, delay := time.Now(), hangLimit
	if m.span > 0 {
		delay = time.Duration(m.random.Float64() * float64(m.span))
	}
	select {
	case <-p.ended:
		m.span = time.Since(began)
	case <-time.After(delay):
		_ = p.Process.Signal(signal) // it may just have ended
		m.span += m.span / 10
	}
	return p.wait()
}

// shotsForEachHit bounds the shots that come too late.
const shotsForEachHit = 50

func TestKillLeavesAllOrNothing(t *testing.T) {
	needUnix(t)
	t.Parallel()
	var undone, done atomic.Int64
	t.Cleanup(func() { t.Logf("%d kills left nothing of the work, and %d all of it", undone.Load(), done.Load()) })
	all := jobs()
	wanted := (*kills + len(all) - 1) / len(all)
	eachTrial(t, all, func(t *testing.T, tr *trial) {
		m := newMarksman(t)
		for shots, hits := 0, 0; hits < wanted && !t.Failed(); shots++ {
			if shots > wanted*shotsForEachHit {
				t.Fatalf("only %d of %d kills landed inside the work", hits, shots)
			}
			outcome := m.shoot(tr, os.Kill)
			if outcome.Status != killed {
				tr.wantHonest(outcome.want(0))
				continue
			}
			wasWorking := len(sideFiles(tr.folder())) > 0
			isDone := tr.wantRecovery(outcome)
			if !wasWorking {
				continue
			}
			if hits++; isDone {
				done.Add(1)
			} else {
				undone.Add(1)
			}
		}
	})
}

func TestSignalAtAnyMomentEndsCleanly(t *testing.T) {
	needUnix(t)
	t.Parallel()
	var stopped atomic.Int64
	t.Cleanup(func() { t.Logf("%d commands were stopped", stopped.Load()) })
	eachTrial(t, jobs(), func(t *testing.T, tr *trial) {
		m := newMarksman(t)
		for range 1 + 2**scale {
			outcome := m.shoot(tr, syscall.SIGTERM)
			if outcome.Status != 0 {
				outcome.want(signalStatus(syscall.SIGTERM), "signal")
				stopped.Add(1)
			}
			tr.wantHonest(outcome)
			tr.wantNoSideFiles(outcome)
		}
	})
}

// Here a kill meets the remains of earlier ones, and a log with the commits of others in it.
func TestKillsAmongWritersLoseNoAcknowledgedCommit(t *testing.T) {
	needUnix(t)
	t.Parallel()
	const writers = 4
	r := newRegister(t)
	acknowledged := make([][]string, writers)
	var hits atomic.Int64
	var group sync.WaitGroup
	for w := range writers {
		random := rand.New(rand.NewPCG(*seed, uint64(w)))
		group.Go(func() {
			patience := 20 * time.Millisecond
			for i := 0; hits.Load() < int64(*kills/2) || len(acknowledged[w]) == 0; i++ {
				id := fmt.Sprintf("w%d-%d", w, i)
				p := r.command("register", id, "n=1").with(systemClock).start()
				timer := time.AfterFunc(time.Duration(random.Int64N(int64(patience))), func() { _ = p.Process.Kill() })
				outcome := p.wait()
				if timer.Stop(); outcome.Status == killed {
					hits.Add(1)
					patience += patience / 4
				} else if outcome.want(0); t.Failed() {
					return
				} else {
					acknowledged[w] = append(acknowledged[w], id)
					patience -= patience / 5
				}
			}
		})
	}
	group.Wait()
	ids := slices.Concat(acknowledged...)
	r.command(append([]string{"query"}, ids...)...).run().want(0) // an absent id is an error
	r.wantNoSideFiles(r.command("register", "last", "n=1").run().want(0))
	t.Logf("%d kills, %d acknowledged commits", hits.Load(), len(ids))
}
