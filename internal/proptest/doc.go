// Package proptest holds the seeded property tests of asof. They drive the
// command line with random histories, and compare its answers with a slow and
// obvious model that shares no code with the product.
//
// The seeds are fixed, so every run is the same. For a longer search:
//
//	go test ./internal/proptest -seeds 200 -steps 100
//
// A failure prints the commands that led to it, and the flags that repeat it.
package proptest
