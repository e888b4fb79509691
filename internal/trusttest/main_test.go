package trusttest

import (
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"asof/cmd"
	"asof/internal/asoftest"
	"asof/internal/instant"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of all random choices")
	kills = flag.Int("kills", 20, "how many kills must land inside the work of a command")
	scale = flag.Int("scale", 1, "how many times as thorough the other random tests are")
)

// clockVariable makes the test binary act as asof, with the clock that it names.
const clockVariable = "ASOF_TEST_CLOCK"

type clock string

const (
	systemClock clock = "system"
	// stillClock makes a command give the same bytes, hashes included, each time.
	stillClock clock = "still"
	// erraticClock is behind by another part of an hour at each reading.
	erraticClock clock = "erratic"
	// slowClock is a day behind.
	slowClock clock = "slow"
	// stallingClock holds a writer inside its transaction, until its stdin closes.
	stallingClock clock = "stalling"
)

func (c clock) read() instant.Time {
	switch c {
	case systemClock:
		return instant.SystemClock()
	case erraticClock:
		return instant.Of(time.Now().Add(-rand.N(time.Hour)))
	case slowClock:
		return instant.SystemClock() - instant.Day
	case stallingClock:
		if len(sideFiles(".")) > 0 {
			fmt.Println("stalled")
			_, _ = io.Copy(io.Discard, os.Stdin) // however it ends
		}
	}
	return instant.Of(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestMain(m *testing.M) {
	if name := os.Getenv(clockVariable); name != "" {
		runtime.LockOSThread() // strace counts system calls by thread
		os.Exit(cmd.Main(clock(name).read))
	}
	asoftest.Main(m)
}

// newRandom gives each test its own sequence, whichever others run.
func newRandom(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
}

// parallel runs a subtest beside its siblings.
func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

// needCommand skips the test unless a command line works on this machine.
func needCommand(t *testing.T, words ...string) {
	t.Helper()
	if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Skipf("needs %v: %v %s", words, err, output)
	}
}

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs the signals, links and permissions of Unix")
	}
}

// check ends the test at an error of its own tools.
func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
