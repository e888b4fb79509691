package cmd

import (
	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/source"
	"asof/internal/write"
)

func (a *app) newSchema() *cobra.Command {
	return newGroup("schema", "Hold a type to a JSON Schema",
		`A schema checks the current and future states of a type when it is set, and from
then on every state that a write produces, carried-forward ones too. Its property
types also guide the typing of CSV cells and name=value fields.`,
		a.newSchemaSet(), a.newSchemaShow())
}

const schemaExample = `  echo '{"properties": {"value": {"type": "integer", "minimum": 0}}}' | asof schema set -`

func (a *app) newSchemaSet() *cobra.Command {
	var f commitFlags
	c := &cobra.Command{
		Use:   "set FILE",
		Short: "Set the JSON Schema of a type",
		Long: `Set reads a JSON Schema, draft 2020-12 or draft-07, from a file or - for stdin.
It never fetches a $ref. To lift a schema, set {}.`,
		Example: schemaExample,
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			text, err := source.ReadText(c.Context(), args[0], a.Stdin)
			if err != nil {
				return err
			}
			var typeName string
			a.creates = true
			outcome, err := a.commit(c, &f, func(w *write.Writer) (err error) {
				typeName, err = w.SetSchema(c.Context(), text)
				return err
			})
			if err != nil {
				return err
			}
			return a.summarize(outcome, "the schema of "+fault.Quote(typeName), member("type", doc.Text(typeName)))
		},
	}
	f.add(c)
	return c
}

func (a *app) newSchemaShow() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use: "show", Short: "Print the JSON Schema of a type, as it was given", Args: cobra.NoArgs,
		Example: schemaExample + "\n  asof schema show",
		RunE:    func(c *cobra.Command, _ []string) error { return a.showDefinition(c, &f) },
	}
	f.addCommitPin(c)
	return c
}
