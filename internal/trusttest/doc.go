// Package trusttest holds the tests that try to break asof's promises about its
// file, which docs/guarantees.md lists. They run real processes on real files.
//
// A default run is seeded and quick. This is a long one:
//
//	go test ./internal/trusttest -v -kills=1000 -scale=10 -seed=2
package trusttest
