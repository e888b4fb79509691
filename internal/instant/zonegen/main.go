// Zonegen renews the built-in time zone rules, from the folder that ZONEINFO names
// or else from /usr/share/zoneinfo. Run it with go generate ./internal/instant.
package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	archiveFile = "zoneinfo.zip"
	versionFile = "zoneinfo.version"
)

func main() {
	log.SetFlags(0)
	folder := cmp.Or(os.Getenv("ZONEINFO"), "/usr/share/zoneinfo")
	if err := renew(os.DirFS(folder)); err != nil {
		log.Fatalf("zonegen: %s: %v", folder, err)
	}
}

// renew replaces the two files in the working folder.
func renew(zoneinfo fs.FS) error {
	version, names, err := readIndex(zoneinfo)
	if err != nil {
		return err
	}
	current, err := os.ReadFile(versionFile)
	if err != nil {
		return err
	}
	if builtIn := strings.TrimSpace(string(current)); version < builtIn {
		return fmt.Errorf("its rules are %s, and those built in are already %s; set ZONEINFO to a newer folder", version, builtIn)
	}
	archive, err := buildArchive(zoneinfo, names)
	if err != nil {
		return err
	}
	if err := os.WriteFile(archiveFile, archive, 0o644); err != nil {
		return err
	}
	return os.WriteFile(versionFile, []byte(version+"\n"), 0o644)
}

// readIndex returns the release and the sorted names of its zones. The folder's
// own listing would not do, as it also has the machine's localtime and other extras.
func readIndex(zoneinfo fs.FS) (version string, names []string, err error) {
	index, err := fs.ReadFile(zoneinfo, "tzdata.zi")
	if err != nil {
		return "", nil, err
	}
	for line := range strings.Lines(string(index)) {
		switch words := strings.Fields(line); {
		case len(words) < 3:
		case words[0] == "#" && words[1] == "version":
			version = words[2]
		case words[0] == "Z": // Z NAME OFFSET ...
			names = append(names, words[1])
		case words[0] == "L": // L TARGET NAME
			names = append(names, words[2])
		}
	}
	if version == "" || names == nil {
		return "", nil, errors.New("tzdata.zi has no version or no zones")
	}
	slices.Sort(names)
	return version, names, nil
}

// buildArchive stores no times and does not compress, so that the same rules give the same bytes.
func buildArchive(zoneinfo fs.FS, names []string) ([]byte, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range names {
		rules, err := fs.ReadFile(zoneinfo, name)
		if err != nil {
			return nil, err
		}
		if _, err := time.LoadLocationFromTZData(name, rules); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(rules); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return content.Bytes(), err
}
