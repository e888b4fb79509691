package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", referencePath))
	if err != nil {
		t.Fatal(err)
	}
	// Git may have changed the line ends on Windows.
	if strings.ReplaceAll(string(page), "\r\n", "\n") != reference() {
		t.Errorf("%s is stale: run %s", referencePath, renewCommand)
	}
}

func TestReleaseHoldsWhatThePackagesShip(t *testing.T) {
	folder := t.TempDir()
	if err := writeRelease(folder); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"completions/asof.bash", "completions/asof.zsh", "completions/asof.fish", "completions/asof.ps1",
		"man/asof.1.gz", "man/asof-query.1.gz", "man/asof-projection-set.1.gz",
	} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
	notices, err := os.ReadFile(filepath.Join(folder, noticesName))
	for _, want := range []string{"==== Go: LICENSE", "==== modernc.org/sqlite v", "==== github.com/inconshreveable/mousetrap v", "Apache License"} {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q (%v)", want, err)
		}
	}
}

func TestManPageKeepsTheTextAndHasNoDate(t *testing.T) {
	c := &cobra.Command{Use: "try", Long: "From _a to b_, * or <c> * go\n\n  one   two\n  three four"}
	c.Flags().String("pick", "", "a `NAME_`; * is all, and _id * one")
	var page strings.Builder
	if err := manPage(&page, c); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`.TH "TRY" "1" "" "asof"`, "From _a to b_, * or <c> * go", "one   two\nthree four", `\fBNAME_\fR; * is all, and _id * one`,
	} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &page)
		}
	}
}
