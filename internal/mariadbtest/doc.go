// Package mariadbtest compares asof with a real MariaDB, which it starts on a
// private socket. It needs mariadbd and its client, as in Debian's mariadb-server:
//
//	go test -tags mariadb ./internal/mariadbtest
package mariadbtest
