package cmd

import (
	"io"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestEachMakerHasTheNameOfItsCommand(t *testing.T) {
	a := newApp(t.Context(), World{Stdout: io.Discard, Stderr: io.Discard})
	for _, s := range sections() {
		for _, m := range s.commands {
			if name := m.make(a).Name(); name != m.name {
				t.Errorf("the maker of %s makes %s", m.name, name)
			}
		}
	}
}

// Only then can a flag before the command be told from its value.
func TestAFlagTakesAValueInAllCommandsOrInNone(t *testing.T) {
	takesValue := map[string]bool{}
	var visit func(*cobra.Command)
	visit = func(c *cobra.Command) {
		c.Flags().VisitAll(func(f *pflag.Flag) {
			if elsewhere, isKnown := takesValue[f.Name]; isKnown && elsewhere != (f.NoOptDefVal == "") {
				t.Errorf("--%s of %s is of another kind than elsewhere", f.Name, c.CommandPath())
			}
			takesValue[f.Name] = f.NoOptDefVal == ""
		})
		for _, sub := range c.Commands() {
			visit(sub)
		}
	}
	visit(NewRoot())
}
