//go:build mariadb

package mariadbtest

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"asof/internal/asoftest"
)

var seeds = flag.Uint64("seeds", 10, "how many random histories to compare")

func TestMain(m *testing.M) { asoftest.Main(m) }

// database is one schema in a server that ends with its test.
type database struct {
	t            *testing.T
	socket, name string
}

func startServer(t *testing.T) database {
	t.Helper()
	self, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	db := database{t, filepath.Join(folder, "s"), "mysql"}
	settings := []string{"--no-defaults", "--user=" + self.Username, "--datadir=" + filepath.Join(folder, "data"), "--tmpdir=" + folder}
	install := exec.Command("mariadb-install-db", append(settings, "--auth-root-authentication-method=normal")...)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	server := exec.CommandContext(t.Context(), "mariadbd",
		append(settings, "--skip-networking", "--socket="+db.socket, "--innodb-flush-log-at-trx-commit=0")...)
	server.Stderr = t.Output() // shown if the test fails
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it is killed
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(db.socket); err == nil || time.Now().After(deadline) {
			return db
		}
	}
}

// forEachSeed gives each seed a schema and a register of its own.
func forEachSeed(t *testing.T, test func(database, *asoftest.Register, *rand.Rand)) {

	server := startServer(t)
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			db := database{t, server.socket, fmt.Sprint("seed", seed)}
			server.run("CREATE DATABASE %s CHARACTER SET utf8mb4", db.name)
			test(db, asoftest.NewRegister(t), rand.New(rand.NewPCG(seed, 0)))
		})
	}
}

// run returns what statements print, with the client's flags that the manual gives.
func (db database) run(format string, args ...any) string {
	db.t.Helper()
	client := exec.Command("mariadb", "--no-defaults", "--socket="+db.socket, "--user=root",
		"--batch", "--raw", "--skip-column-names", "--default-character-set=utf8mb4", db.name)
	var stderr bytes.Buffer
	client.Stdin, client.Stderr = strings.NewReader("SET time_zone = '+00:00';"+fmt.Sprintf(format, args...)), &stderr
	output, err := client.Output()
	if err != nil {
		db.t.Fatalf("%v\n%s", err, &stderr)
	}
	return string(output)
}
