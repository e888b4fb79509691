// Package scratch makes the files that a command needs on the side: temporary
// ones that never outlive it, and outputs that appear whole or not at all. It also opens inputs.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// File is a private temporary file.
type File struct {
	*os.File
	unlinked bool
}

// New returns a file in the folder for temporary files.
func New() (*File, error) {
	f, err := NewNamed()
	if err == nil {
		// Without a name, not even a kill leaves it behind. Windows refuses this.
		f.unlinked = os.Remove(f.Name()) == nil
	}
	return f, err
}

// NewNamed is like [New] for a file that has to be opened again, and so keeps its name until it is closed.
func NewNamed() (*File, error) {
	f, err := os.CreateTemp("", "asof-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (TMPDIR names the folder): %w", err)
	}
	return &File{File: f}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	if f.unlinked {
		return f.File.Close()
	}
	return errors.Join(f.File.Close(), os.Remove(f.Name()))
}
