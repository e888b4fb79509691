package cmd

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asof/internal/fault"
)

// announceSwitches tells each group which flags of its commands take no value. Cobra
// would otherwise read the amend in "--replace amend register" as one, and run register.
func announceSwitches(group *cobra.Command) {
	group.InitDefaultHelpFlag()
	for _, c := range group.Commands() {
		announceSwitches(c)
		c.Flags().VisitAll(func(f *pflag.Flag) {
			if f.NoOptDefVal != "" && group.Flag(f.Name) == nil {
				unlisted := *f
				unlisted.Hidden, unlisted.Annotations = true, nil
				group.Flags().AddFlag(&unlisted)
			}
		})
	}
}

// checkArgs refuses what cobra would misread.
func checkArgs(root *cobra.Command, args []string) error {
	c, _, err := root.Find(args)
	if err != nil {
		return checkFlagsExist(root, args)
	}
	return checkSlips(c, args)
}

// checkSlips refuses slips that would pass for a value or a field, as the --dry-run in "--reason $EMPTY --dry-run" would.
func checkSlips(c *cobra.Command, args []string) error {
	named := func(arg, dashes string) *pflag.Flag {
		if name, ok := strings.CutPrefix(arg, dashes); ok {
			name, _, _ = strings.Cut(name, "=")
			return c.Flag(name)
		}
		return nil
	}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if f := cmp.Or(named(args[i], "—"), named(args[i], "–")); f != nil {
			return usage("%s starts with a typographic dash", fault.Quote(args[i])).Hint("type --%s", f.Name)
		}
		f := named(args[i], "--")
		if f == nil || f.NoOptDefVal != "" || strings.Contains(args[i], "=") || i+1 == len(args) {
			continue
		}
		if i++; named(args[i], "--") != nil {
			return usage("--%s has no value, as %s is a flag", f.Name, args[i]).Hint("if that is the value, write --%s=%s", f.Name, args[i])
		}
	}
	return nil
}

// checkFlagsExist refuses a flag that no command has. Cobra takes a command after it for its value, and blames the next word.
func checkFlagsExist(root *cobra.Command, args []string) error {
	var known []string
	for _, c := range root.Commands() {
		known = append(known, flagNames(c)...)
		for _, sub := range c.Commands() {
			known = append(known, flagNames(sub)...)
		}
	}
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if len(name) > 2 && strings.HasPrefix(name, "--") && root.Flag(name[2:]) == nil && !slices.Contains(known, name) {
			return usage("unknown flag: %s", name).SuggestIfClose(name, append(known, flagNames(root)...))
		}
	}
	return nil
}

// misuse is the error for a command line that cobra refuses.
func misuse(c *cobra.Command, err error) *fault.Error {
	text, suggested, _ := strings.Cut(plainWords(err), "\n\nDid you mean this?")
	refusal := usage("%s", text)
	if names := strings.Fields(suggested); len(names) > 0 {
		return refusal.Hint("did you mean %s?", strings.Join(names, " or "))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		return refusal.SuggestIfClose("--"+unknown.GetSpecifiedName(), flagNames(c))
	}
	return refusal
}

// plainWords rewords the errors of cobra's that are hard to read.
func plainWords(err error) string {
	text := strings.TrimSpace(err.Error())
	if flags := regexp.MustCompile(`\[([^\]]*)\] were all set$`).FindStringSubmatch(text); flags != nil {
		return "--" + strings.ReplaceAll(flags[1], " ", " and --") + " do not go together"
	}
	if strings.Contains(text, " arg(s)") {
		return "the number of arguments is wrong"
	}
	return text
}

func flagNames(c *cobra.Command) (names []string) {
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return names
}
