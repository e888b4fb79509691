package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Resolve returns the absolute path, free of links and "..", of the file that the
// system opens or makes for path. Only its folder has to exist.
//
// [filepath.Abs], Dir and Join go by spelling, so they are safe only on the result:
// if current links to releases/v1, then current/../r.db is releases/r.db, not r.db.
func Resolve(path string) (string, error) {
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		if folder, err = filepath.EvalSymlinks(folder); err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		path = Within(folder, target)
	}
	return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
}

func absolute(path string) (string, error) {
	if runtime.GOOS == "windows" { // which itself goes by spelling
		return filepath.Abs(path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	folder, err := os.Getwd()
	return Within(folder, path), err
}

// Within returns what a path names as seen from a folder. Unlike [filepath.Join], it keeps every "..".
func Within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(folder, separator) + separator + path
}
