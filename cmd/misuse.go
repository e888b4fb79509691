package cmd

import (
	"errors"
	"regexp"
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

// misuse is the error for a command line that cobra refuses.
func misuse(c *cobra.Command, err error) *fault.Error {
	refusal := usage("%s", plainWords(err))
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
