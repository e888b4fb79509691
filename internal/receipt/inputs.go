package receipt

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"asof/internal/scratch"
)

// found is a receipt with its inputs, each of which has the right digest.
type found struct {
	*Receipt
	flags map[string][]string // of the question, and those that name the inputs
	stdin []byte
}

func (p *Replayer) findInputs(ctx context.Context, r *Receipt) (*found, error) {
	f := &found{Receipt: r, flags: map[string][]string{}}
	maps.Copy(f.flags, r.Flags)
	for flag, input := range r.Inputs {
		path := p.findFile(ctx, r, input)
		if path == "" && input.Path == standardStream && p.Stdin != nil {
			f.stdin, _ = io.ReadAll(io.LimitReader(scratch.OpenStream(ctx, standardStream, p.Stdin), input.Size+1)) // a part has the wrong digest
			if digestOf(f.stdin) == input.Digest {
				path = standardStream
			}
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if path == "" {
			return nil, missing(flag, input)
		}
		f.flags[flag] = []string{path}
	}
	return f, nil
}

// findFile returns the path of a file with an input's bytes, or "". Beside the files
// that the user named, it tries where the input was, and its name beside the receipt.
func (p *Replayer) findFile(ctx context.Context, r *Receipt, input Input) string {
	candidates := slices.Clone(p.Inputs)
	if input.Path != standardStream {
		folder, _ := filepath.Split(r.path)
		candidates = append(candidates, input.Path, folder+filepath.Base(input.Path))
	}
	for _, path := range candidates {
		info, err := os.Stat(path)
		// Opening a device or a pipe can have effects, and opening the register would drop its locks.
		if err != nil || !info.Mode().IsRegular() || info.Size() != input.Size || p.Register.Owns(path) {
			continue
		}
		if digest, err := DigestFile(ctx, path); err == nil && digest == input.Digest {
			return path
		}
	}
	return ""
}

func missing(flag string, input Input) error {
	if input.Path == standardStream {
		return notIntact("the input for --%s came through a pipe, and the same bytes are not at hand", flag).
			Hint("name a file that has them with --input")
	}
	return notIntact("the input for --%s, %s, is gone or has changed", flag, input.Path).
		Hint("name a copy of it with --input")
}
