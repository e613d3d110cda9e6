package cli

import (
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/examples/support"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/demo"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/schema"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

func newInit(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a golden set",
		Long: `Writes a commented header, one example case, a .gitignore, a .gitattributes and
the schemas that editors use. With no DIR the set goes here if this folder is empty,
and otherwise in ./goldset, where every command finds it. No file is ever overwritten.`,
		Example: "  goldset init\n  goldset init evals/support",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := curate.InitFolder(sh.dir)
			if len(args) > 0 {
				dir = sh.fromDir(args[0])
			}
			started, err := curate.Init(dir)
			if err != nil {
				return err
			}
			return sh.print(started, func(p *page.Page) { view.FirstWeek(p, started.Dir, enterSet(started.Dir)) })
		},
	}
}

// fromDir returns the folder that an argument names, seen from -C.
func (sh *shell) fromDir(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(sh.dir, name)
}

// enterSet returns the command after which the set in dir is the one found, or "".
func enterSet(dir string) string {
	found, _ := set.Find(".")
	absolute, _ := filepath.Abs(dir)
	return phrase.If(absolute != found, shellquote.Join("cd", filepath.ToSlash(dir)))
}

func newDemo(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Write an example set, then compare and gate two versions on it",
		Long: `Writes the golden set of a shop's support assistant to DIR (default ./goldset-demo),
runs two versions of the assistant, compares them and gates the newer one. It needs
no key, network or other program. If the example is there already, it is run as
it stands, with your edits. The exit code is 0 whether the gate passes or fails.`,
		Example: "  goldset demo\n  goldset -C goldset-demo show v2 heater-sparks",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			d, err := demo.Run(sh.ctx, sh.fromDir(firstOr(args, "goldset-demo")), measure.Controls{Warn: sh.warn})
			if err != nil {
				return err
			}
			sh.exitIf(!d.Comparison.Complete, fault.NoAnswer)
			return sh.print(d, func(p *page.Page) { view.Demo(p, d, enterSet(d.Dir)) })
		},
	}
}

func newDemoBot(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:     "demo-bot v1|v2",
		Hidden:  true,
		Short:   "Serve a version of the demo's assistant as a worker",
		Example: `  echo '{"messages": [{"role": "user", "content": "How much is shipping?"}]}' | goldset demo-bot v1`,
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return support.Serve(args[0], sh.stdin, sh.stdout) },
	}
}

func newSchema(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:   "schema header|cases",
		Short: "Print the JSON Schema of the header or of case files",
		Long: `Prints the JSON Schema with which an editor completes and checks goldset.yaml or
a file of cases. init writes both beside the header; write them again after an
upgrade.`,
		Example:   "  goldset schema cases > cases.schema.json",
		ValidArgs: []string{string(schema.Header), string(schema.Cases)},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || cobra.OnlyValidArgs(cmd, args) != nil {
				return fault.Bad("name one schema: %s or %s", schema.Header, schema.Cases)
			}
			return sh.write(schema.Kind(args[0]).JSON())
		},
	}
}
