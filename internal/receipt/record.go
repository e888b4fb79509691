package receipt

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/query"
	"asof/internal/scratch"
	"asof/internal/store"
)

// Destination says where a receipt goes. Either or both may be set.
type Destination struct {
	File, Folder string
	// Register is the file whose permissions it gets.
	Register string
}

// Recorder makes the receipt of a command while that runs.
type Recorder struct {
	Receipt
	to     Destination
	answer *digester
	piped  map[string]*digester // the inputs that can be read only once, by flag
}

// NewRecorder starts on the receipt of a command, whose flags are yet to be added.
func NewRecorder(to Destination, command string, args []string) (*Recorder, error) {
	question := Question{Command: command, Args: slices.Clone(args), Flags: map[string][]string{}, Texts: map[string]string{}, Inputs: map[string]Input{}}
	r := &Recorder{Receipt: Receipt{Version: Version, Question: question}, to: to, piped: map[string]*digester{}}
	if !r.writesToArgument() {
		return r, nil
	}
	r.Args[0] = standardStream
	return r, r.Spare(args[0])
}

// Spare fails if the receipt would overwrite a file that the command uses.
func (r *Recorder) Spare(path string) error {
	if r.to.File == "" {
		return nil
	}
	used, _ := scratch.Resolve(path) // a path that leads nowhere fails when it is used
	if own, err := scratch.Resolve(r.to.File); err == nil && own == used {
		return fault.New(fault.Invalid, "the receipt would overwrite %s, which the command uses", path).Hint("name another file")
	}
	return nil
}

// AddFlag notes a flag that was given. If it names a pipe, which can be read only once,
// AddFlag returns a reader, which the command has to take as its stdin in the place of that.
func (r *Recorder) AddFlag(ctx context.Context, flag string, values []string, stdin io.Reader) (pipe io.Reader, err error) {
	switch roleOf(flag) {
	case unlisted:
		return nil, fault.New(fault.Invalid, "a receipt cannot hold --%s", flag)
	case asks:
		r.Flags[flag] = values
	case reads:
		return r.addInput(ctx, flag, values[0], stdin)
	case writes:
		if values[0] != "" {
			r.Flags[flag] = []string{standardStream}
		}
		return nil, r.Spare(values[0])
	case resumes:
		return nil, r.Spare(values[0])
	case omitted:
	}
	return nil, nil
}

// addInput takes the digest of a file, or of a pipe as it is read.
func (r *Recorder) addInput(ctx context.Context, flag, path string, stdin io.Reader) (pipe io.Reader, err error) {
	if err := r.Spare(path); err != nil {
		return nil, err
	}
	if path != standardStream {
		info, err := os.Stat(path)
		if err != nil || info.IsDir() {
			return nil, nil //nolint:nilerr // the command has the words for that
		}
		if info.Mode().IsRegular() {
			digest, readErr := DigestFile(ctx, path)
			absolute, resolveErr := scratch.Resolve(path)
			r.Inputs[flag] = Input{absolute, digest}
			return nil, cmp.Or(readErr, resolveErr)
		}
		stdin = scratch.OpenStream(ctx, path, nil)
	}
	r.piped[flag] = newDigester()
	return io.TeeReader(stdin, r.piped[flag]), nil
}

// AddText notes the text behind an argument such as @report.sql.
func (r *Recorder) AddText(argument, text string) error {
	r.Texts[argument] = text
	return r.Spare(strings.TrimPrefix(argument, "@"))
}

// Prepare makes the folder, and finds what it can of the reasons why Save would fail, before there is an answer.
func (r *Recorder) Prepare() error {
	if r.to.Folder != "" {
		if err := os.MkdirAll(r.to.Folder, 0o777); err != nil {
			return fmt.Errorf("cannot make the folder %s for receipts: %w", r.to.Folder, scratch.Cause(err))
		}
	}
	if r.to.File == "" {
		return nil
	}
	if err := checkReplaceable(r.to.File); err != nil {
		return err
	}
	if _, err := scratch.Resolve(r.to.File); err != nil {
		return fmt.Errorf("cannot write %s: %w", r.to.File, scratch.Cause(err))
	}
	return nil
}

