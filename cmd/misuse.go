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
	"asof/internal/printable"
	"asof/internal/render"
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
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return checkNoFlags(c, args[min(i+2, len(args)):]) // the first may be any id
		}
		if f := cmp.Or(flagNamed(c, args[i], "—"), flagNamed(c, args[i], "–")); f != nil {
			return usage("%s starts with a typographic dash", fault.Quote(args[i])).Hint("type --%s", f.Name)
		}
		f := flagNamed(c, args[i], "--")
		if f == nil {
			continue
		}
		_, value, hasValue := strings.Cut(args[i], "=")
		if !hasValue && f.NoOptDefVal == "" && i+1 < len(args) {
			i++
			value, hasValue = args[i], true
			if value == "--" || flagNamed(c, value, "--") != nil || isShortFlag(value) && f.Name != "sort" { // where -h is a key
				return usage("--%s has no value, as %s is a flag", f.Name, value).
					Hint("if that is the value, write %s", printable.Flag(f.Name, value))
			}
		}
		if hasValue && value == "" && !slices.Contains(mayBeEmpty, f.Name) {
			return usage("--%s is empty", f.Name).Hint("give it a value, or leave it out")
		}
	}
	return nil
}

// checkNoFlags refuses a flag after --, where --valid-at=2020 would pass for a field.
func checkNoFlags(c *cobra.Command, args []string) error {
	if i := slices.IndexFunc(args, func(arg string) bool { return flagNamed(c, arg, "--") != nil || isShortFlag(arg) }); i >= 0 {
		return usage("%s is no flag after --", fault.Quote(args[i])).Hint("give the flags first, then -- and then the arguments")
	}
	return nil
}

// mayBeEmpty are the flags whose empty value does no harm, or has an exit status of its own.
// Any other would pass for one that was left out, as in --projection "$UNSET".
var mayBeEmpty = []string{"reason", "by", "null", "receipts", "cursor"}

// flagNamed returns the flag that an argument names after some dashes, or nil.
func flagNamed(c *cobra.Command, arg, dashes string) *pflag.Flag {
	name, ok := strings.CutPrefix(arg, dashes)
	if !ok {
		return nil
	}
	name, _, _ = strings.Cut(name, "=")
	return c.Flag(name)
}

func isShortFlag(arg string) bool {
	format, isOutput := strings.CutPrefix(strings.Replace(arg, "-qo", "-o", 1), "-o")
	return arg == "-q" || arg == "-h" || isOutput && (format == "" || slices.Contains(render.Formats, strings.TrimPrefix(format, "=")))
}

// checkFlagsExist refuses a flag that no command has. Cobra takes a command after it for its value, and blames the next word.
func checkFlagsExist(root *cobra.Command, args []string) error {
	known := flagNamesBelow(root)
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
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return refusal
	}
	switch name := "--" + unknown.GetSpecifiedName(); {
	case unknown.GetSpecifiedShortnames() != "" || strings.ContainsAny(name, " \n"):
		return refusal.Hint("if it is no flag but an argument, give the flags first, then -- and then the arguments")
	case slices.Contains(flagNamesBelow(c), name):
		return missingCommand()
	default:
		return refusal.SuggestIfClose(name, flagNames(c))
	}
}

func missingCommand() *fault.Error {
	return usage("the command is missing").Hint("a flag without its value may have taken it")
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

// flagNamesBelow returns the flags of all commands in a group.
func flagNamesBelow(group *cobra.Command) (names []string) {
	for _, c := range group.Commands() {
		names = slices.Concat(names, flagNames(c), flagNamesBelow(c))
	}
	return names
}
