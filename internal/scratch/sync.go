package scratch

import (
	"os"
	"time"
)

// SyncEarly lets the disk work while a large file is still being written, so that
// the last sync has little left to do. A failed sync is reported only once, so
// its error must not be dropped.
func SyncEarly(file *os.File) (stop func() error) {
	done, result := make(chan struct{}), make(chan error, 1)
	go func() {
		for {
			select {
			case <-done:
				result <- nil
				return
			case <-time.After(40 * time.Millisecond):
				if err := file.Sync(); err != nil {
					result <- err
					return
				}
			}
		}
	}()
	return func() error {
		close(done)
		return <-result
	}
}
