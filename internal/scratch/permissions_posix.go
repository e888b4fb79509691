//go:build linux || darwin || freebsd || netbsd

package scratch

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// InheritPermissions gives a private file the permissions and group of the source
// that it was made from. It lets in nobody whom the source keeps out, or the file
// at target that it is to replace. What the system refuses leaves it more private,
// and so does a source that is not there.
func InheritPermissions(f *os.File, source, target string) {
	original, err := os.Stat(source)
	if err != nil {
		return
	}
	_ = f.Chown(-1, int(groupOf(original))) // only root and members of the group may
	made, err := f.Stat()
	if err != nil {
		return
	}
	shared := sharedBits(original, groupOf(made))
	if replaced, err := os.Stat(target); err == nil {
		shared &= sharedBits(replaced, groupOf(made))
	}
	if hasACL(source) || hasACL(target) || hasACL(f.Name()) {
		shared = 0
	}
	_ = f.Chmod(0o400 | original.Mode()&0o200 | shared) // some file systems have no modes
}

// sharedBits returns what a file of some group may allow its group and others,
// if nobody is to get more than from the model. Under another group anyone may
// change class, so both get what both had: 0664 gives 0044, and 0640 nothing.
func sharedBits(model fs.FileInfo, group uint32) fs.FileMode {
	bits := model.Mode() & 0o066
	if groupOf(model) == group {
		return bits
	}
	common := bits & (bits >> 3)
	return common<<3 | common
}

func groupOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Gid }

// hasACL reports whether a file has one of Linux's access control lists, under
// which its mode no longer says who may read it.
func hasACL(path string) bool {
	_, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	return err == nil
}
