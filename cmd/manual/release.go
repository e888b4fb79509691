package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// writeRelease starts afresh, so that the page of a command that is gone is not shipped.
func writeRelease(folder string) error {
	completions, man := filepath.Join(folder, "completions"), filepath.Join(folder, "man")
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(completions, 0o755), os.MkdirAll(man, 0o755)); err != nil {
		return err
	}
	return errors.Join(writeCompletions(completions), writeManPages(man), writeNotices(folder))
}

func writeCompletions(folder string) error {
	const withDescriptions = true
	root := newRoot()
	path := filepath.Join(folder, root.Name())
	return errors.Join(
		root.GenBashCompletionFileV2(path+".bash", withDescriptions),
		root.GenZshCompletionFile(path+".zsh"),
		root.GenFishCompletionFile(path+".fish", withDescriptions),
		root.GenPowerShellCompletionFileWithDesc(path+".ps1"),
	)
}

func writeManPages(folder string) error {
	for _, c := range withDescendants(newRoot()) {
		var page bytes.Buffer
		compressed := gzip.NewWriter(&page)
		if err := errors.Join(manPage(compressed, c), compressed.Close()); err != nil {
			return err
		}
		name := strings.ReplaceAll(c.CommandPath(), " ", "-") + ".1.gz"
		if err := os.WriteFile(filepath.Join(folder, name), page.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// manPage rewrites the command's texts as Markdown, which is how cobra reads them.
func manPage(w io.Writer, c *cobra.Command) error {
	c.Long, c.Example, c.DisableAutoGenTag = description(c), outdent(c.Example), true
	c.LocalFlags().VisitAll(func(f *pflag.Flag) { f.Usage = escapeOutsideCode(f.Usage) })

	// Cobra insists on a date, which would make each month's build differ.
	var placeholder time.Time
	var page strings.Builder
	if err := doc.GenMan(c, &doc.GenManHeader{Date: &placeholder, Source: "asof", Manual: "asof manual"}, &page); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.Replace(page.String(), placeholder.Format("Jan 2006"), "", 1))
	return err
}

// escapeOutsideCode spares the part between backquotes, which names a flag's value.
func escapeOutsideCode(usage string) string {
	parts := strings.Split(usage, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = escape(parts[i])
	}
	return strings.Join(parts, "`")
}
