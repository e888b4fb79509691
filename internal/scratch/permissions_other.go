//go:build !(linux || darwin || freebsd || netbsd)

package scratch

import "os"

// InheritPermissions leaves a file as it was made. On Windows its folder decides who may read it.
func InheritPermissions(_ *os.File, _, _ string) {}
