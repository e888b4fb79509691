package cmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asof/cmd"
	"asof/internal/asoftest"
)

// commands returns c and all the commands below it, but for those that cobra adds.
func commands(c *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{c}
	for _, sub := range c.Commands() {
		if sub.Name() != "help" && sub.Name() != "completion" {
			all = append(all, commands(sub)...)
		}
	}
	return all
}

func TestEveryCommandHasHelp(t *testing.T) {
	t.Parallel()
	r := asoftest.NewRegister(t)
	for _, c := range commands(cmd.NewRoot()) {
		path := c.CommandPath()
		if c.Short == "" {
			t.Errorf("%s has no summary", path)
		}
		if !c.HasSubCommands() && !strings.Contains(c.Example, path) {
			t.Errorf("%s has no example of its own", path)
		}
		c.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Usage == "" {
				t.Errorf("%s does not explain --%s", path, flag.Name)
			}
		})
		help := r.Must(append(strings.Fields(path)[1:], "--help")...)
		if !strings.Contains(help, "Usage:\n  "+path) || !strings.Contains(help, c.Example) {
			t.Errorf("%s --help lacks its usage or its examples:\n%s", path, help)
		}
	}
	if _, err := os.Stat(r.Path); err == nil {
		t.Error("--help made a register")
	}
}

func TestExamplesRun(t *testing.T) {
	t.Parallel()
	requireProgram(t, "sh")
	for _, c := range commands(cmd.NewRoot()) {
		if c.Example == "" {
			continue
		}
		t.Run(c.CommandPath(), func(t *testing.T) {
			t.Parallel()
			r := demoRegister(t)
			shell := exec.CommandContext(t.Context(), "sh", "-exc", c.Example)
			shell.Dir = filepath.Dir(r.Path)
			shell.Env = append(os.Environ(), "ASOF_DB="+r.Path, "HOME="+shell.Dir, "XDG_CONFIG_HOME="+shell.Dir)
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
