package cmd

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const headingKey = "heading"

// groupFlags has the help of a command put a heading above each of some flags, by name.
func groupFlags(c *cobra.Command, headings map[string]string) {
	for name, heading := range headings {
		c.Flag(name).Annotations = map[string][]string{headingKey: {heading}}
	}
	c.SetUsageFunc(func(c *cobra.Command) error {
		c.Printf("Usage:\n  %s\n\nExamples:\n%s\n\n%s\nGlobal Flags:\n%s", c.UseLine(), c.Example, FlagUsages(c), c.InheritedFlags().FlagUsages())
		return nil
	})
}

// FlagUsages lists the flags that are a command's own, under their headings if it has any.
func FlagUsages(c *cobra.Command) string {
	lines, i := strings.SplitAfter(c.LocalFlags().FlagUsages(), "\n"), 0
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		for _, heading := range f.Annotations[headingKey] {
			lines[i] = "\n" + heading + ":\n" + lines[i]
		}
		if !f.Hidden {
			i++
		}
	})
	return strings.TrimPrefix(strings.Join(lines, ""), "\n")
}
