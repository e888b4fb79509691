//go:build !linux

package jq

// capGrowth does nothing here: [watchdog] alone keeps the limit, and one
// allocation may overshoot it.
func capGrowth(uint64) {}
