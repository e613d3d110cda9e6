package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/demo"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/terminal"
)

func newDemo(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:     "demo [DIR]",
		GroupID: groupBuild,
		Short:   "Write an example set, then compare and gate two versions on it",
		Long: `Writes the golden set of a shop's support assistant to DIR (default ./goldset-demo),
runs two versions of the assistant, compares them and gates the newer one. It needs
no key, network or other program. If the example is there already, it is run as
it stands, with your edits. The exit code is 0 whether the gate passes or fails.`,
		Example: "  goldset demo\n  goldset -C goldset-demo show v2 heater-sparks",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := sh.newFolder(append(args, "goldset-demo")[0])
			d, err := demo.Run(command.Context(), dir, measure.Controls{Warn: func(message string) { sh.warn(message) }})
			if err != nil {
				return err
			}
			if err := sh.print(d, func(p *screen.Printer) { viewDemo(p, d) }); err != nil || d.Comparison.Complete {
				return err
			}
			return exit(fault.NoAnswer)
		},
	}
}

func viewDemo(p *screen.Printer, d demo.Demonstration) {
	if d.Created {
		p.Line("Wrote %s: %s for a shop's support assistant.", d.Dir, phrase.Count(d.Cases, "made-up case"))
	} else {
		p.Line("Using %s as it stands, with %s.", d.Dir, phrase.Count(d.Cases, "case"))
	}
	p.Blank()
	viewDemoHeadline(p, d.Comparison)
	p.Blank()
	terminal.Decision(p, d.Gate.Decision, d.Blocking)
	p.Blank()
	if d.Comparison.Verdict == stats.Better && len(d.Gate.Blocking) > 0 {
		p.Styled(screen.Strong, "The gate caught what the average hides.")
	}
	viewDemoNext(p, d)
}

// viewDemoHeadline leaves the rest of the comparison out, to keep to one screen.
func viewDemoHeadline(p *screen.Printer, c decide.Comparison) {
	p.Styled(screen.Strong, "%s", c.Sentence)
	table := p.Table("", "", "")
	row := func(name string, r stats.Rate) {
		table.Row(name, phrase.Rate(r), screen.Bar(r.Rate, r.Low, r.High, 0, 1))
	}
	base, cand := c.Names()
	row(base, c.Baseline)
	row(cand, c.Candidate)
	table.Print()
}

func viewDemoNext(p *screen.Printer, d demo.Demonstration) {
	if enter := enterSet(d.Dir); enter != "" {
		p.Line("Try next, after `%s`:", enter)
	} else {
		p.Line("Try next:")
	}
	table := p.Table("", "")
	table.Row("goldset compare v1 v2", "the comparison, by capability")
	table.Row("goldset show v2", "why its cases failed")
	table.Row("goldset gate v1 v1", "a gate that passes, and spends a look")
	table.Row("goldset serve", "the set and its results in a browser")
	table.Row("goldset init ../my-set", "a set of your own")
	table.Print()
}
