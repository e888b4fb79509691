package jq

import (
	"fmt"
	"os"
	"syscall"
)

// capGrowth has the system refuse this process more than n further bytes of
// address space. Where that fails, [watchdog] still ends it, only later.
func capGrowth(n uint64) {
	usage, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return
	}
	var pages uint64
	var limit syscall.Rlimit
	if _, err := fmt.Sscan(string(usage), &pages); err != nil || syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil {
		return
	}
	limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+n)
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
}
