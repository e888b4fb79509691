package cmd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"asof/internal/printable"
	"asof/internal/render"
	"asof/internal/scratch"
)

// stdout remembers the first write that failed, and gives up on one that is
// stuck in a full pipe when the command is told to stop.
type stdout struct {
	w     io.Writer
	done  <-chan struct{}
	cause func() error
	err   error
}

func newStdout(ctx context.Context, w io.Writer) *stdout {
	return &stdout{w: w, done: ctx.Done(), cause: func() error { return context.Cause(ctx) }}
}

func (s *stdout) Write(text []byte) (int, error) {
	w := s.w
	err := s.await(func() error {
		_, err := w.Write(text)
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(text), nil
}

func (s *stdout) await(write func() error) error {
	if s.err != nil {
		return s.err
	}
	written := make(chan error, 1)
	go func() { written <- write() }()
	select {
	case s.err = <-written:
	case <-s.done:
		s.err = s.cause()
	}
	return s.err
}

// withoutWaiting runs work that must not be held up by a slow reader of its output, and
// waits for that reader afterwards. Messages come last, as they may share a pipe with the output.
func (a *app) withoutWaiting(work func() error) error {
	var said bytes.Buffer
	out, stderr := a.stdout.w, a.Stderr
	backlog := scratch.NewBacklog(out)
	a.stdout.w, a.Stderr = backlog, &said
	err := work()
	a.stdout.w, a.Stderr = out, stderr
	// With nothing left to wait for, a signal must not fail work that is done, such as a file that was replaced.
	if a.stdout.err != nil || backlog.IsBehind() {
		if flushErr := a.stdout.await(backlog.Flush); flushErr != nil {
			return flushErr
		}
	}
	_, _ = said.WriteTo(stderr) // like any message
	return err
}

// terminalWidth returns 0 unless w is a terminal.
func terminalWidth(w io.Writer) int {
	f, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// screenOf returns what the layout of an answer on w depends on.
func screenOf(w io.Writer) render.Screen {
	s := render.Screen{TerminalWidth: terminalWidth(w)}
	s.Columns, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	s.Colour = s.TerminalWidth > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return s
}

// checkScreen keeps a file that is not text from a terminal.
func (a *app) checkScreen() error {
	if a.format.IsBinary() && a.screen.TerminalWidth > 0 {
		return usage("the format %s is not for a terminal", a.format).Hint("send it to a file: > answer.%s", a.format)
	}
	return nil
}

// say prints a summary or a hint.
func (a *app) say(format string, args ...any) {
	if !a.quiet {
		fmt.Fprintln(a.Stderr, printable.Escape(fmt.Sprintf(format, args...)))
	}
}

// warn prints, even with --quiet, what went wrong without failing the command.
func (a *app) warn(err error) {
	fmt.Fprintln(a.Stderr, "asof: warning:", printable.Escape(err.Error()))
}

// progress is a bar on a terminal. It appears only once the work has taken a while.
type progress struct {
	w       io.Writer // nil if it is never to be shown
	started time.Time
	bar     *progressbar.ProgressBar
	stage   string
}

func (a *app) newProgress() *progress {
	if a.quiet || terminalWidth(a.Stderr) == 0 {
		return new(progress)
	}
	return &progress{w: a.Stderr, started: time.Now()}
}

// forStage returns the function to which a stage reports. Its total is -1 if unknown.
func (p *progress) forStage(stage string, inBytes bool) func(done, total int64) {
	const patience = 200 * time.Millisecond
	if p.w == nil {
		return nil
	}
	return func(done, total int64) {
		if time.Since(p.started) < patience {
			return
		}
		if p.stage != stage {
			p.clear()
			p.stage, p.bar = stage, progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.w),
				progressbar.OptionSetDescription(stage), progressbar.OptionShowBytes(inBytes), progressbar.OptionSetWidth(30),
				progressbar.OptionThrottle(patience/2), progressbar.OptionSetSpinnerChangeInterval(0))
		}
		_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
