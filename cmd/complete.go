package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/printable"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
)

// addCompletions has the shell complete names from the register.
func (a *app) addCompletions(root *cobra.Command) {
	names := func(kind store.Kind) cobra.CompletionFunc {
		return a.completer(query.At, func(s *query.Scope, _ string) ([]string, error) { return s.View.Names(kind), nil })
	}
	fields := a.completer(query.Open, completeFields)
	entities := a.completer(query.Open, (*query.Scope).IDsWithPrefix)
	byFlag := map[string]cobra.CompletionFunc{
		"type": names(store.KindType), "projection": names(store.KindProjection),
		"fields": fields, "sort": fields, "where": fields, "without": entities,
		"output":     cobra.FixedCompletions(render.Formats, cobra.ShellCompDirectiveNoFileComp),
		"date-order": cobra.FixedCompletions([]string{"dmy", "mdy"}, cobra.ShellCompDirectiveNoFileComp),
		"encoding":   cobra.NoFileCompletions, "tz": cobra.NoFileCompletions,
	}
	var visit func(*cobra.Command)
	visit = func(c *cobra.Command) {
		for name, complete := range byFlag {
			_ = c.RegisterFlagCompletionFunc(name, complete) // it fails where a flag is missing, or is the root's and has one
		}
		switch _, argument, _ := strings.Cut(c.Use, " "); {
		case argument == "ID FIELD":
			c.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				if len(args) == 0 {
					return entities(c, args, typed)
				}
				return fields(c, args, typed)
			}
		case strings.HasPrefix(strings.TrimLeft(argument, "[{"), "ID"):
			c.ValidArgsFunction = entities
		case strings.HasPrefix(argument, "NAME"):
			c.ValidArgsFunction = byFlag["projection"]
		case argument == "KEYS":
			c.ValidArgsFunction = fields
		}
		for _, sub := range c.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

// completeFields completes the last name of a list such as a,-b.
func completeFields(s *query.Scope, typed string) ([]string, error) {
	start := strings.LastIndexByte(typed, ',') + 1
	if strings.HasPrefix(typed[start:], "-") {
		start++
	}
	layout := s.StateLayout()
	names := append(s.FieldNames(), listing.Names(layout.OwnColumns())...)
	for i := range names {
		names[i] = typed[:start] + names[i]
	}
	return names, nil
}

func (a *app) completer(open opener, candidates func(*query.Scope, string) ([]string, error)) cobra.CompletionFunc {
	return func(c *cobra.Command, _ []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
		var f readFlags
		f.projection, _ = c.Flags().GetString("projection")
		err := a.load(c)
		if err == nil {
			err = a.withScope(c, &f, open, func(s *query.Scope) error {
				all, err := candidates(s, typed)
				for _, candidate := range all {
					if strings.HasPrefix(candidate, typed) && printable.Escape(candidate) == candidate {
						matches = append(matches, candidate)
					}
				}
				return err
			})
		}
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
		}
		return matches, cobra.ShellCompDirectiveNoFileComp
	}
}
