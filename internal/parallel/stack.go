package parallel

// reserveStack gives a new goroutine the stack that a call into SQLite needs. Growing it
// from deep in that call would move it several times, and read the tables of each function on it.
//
//go:noinline
func reserveStack() {
	var room [24 << 10]byte
	keep(room[:])
}

//go:noinline
func keep([]byte) {}
