package store

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"

	"asof/internal/fault"
	"asof/internal/scratch"
	"asof/schema"
)

// identity is what a register's file says of itself.
type identity struct {
	fs.FileInfo
	usesLog bool // it is in WAL mode
}

// identify checks the header of a register, so that SQLite never opens, and
// perhaps repairs, another program's file. Closing a file drops all of the
// process's locks on it, so this must come before any connection.
func identify(path string) (identity, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0:
		return identity{}, fault.New(fault.NotFound, "there is no register at %s", path).Try(fault.NameRegister)
	case err != nil:
		return identity{}, err
	case !info.Mode().IsRegular():
		return identity{}, fault.New(fault.Invalid, "%s is not a file", path)
	}
	var header [100]byte
	start, err := scratch.ReadStart(path, int64(len(header)))
	if err != nil {
		return identity{}, err
	}
	n := copy(header[:], start)
	const magic, versionAt, applicationAt = "SQLite format 3\x00", 60, 68
	if string(header[:len(magic)]) != magic || binary.BigEndian.Uint32(header[applicationAt:]) != schema.ApplicationID {
		return identity{}, fault.New(fault.Invalid, "%s is not an asof register, and was left untouched", path)
	}
	if n < len(header) {
		return identity{}, fault.New(fault.Damaged, "%s is cut off", path)
	}
	if err := checkFormat(path, int64(binary.BigEndian.Uint32(header[versionAt:]))); err != nil {
		return identity{}, err
	}
	const modeAt, walMode = 18, 2
	return identity{info, header[modeAt] == walMode}, nil
}

// IsRegister reports whether a file is a register of any format. No connection to it may be open.
func IsRegister(path string) bool {
	_, err := identify(path)
	return err == nil || errors.Is(err, errOtherFormat) || fault.KindOf(err) == fault.Damaged
}

var errOtherFormat = errors.New("it was left untouched")

func checkFormat(path string, version int64) error {
	if 1 <= version && version <= schema.FormatVersion {
		return nil
	}
	return fault.New(fault.Invalid, "%s has format %d, and this asof reads up to format %d; %w", path, version, schema.FormatVersion, errOtherFormat).
		Hint("install a newer asof")
}
