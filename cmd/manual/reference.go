package main

import (
	"fmt"
	"strings"

	"asof/cmd"

	"github.com/spf13/cobra"
)

// reference returns all of the help as one page of Markdown.
func reference() string {
	root := newRoot()
	blocks := []string{
		"# Command reference",
		"<!-- Generated from the help texts by `" + renewCommand + "`. Do not edit. -->",
		description(root),
		contents(root),
		"## Global flags",
		codeBlock("text", root.LocalFlags().FlagUsages()),
	}
	for _, c := range withDescendants(root)[1:] {
		blocks = append(blocks, section(c)...)
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func contents(root *cobra.Command) string {
	rows := []string{"| | Command | Job |", "|---|---|---|"}
	for _, group := range root.Groups() {
		title := strings.TrimSuffix(group.Title, ":")
		for _, c := range root.Commands() {
			if c.GroupID == group.ID {
				rows = append(rows, fmt.Sprintf("| %s | [`%s`](#%s-%[2]s) | %[4]s |", title, c.Name(), root.Name(), escape(c.Short)))
				title = ""
			}
		}
	}
	return strings.Join(rows, "\n")
}

func section(c *cobra.Command) []string {
	heading := "## "
	if c.Parent() != c.Root() {
		heading = "### "
	}
	blocks := []string{heading + c.CommandPath(), description(c)}
	if c.HasSubCommands() {
		return blocks
	}
	usage := c.UseLine()
	if c.HasAvailableLocalFlags() {
		usage += "\n\n" + outdent(cmd.FlagUsages(c))
	}
	blocks = append(blocks, codeBlock("text", usage))
	if c.HasExample() {
		blocks = append(blocks, codeBlock("sh", c.Example))
	}
	return blocks
}
