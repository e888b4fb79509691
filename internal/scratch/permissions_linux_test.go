package scratch

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFile(t *testing.T, mode fs.FileMode) string {
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, nil, 0o600))
	check(t, os.Chmod(path, mode))
	return path
}

func stat(t *testing.T, path string) fs.FileInfo {
	info, err := os.Stat(path)
	check(t, err)
	return info
}

func replace(t *testing.T, path, source string) fs.FileInfo {
	check(t, Replace(path, source, func(io.Writer) error { return nil }))
	return stat(t, path)
}

func TestAnotherGroupGainsNothing(t *testing.T) {
	for mode, want := range map[fs.FileMode]fs.FileMode{0o640: 0, 0o604: 0, 0o664: 0o044, 0o666: 0o066} {
		model := stat(t, newFile(t, mode))
		if got := sharedBits(model, groupOf(model)+1); got != want {
			t.Errorf("%v: got %v, want %v", mode, got, want)
		}
	}
}

func TestOutputGetsTheGroupOfItsSource(t *testing.T) {
	const group = 4321
	source := newFile(t, 0o640)
	if err := os.Chown(source, -1, group); err != nil {
		t.Skipf("needs root: %v", err)
	}
	if got := replace(t, source+".out", source); got.Mode() != 0o640 || groupOf(got) != group {
		t.Errorf("got %v and group %d", got.Mode(), groupOf(got))
	}
	if got := replace(t, newFile(t, 0o640), source); got.Mode() != 0o600 {
		t.Errorf("in place of a file of another group: got %v", got.Mode())
	}
}

func TestAccessControlListsKeepAnOutputPrivate(t *testing.T) {
	const acl = "\x02\x00\x00\x00" + // version
		"\x01\x00\x06\x00\xff\xff\xff\xff" + // user::rw-
		"\x02\x00\x04\x00\xfe\xff\x00\x00" + // user:65534:r--
		"\x04\x00\x00\x00\xff\xff\xff\xff" + // group::---
		"\x10\x00\x04\x00\xff\xff\xff\xff" + // mask::r--
		"\x20\x00\x00\x00\xff\xff\xff\xff" //   other::---
	source, folder := newFile(t, 0o600), t.TempDir()
	if err := unix.Setxattr(source, "system.posix_acl_access", []byte(acl), 0); err != nil {
		t.Skipf("needs access control lists: %v", err)
	}
	if got := replace(t, source+".out", source).Mode(); got != 0o600 {
		t.Errorf("from a source with a list: got %v", got)
	}
	check(t, unix.Setxattr(folder, "system.posix_acl_default", []byte(acl), 0))
	if got := replace(t, filepath.Join(folder, "out"), newFile(t, 0o640)).Mode(); got != 0o600 {
		t.Errorf("in a folder with a default list: got %v", got)
	}
}
