// Package git reads the versions of a file from its repository, through the git on the PATH.
// It uses only plumbing commands, whose output no setting changes.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"asof/internal/fault"
	"asof/internal/scratch"
)

// Version is a file as one commit left it.
type Version struct {
	Commit string
	Time   time.Time // of the committer
	Size   int64
	blob   string
}

// History is the versions of a file along the first parents of HEAD, oldest first.
type History struct {
	Versions []Version
	// IsShallow is set for a clone that lacks the older commits.
	IsShallow bool

	folder string
	reader *blobReader
}

// Open lists the versions of a file, which need not be there any more. The history must be closed.
func Open(ctx context.Context, path string) (*History, error) {
	resolved, err := scratch.Resolve(path)
	if err != nil {
		return nil, fault.New(fault.NotFound, "there is no folder for %s", path)
	}
	h := &History{folder: filepath.Dir(resolved)}
	shallow, err := h.run(ctx, "", "rev-parse", "--is-shallow-repository")
	if err == nil {
		h.IsShallow = strings.TrimSpace(shallow) == "true"
		err = h.list(ctx, filepath.Base(resolved))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the history of %s: %w", path, err)
	}
	if len(h.Versions) == 0 {
		return nil, fault.New(fault.NotFound, "no commit of this branch has a file %s", path)
	}
	return h, nil
}

func (h *History) list(ctx context.Context, name string) error {
	log, err := h.run(ctx, "", "rev-list", "--first-parent", "--reverse", "--timestamp", "--ignore-missing", "HEAD", "--", name)
	if err != nil {
		return err
	}
	var changes []Version
	var requests strings.Builder
	for line := range strings.Lines(log) {
		var seconds int64
		var commit string
		if _, err := fmt.Sscan(line, &seconds, &commit); err != nil {
			return unexpected(line)
		}
		changes = append(changes, Version{Commit: commit, Time: time.Unix(seconds, 0)})
		requests.WriteString(commit + ":./" + name + "\n")
	}
	objects, err := h.run(ctx, requests.String(), "cat-file", "--batch-check")
	if err != nil {
		return err
	}
	answers := strings.Split(objects, "\n")
	if len(answers) != len(changes)+1 {
		return unexpected(objects)
	}
	for i, v := range changes {
		// A commit that deleted the file has no blob for it.
		if _, err := fmt.Sscanf(answers[i], "%s blob %d", &v.blob, &v.Size); err == nil {
			h.Versions = append(h.Versions, v)
		}
	}
	return nil
}

func unexpected(output string) error { return fmt.Errorf("git answered %s", fault.Quote(output)) }

func (h *History) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-C", h.folder, "--literal-pathspecs"}, args...)...)
}

func (h *History) run(ctx context.Context, stdin string, args ...string) (string, error) {
	c := h.command(ctx, args...)
	c.Stdin = strings.NewReader(stdin)
	output, err := c.Output()
	exit, hasFailed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.New(fault.Failure, "there is no program git on the PATH").Hint("install git")
	case hasFailed:
		return "", fault.New(fault.Invalid, "git says: %s", fault.Excerpt(string(bytes.TrimSpace(exit.Stderr))))
	}
	return string(output), err
}

// blobReader is one process for all versions. Git stores most as changes to another, which it then unpacks only once.
type blobReader struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	left     int64 // of the last answer, with the line break after it
}

// Read returns the content of a version, which is good until the next call.
func (h *History) Read(ctx context.Context, v Version) (_ io.Reader, err error) {
	if h.reader == nil {
		if h.reader, err = startReader(h.command(ctx, "cat-file", "--batch")); err != nil {
			return nil, err
		}
	}
	r := h.reader
	if _, err := io.CopyN(io.Discard, r.answers, r.left); err != nil {
		return nil, errStopped
	}
	fmt.Fprintln(r.requests, v.blob) // a failure shows in the answer
	if header, _ := r.answers.ReadString('\n'); header != fmt.Sprintf("%s blob %d\n", v.blob, v.Size) {
		return nil, fmt.Errorf("cannot read commit %s: %w", v.Commit, unexpected(header))
	}
	r.left = v.Size + 1
	return io.LimitReader(r, v.Size), nil
}

var errStopped = fault.New(fault.Failure, "git stopped in the middle of a version")

func startReader(c *exec.Cmd) (*blobReader, error) {
	requests, err := c.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := c.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.Start(); err != nil {
		return nil, err
	}
	return &blobReader{cmd: c, requests: requests, answers: bufio.NewReader(answers)}, nil
}

// Read never reports the end of the pipe as that of a version.
func (r *blobReader) Read(p []byte) (int, error) {
	n, err := r.answers.Read(p)
	r.left -= int64(n)
	if err != nil {
		return n, errStopped
	}
	return n, nil
}

// Close ends the process that reads, if there is one.
func (h *History) Close() {
	if h.reader != nil {
		_ = h.reader.cmd.Process.Kill() // it may be in the middle of an answer
		_ = h.reader.cmd.Wait()
	}
}
