// Asof keeps a register in one append-only SQLite file, on three time axes, and
// can give any answer that it has ever given again, byte for byte.
package main

import (
	"os"

	"asof/cmd"
	"asof/internal/instant"
	_ "asof/internal/premap" // for a quicker start
)

func main() { os.Exit(cmd.Main(instant.SystemClock)) }
