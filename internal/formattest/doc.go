// Package formattest holds every release to the registers of earlier ones: each
// folder testdata/formatN has a frozen register, and pinned answers from it.
package formattest
