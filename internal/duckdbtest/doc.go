// Package duckdbtest sends generated queries to asof and to DuckDB, on the same
// rows, and compares the answers. It needs duckdb on the PATH:
//
//	go test -tags duckdb ./internal/duckdbtest
package duckdbtest