// checkReplaceable fails if a path has something to lose, other than an earlier receipt.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return fault.New(fault.Invalid, "%s is a folder", path).Hint("--receipt takes a file, and --receipts a folder")
	}
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if _, err := Read(path); err != nil {
			return fault.New(fault.Invalid, "the receipt would overwrite %s, which is no receipt", path).Hint("name another file, or remove that one")
		}
	}
	return nil
}

// renew takes the question from a run that gave an old one today's knowledge. The inputs are noted where they were found.
func (r *Recorder) renew(run Run, old *Receipt) (err error) {
	r.Question, r.Settings, r.Screen = old.Question, run.Settings, run.Screen
	r.AskedAt, r.RenewedAt = old.AskedAt, Time(run.Occasion.Known)
	r.Inputs = maps.Clone(old.Inputs)
	for flag, input := range r.Inputs {
		input.Path = run.Flags[flag][0]
		if input.Path != standardStream {
			if input.Path, err = scratch.Resolve(input.Path); err != nil {
				return err
			}
		}
		r.Inputs[flag] = input
	}
	return nil
}

// SetCursor puts the cursor that a file had in the place of that file. A page that continues a walk has no CSV header.
func (r *Recorder) SetCursor(cursor string) {
	r.Flags["cursor"], r.Flags["continued"] = []string{cursor}, []string{"true"}
	delete(r.Flags, "offset") // that was for the first page
}

// SetOccasion notes the register's latest commit, and the time.
func (r *Recorder) SetOccasion(latest *store.View) {
	now, _ := latest.Now() // a question that needs it fails by itself
	r.AskedAt, r.Commit = Time(now), Commit{latest.Head.No, Time(latest.Head.ProjectedAt), latest.Head.Hash}
}

// SetScope notes what the defaults came to. The type matters once the register has more.
func (r *Recorder) SetScope(s *query.Scope) {
	r.AsOf = pinOf(s)
	if s.Stream.Type != "" {
		r.Settings.Type = s.Stream.Type
	}
}

func pinOf(s *query.Scope) Pin {
	return Pin{Time(s.Pin.Valid), Time(s.Pin.Recorded), Time(s.Pin.Projected)}
}

// Answer returns a writer to w whose bytes are the answer, in the place of any earlier one's.
func (r *Recorder) Answer(w io.Writer) io.Writer {
	r.answer = newDigester()
	return io.MultiWriter(w, r.answer)
}

// IsAnswer reports whether a command that ended with an error, or with none, gave an answer.
func (r *Recorder) IsAnswer(err error) bool { return isAnswer(err, r.answer.digest()) }

// isAnswer also accepts rows that came with a status: some ids were absent, or diff --exit-code found differences.
func isAnswer(err error, output Digest) bool {
	kind := fault.KindOf(err)
	return err == nil || output.Size > 0 && (kind == fault.NotFound || kind == fault.Differs)
}

// Save writes the receipt, whole or not at all.
func (r *Recorder) Save() error {
	r.Output = r.answer.digest()
	for flag, piped := range r.piped {
		r.Inputs[flag] = Input{standardStream, piped.digest()}
	}
	content, err := r.encode()
	if err != nil {
		return err
	}
	write := func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
	if r.to.File != "" {
		if err := scratch.Replace(r.to.File, r.to.Register, write); err != nil {
			return err
		}
	}
	if r.to.Folder == "" {
		return nil
	}
	return scratch.Add(scratch.Within(r.to.Folder, r.name(content)), r.to.Register, write)
}

// name sorts by time, and is shared only by receipts with the same content.
func (r *Recorder) name(content []byte) string {
	at := instant.Time(max(r.AskedAt, r.RenewedAt, r.Commit.ProjectedAt)).Std().Format("20060102T150405.000000Z")
	return fmt.Sprintf("%s-%s-%.12s.json", at, strings.ReplaceAll(r.Command, " ", "-"), digestOf(content).BLAKE3)
}
