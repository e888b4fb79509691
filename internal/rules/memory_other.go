//go:build !linux

package rules

// capGrowth does nothing here: [server.watch] alone keeps the limit, and one
// allocation may overshoot it.
func capGrowth(uint64) {}
