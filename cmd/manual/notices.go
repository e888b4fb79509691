package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesName = "NOTICES.txt"

// library is a module that is linked into asof, or Go itself.
type library struct {
	name, root string
}

// writeNotices gathers the licences of all that is linked into asof, as most ask to go with each copy.
func writeNotices(folder string) error {
	folders := map[string]library{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		if err := addLinkedFolders(folders, system); err != nil {
			return err
		}
	}
	notices, hasNotice := map[string]string{}, map[library]bool{}
	isNotice := regexp.MustCompile(`(?i)(^|[-_])(licen[cs]e|copying|notice|patents)([-_][\w-]*)?(\.md|\.txt)?$`)
	for path, owner := range folders {
		entries, err := os.ReadDir(path)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isNotice.MatchString(entry.Name()) {
				continue
			}
			file := filepath.Join(path, entry.Name())
			text, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			notices[owner.name+": "+filepath.ToSlash(file[len(owner.root)+1:])], hasNotice[owner] = string(text), true
		}
	}
	for _, owner := range folders {
		if !hasNotice[owner] {
			return fmt.Errorf("%s has no licence file", owner.name)
		}
	}
	var all strings.Builder
	all.WriteString("asof is built with the libraries below. Each comes with its own notices.\n")
	for _, title := range slices.Sorted(maps.Keys(notices)) {
		fmt.Fprintf(&all, "\n==== %s ====\n\n%s\n", title, strings.TrimSpace(notices[title]))
	}
	return os.WriteFile(filepath.Join(folder, noticesName), []byte(all.String()), 0o644)
}

// addLinkedFolders adds the folder of each package in the build for a system, and those above it in its library.
func addLinkedFolders(folders map[string]library, system string) error {
	const format = `{{if .Standard}}{{.Dir}}|{{.Root}}|Go{{else if not .Module.Main}}{{.Dir}}|{{.Module.Dir}}|{{.Module.Path}} {{.Module.Version}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", format, "asof")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), os.Stderr
	out, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		parts := strings.Split(strings.TrimSpace(line), "|")
		if len(parts) != 3 {
			return errors.New("go list printed " + line)
		}
		owner := library{name: parts[2], root: parts[1]}
		for path := parts[0]; len(path) >= len(owner.root); path = filepath.Dir(path) {
			folders[path] = owner
		}
	}
	return nil
}
