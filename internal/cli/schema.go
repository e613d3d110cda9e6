package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/schema"
)

func newSchema(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:     "schema header|cases",
		GroupID: groupBuild,
		Short:   "Print the JSON Schema of the header or of case files",
		Long: `Prints the JSON Schema with which an editor completes and checks goldset.yaml or
a file of cases. init writes both beside the header; write them again after an
upgrade.`,
		Example:   "  goldset schema cases > cases.schema.json",
		ValidArgs: []string{string(schema.Header), string(schema.Cases)},
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || cobra.OnlyValidArgs(command, args) != nil {
				return fault.Bad("name one schema: %s or %s", schema.Header, schema.Cases)
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := schema.Kind(args[0]).JSON()
			if err == nil {
				_, err = sh.stdout.Write(text)
			}
			return err
		},
	}
}
