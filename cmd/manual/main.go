// Manual turns asof's help into the command reference, man pages and shell
// completions. It is a program of its own so that asof need not link the
// libraries for that. Run it in the root of the checkout:
//
//	go run ./cmd/manual            renews docs/reference.md
//	go run ./cmd/manual -release   writes man pages, completions and licence notices into .release/
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"asof/cmd"
)

const (
	referencePath = "docs/reference.md"
	releaseFolder = ".release"
	renewCommand  = "go run ./cmd/manual"
)

func main() {
	release := flag.Bool("release", false, "write man pages, completions and licence notices into "+releaseFolder+", in place of the reference")
	flag.Parse()

	var err error
	if *release {
		err = writeRelease(releaseFolder)
	} else {
		err = os.WriteFile(referencePath, []byte(reference()), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

// newRoot returns asof's commands with the parts that cobra only adds as it runs.
func newRoot() *cobra.Command {
	root := cmd.NewRoot()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	return root
}

// withDescendants lists a command and all below it, in the order of the help.
func withDescendants(c *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{c}
	for _, sub := range c.Commands() {
		if sub.IsAvailableCommand() {
			all = append(all, withDescendants(sub)...)
		}
	}
	return all
}
