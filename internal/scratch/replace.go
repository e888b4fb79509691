package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Replace has write fill a private file beside path, and then moves it there
// durably, with the permissions of the file source. If anything fails, path is as
// it was. A device or a pipe is written to instead, since replacing it would destroy it.
func Replace(path, source string, write func(io.Writer) error) error {
	if target, err := Resolve(path); err == nil {
		removeUnfinished(filepath.Dir(target), unfinishedPrefix(target))
	}
	return Add(path, source, write)
}

func unfinishedPrefix(target string) string { return "." + filepath.Base(target) + ".asof-unfinished-" }

// Add is [Replace] for a name that no earlier command has used. It does not list the folder, which may be large.
func Add(path, source string, write func(io.Writer) error) (err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	target, err := Resolve(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	f, err := os.CreateTemp(filepath.Dir(target), unfinishedPrefix(target))
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() {
		if err != nil {
			_ = os.Remove(f.Name()) // the first error is the one to report
		}
	}()
	stopSyncing := SyncEarly(f)
	if err = cmp.Or(write(f), stopSyncing()); err == nil {
		InheritPermissions(f, source, target)
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return Rename(f.Name(), target)
}

func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, Cause(err))
}

// Cause strips an error of the path in it, for when that is not the one that the user gave.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// removeUnfinished clears away what a killed command left.
func removeUnfinished(folder, prefix string) {
	entries, _ := os.ReadDir(folder) // what cannot be listed or removed does no harm
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// Rename moves a file to a path from [Resolve], and makes its new name survive a power cut.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil || runtime.GOOS == "windows" { // Windows cannot sync a folder
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	// Some file systems cannot sync a folder either, and then there is no more to be done.
	if err == nil || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return fmt.Errorf("%s is written, but may not survive a power cut: %w", to, err)
}
