package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// command is one process to run.
type command struct {
	program string
	args    []string
	stdin   string
	folder  string
	status  int // with which it has to end
}

func (c command) String() string {
	return strings.Join(append([]string{filepath.Base(c.program)}, c.args...), " ")
}

// cost is what some work took.
type cost struct {
	time   time.Duration
	memory size // at its peak; 0 if it could not be seen
}

// run passes the output through a pipe, so that no program gains by writing to a null device.
func (c command) run(ctx context.Context, stdout io.Writer) (cost, error) {
	var stderr strings.Builder
	process := exec.CommandContext(ctx, c.program, c.args...)
	process.Dir, process.Stdout, process.Stderr = c.folder, stdout, &stderr
	if c.stdin != "" {
		process.Stdin = strings.NewReader(c.stdin)
	}
	start := time.Now()
	if err := process.Start(); err != nil {
		return cost{}, err
	}
	stopWatching := watchMemory(process.Process.Pid)
	err := process.Wait()
	took := cost{time.Since(start), stopWatching()}
	if status := process.ProcessState.ExitCode(); status != c.status {
		err = fmt.Errorf("%s, want status %d", process.ProcessState, c.status)
	} else if status != 0 {
		err = nil
	}
	if err != nil {
		return took, fmt.Errorf("%s: %w\n%s", c, err, strings.TrimSpace(stderr.String()))
	}
	return took, nil
}

// drain discards output with as few reads as it can, as it competes for the cores with what is timed.
type drain struct{}

func (drain) Write(text []byte) (int, error) { return len(text), nil }

// ReadFrom hides both ends' own ways of copying, which would not use the buffer.
func (d drain) ReadFrom(pipe io.Reader) (int64, error) {
	const pipeCapacity = 64 << 10
	return io.CopyBuffer(struct{ io.Writer }{d}, struct{ io.Reader }{pipe}, make([]byte, pipeCapacity))
}

// watchMemory samples a process until stop is called. The peak that the system
// reports at exit would count mapped files, and on Linux this process's own peak too.
func watchMemory(pid int) (stop func() size) {
	done, result := make(chan struct{}), make(chan size)
	go func() {
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		var peak size
		for {
			select {
			case <-ticker.C:
				peak = max(peak, residentMemory(pid))
			case <-done:
				result <- peak
				return
			}
		}
	}()
	return func() size {
		close(done)
		return <-result
	}
}

// residentMemory leaves out mapped files. It is 0 once the process is gone, and on systems other than Linux.
func residentMemory(pid int) size {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), "RssAnon:")
	var kibibytes size
	_, _ = fmt.Sscan(figure, &kibibytes)
	return kibibytes << 10
}
