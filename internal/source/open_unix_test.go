//go:build unix

package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestFIFO(t *testing.T) {
	newFIFO := func() Input {
		path := filepath.Join(t.TempDir(), "fifo")
		if err := syscall.Mkfifo(path, 0o600); err != nil {
			t.Fatal(err)
		}
		return Input{Files: list(path)}
	}

	in, written := newFIFO(), make(chan error, 1)
	var total int64
	in.Progress = func(_, t int64) { total = t }
	go func() { written <- os.WriteFile(in.Files[0], []byte("id\na\n"), 0) }()
	rows, _ := mustImport(t, in, in2024)
	wantRows(t, rows, "a 2024-01-01 {}")
	if err := <-written; err != nil || total != unknownSize {
		t.Errorf("got a total of %d and the error %v", total, err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := Import(ctx, newFIFO(), in2024, Sink[Row]{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("waiting for a writer gave %v", err)
	}
}
