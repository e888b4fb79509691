package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRenew(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	builtIn, err := zip.OpenReader("../" + archiveFile)
	check(err)
	rules, err := fs.ReadFile(builtIn, "Asia/Tokyo")
	check(err)
	check(builtIn.Close())
	release := func(version string) fstest.MapFS {
		return fstest.MapFS{
			"tzdata.zi":  {Data: []byte("# version " + version + "\nL Asia/Tokyo Japan\nZ Asia/Tokyo 9 - JST\n")},
			"Asia/Tokyo": {Data: rules}, "Japan": {Data: rules}, "localtime": {Data: rules},
		}
	}
	t.Chdir(t.TempDir())
	check(os.WriteFile(versionFile, []byte("2030a\n"), 0o600))
	check(renew(release("2030c")))

	if err := renew(release("2030b")); err == nil || !strings.Contains(err.Error(), "already 2030c") {
		t.Errorf("older rules: got %v", err)
	}
	incomplete := release("2030d")
	delete(incomplete, "Japan")
	if renew(incomplete) == nil {
		t.Error("a folder that lacks a zone was accepted")
	}

	renewed, err := zip.OpenReader(archiveFile)
	check(err)
	var names []string
	for _, file := range renewed.File {
		names = append(names, file.Name)
	}
	check(renewed.Close())
	if want := []string{"Asia/Tokyo", "Japan"}; !slices.Equal(names, want) {
		t.Errorf("got the zones %q, want %q", names, want)
	}
}
