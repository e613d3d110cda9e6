package cli

import (
	"cmp"
	"encoding"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

type listFlags struct {
	health.Selection
	drawers, statuses []string
	summary           bool
}

func newList(sh *shell) *cobra.Command {
	var f listFlags
	command := &cobra.Command{
		Use:     "list",
		GroupID: groupBuild,
		Short:   "List the cases, and count them by capability and drawer",
		Long: `Lists the cases of dev and the inbox, then counts the whole set by capability
and drawer. Heldout and sealed cases are listed without their text, which costs
no look. Each filter takes several values, repeated or separated by commas.`,
		Example: "  goldset list --capability refunds\n  goldset list --drawer heldout --json\n  goldset list --summary",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runList(sh, f) },
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.drawers, "drawer", nil, "list the `DRAWER`: inbox, dev, heldout, sealed or all (default dev,inbox)")
	flags.StringSliceVar(&f.Capabilities, "capability", nil, "only cases of this `CAPABILITY`")
	flags.StringSliceVar(&f.Tags, "tag", nil, "only cases with this `TAG`")
	flags.StringSliceVar(&f.statuses, "status", nil, "only cases with this `STATUS`: active, ambiguous, smoke or retired")
	flags.BoolVar(&f.summary, "summary", false, "print only the counts")
	return command
}

func runList(sh *shell, f listFlags) (err error) {
	if slices.Contains(f.drawers, "all") {
		f.Drawers = set.Drawers()
	} else if f.Drawers, err = parseNames[set.Drawer]("drawer", f.drawers); err != nil {
		return err
	}
	if f.Statuses, err = parseNames[set.Status]("status", f.statuses); err != nil {
		return err
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	inventory, err := health.List(s, f.Selection)
	if err != nil {
		return err
	}
	if f.summary {
		inventory.Cases = inventory.Cases[:0]
	}
	return sh.print(inventory, func(p *screen.Printer) {
		if !f.summary {
			viewListedCases(p, inventory.Cases)
			p.Blank()
		}
		viewStock(p, inventory)
		if inventory.LabelError == nil {
			p.Line("Label error never measured; `goldset agreement` says how.")
		} else {
			p.Line("%s", decide.LabelError{Estimate: *inventory.LabelError, N: inventory.LabelErrorItems}.Sentence())
		}
	})
}

func parseNames[T ~string](flag string, texts []string) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		if err := any(&values[i]).(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
			return nil, fault.Bad("--%s: %w", flag, err)
		}
	}
	return values, nil
}

func viewListedCases(p *screen.Printer, cases []health.ListedCase) {
	const inputWidth = 48
	if len(cases) == 0 {
		p.Line("No case is selected.")
		return
	}
	table := p.Table("id", "drawer", "capability", "input", "")
	for _, c := range cases {
		input := screen.Cell{Text: phrase.Clip(c.Input.Text(), inputWidth)}
		if c.Withheld {
			input = screen.Cell{Style: screen.Faint, Text: "(not shown)"}
		}
		table.Row(c.ID, c.Drawer, c.Capability, input, screen.Cell{Style: screen.Caution, Text: listedMarks(c)})
	}
	table.Print()
	p.Line("%s listed.", phrase.Count(len(cases), "case"))
}

func listedMarks(c health.ListedCase) string {
	var marks []string
	mark := func(applies bool, text string) {
		if applies {
			marks = append(marks, text)
		}
	}
	mark(c.Critical, "critical")
	mark(c.Status != set.Active, string(c.Status))
	mark(c.Burned != nil, "burned")
	mark(c.VariantOf != "", "variant")
	mark(c.ContrastOf != "", "contrast")
	mark(c.AwaitsReview(), "not reviewed")
	mark(len(c.Missing) > 0, "needs "+strings.Join(c.Missing, " and "))
	return strings.Join(marks, ", ")
}

func viewStock(p *screen.Printer, inventory health.Inventory) {
	p.Styled(screen.Strong, "%s, version %d: cases in use", inventory.Name, inventory.Version)
	table := p.Table("capability", ">inbox", ">dev", ">heldout", ">sealed", "")
	row := func(name any, s health.Stock, description string) {
		table.Row(name, phrase.Int(s.Inbox), phrase.Int(s.Dev), phrase.Int(s.Heldout), phrase.Int(s.Sealed),
			screen.Cell{Style: screen.Faint, Text: description})
	}
	for _, capability := range inventory.Capabilities {
		row(cmp.Or(capability.Name, "(none yet)"), capability.Stock, capability.Description)
	}
	row(screen.Cell{Style: screen.Strong, Text: "all"}, inventory.Total, "")
	table.Print()
}
