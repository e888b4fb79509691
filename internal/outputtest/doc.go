// Package outputtest has other programs read the Parquet files and workbooks that asof writes.
// It needs duckdb, LibreOffice's soffice, and a python3 with openpyxl and pyarrow on the PATH:
//
//	go test -tags readers ./internal/outputtest
package outputtest
