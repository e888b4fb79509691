package receipt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"asof/internal/fault"
	"asof/internal/parallel"
	"asof/internal/scratch"
)

// Verdict is what a check finds of one file.
type Verdict struct {
	Path string
	// Receipt is nil if the file is none.
	Receipt  *Receipt
	IsIntact bool
	// Problem says why it is not intact or not compared, or why its question now fails. It is nil otherwise.
	Problem error
	// IsCompared is set if its rows were compared with today's. Since is then the commit that made it stale, or 0.
	IsCompared bool
	Since      int64
}

// Find returns the files among some paths, and the .json files in and below the folders, by name.
func Find(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.NotFound, "there is no file or folder %s", path)
		}
		if err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			file := scratch.Within(path, filepath.FromSlash(name))
			if err != nil {
				return fault.New(fault.Invalid, "cannot read %s: %w", file, scratch.Cause(err))
			}
			mayBeFile := entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink
			if mayBeFile && strings.EqualFold(filepath.Ext(name), ".json") {
				files = append(files, file)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Check returns a verdict on each file. It fails only for what is no fault of a receipt.
func (p *Replayer) Check(ctx context.Context, files []string) (verdicts []Verdict, err error) {
	if p.catalogCommits, err = p.Latest.CatalogCommits(); err != nil {
		return nil, err
	}
	err = parallel.Pipeline[string, Verdict]{
		Produce: func(emit func(string) error) (err error) {
			for i := 0; err == nil && i < len(files); i++ {
				err = emit(files[i])
			}
			return err
		},
		NewWorker: func() func(string) (Verdict, error) {
			return func(path string) (Verdict, error) { return p.check(ctx, path) }
		},
		Consume: func(v Verdict) error {
			verdicts = append(verdicts, v)
			return nil
		},
	}.Run(ctx)
	return verdicts, err
}

func (p *Replayer) check(ctx context.Context, path string) (Verdict, error) {
	v := Verdict{Path: path}
	if p.Register.Owns(path) { // reading it would drop its locks
		v.Problem = fault.New(fault.Invalid, "%s is the register itself, or one of its side files", path)
		return v, nil
	}
	v.Receipt, v.Problem = Read(path)
	if v.Receipt == nil {
		return v, nil
	}
	err := p.judge(ctx, &v)
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrNotIntact) {
		v.IsIntact, v.Problem, err = false, err, nil
	}
	if err != nil {
		return v, fmt.Errorf("cannot check %s: %w", path, err)
	}
	return v, nil
}

func (p *Replayer) judge(ctx context.Context, v *Verdict) error {
	t, err := p.try(ctx, v.Receipt)
	if err != nil {
		return err
	}
	v.IsIntact, v.IsCompared, v.Problem = t.notIntact == nil, t.notComparable == nil, cmp.Or(t.notIntact, t.notComparable)
	if !v.IsCompared {
		return nil
	}
	return p.findStaleness(ctx, t, v)
}
