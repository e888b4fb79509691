package jq

import (
	"syscall"
	"time"
)

// processorTime returns how long this process has run on any processor.
func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	// Neither fails for the current process.
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return span(kernel) + span(user)
}

func span(t syscall.Filetime) time.Duration {
	const tick = 100 * time.Nanosecond
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * tick
}
