package cmd

import (
	"github.com/spf13/cobra"
)

type commandGroup struct {
	title    string
	commands []commandMaker
}

type commandMaker struct {
	name string
	make func() *cobra.Command
}

func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Write:", []commandMaker{
			{"register", a.newRegister}, {"amend", a.newAmend}, {"recreate", a.newRecreate}, {"import", a.newImport}, {"revert", a.newRevert},
		}},
		{"Read:", []commandMaker{
			{"query", a.newQuery}, {"page", a.newPage}, {"history", a.newHistory}, {"snapshots", a.newSnapshots},
			{"diff", a.newDiff}, {"blame", a.newBlame}, {"timeline", a.newTimeline}, {"sql", a.newSQL},
		}},
		{"Define:", []commandMaker{{"projection", a.newProjection}, {"schema", a.newSchema}, {"index", a.newIndex}}},
		{"Look after the register:", []commandMaker{
			{"demo", a.newDemo}, {"info", a.newInfo}, {"log", a.newLog}, {"verify", a.newVerify}, {"export", a.newExport}, {"extract", a.newExtract},
		}},
	}
}

func (a *app) addCommands(root *cobra.Command, isWanted func(name string) bool) {
	for _, group := range a.commandGroups() {
		if !root.ContainsGroup(group.title) {
			root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		}
		for _, maker := range group.commands {
			if isWanted(maker.name) {
				c := maker.make()
				c.GroupID = group.title
				root.AddCommand(c)
			}
		}
	}
}
