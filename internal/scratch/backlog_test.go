package scratch_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"asof/internal/scratch"
)

// answer returns a few megabytes in which no two stretches are alike.
func answer() []byte {
	text := make([]byte, 3<<20+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	return text
}

// writeAll uses one buffer again and again, as the writers of rows do.
func writeAll(w io.Writer, text []byte) error {
	_, err := io.CopyBuffer(w, struct{ io.Reader }{bytes.NewReader(text)}, make([]byte, 300_000))
	return err
}

func expectToRead(t *testing.T, r io.Reader, want []byte) {
	t.Helper()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d bytes and %v, want the %d that were written", len(got), err, len(want))
	}
}

func TestBacklogDoesNotWaitForItsReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		backlog, want := scratch.NewBacklog(w), answer()
		if err := writeAll(backlog, want); err != nil {
			t.Fatal(err)
		}
		go func() { w.CloseWithError(backlog.Flush()) }()
		expectToRead(t, r, want)
	})
}

func TestBacklogWaitsIfItHasNoRoom(t *testing.T) {
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(t.TempDir(), "missing"))
	}
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		backlog, want := scratch.NewBacklog(w), answer()
		go func() { w.CloseWithError(errors.Join(writeAll(backlog, want), backlog.Flush())) }()
		time.Sleep(time.Minute)
		expectToRead(t, r, want)
	})
}

func TestBacklogWaitsOnceItsRoomIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		backlog, want := scratch.NewBacklog(w), answer()
		backlog.Room = 1 << 20
		var isWritten atomic.Bool
		go func() {
			err := writeAll(backlog, want)
			isWritten.Store(true)
			w.CloseWithError(errors.Join(err, backlog.Flush()))
		}()
		time.Sleep(time.Minute)
		if isWritten.Load() {
			t.Error("it took more than its room, with nobody reading")
		}
		expectToRead(t, r, want)
	})
}

func TestBacklogFailsOnceItsReaderHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		backlog := scratch.NewBacklog(w)
		if err := errors.Join(writeAll(backlog, answer()), r.Close()); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		if err := writeAll(backlog, answer()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v, want a closed pipe", err)
		}
	})
}
