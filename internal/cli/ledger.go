package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

// withLedger returns an action on the set's ledger, whose warnings it prints however the body ends.
func (sh *shell) withLedger(body func(*ledger.Ledger) error) action {
	return with(sh.openSet, func(s *set.Set, _ []string) error {
		l, err := ledger.Open(sh.ctx, s)
		if err != nil {
			return err
		}
		defer func() { sh.warnAll(l.Warnings()...) }()
		return body(l)
	})
}

func newLedger(sh *shell) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Show who has looked at the protected drawers, and how many looks are left",
		Long: `Every run or gate on heldout or sealed is a look, and each look makes those cases
a less honest measure. The ledger says who looked, when, at which system and commit,
and why. It also records rotations, burns, reveals, extensions and labelling.

With heldout.ledger_remote in the header, it includes the looks of every other
clone and CI machine.`,
		Example: "  goldset ledger\n  goldset ledger --json | jq .heldout",
		Args:    cobra.NoArgs,
		RunE:    sh.withLedger(func(l *ledger.Ledger) error { return show(sh, view.Ledger, l.Overview(), nil) }),
	}
	sh.allFlag(cmd, "list every event, not only the latest 30")
	cmd.AddCommand(newLedgerReserve(sh), newLedgerExtend(sh))
	return cmd
}

func newLedgerReserve(sh *shell) *cobra.Command {
	request := ledger.Request{Drawer: set.Heldout}
	cmd := &cobra.Command{
		Use:   "reserve",
		Short: "Spend one look for several runs to share, and print its id",
		Long: `Spends one look now, for the shards of a CI matrix to share through run --look ID.
It is good for each shard of a baseline and of one candidate, once.`,
		Example: "  look=$(goldset ledger reserve)\n  goldset run bot --drawer heldout --look \"$look\" --shard 1/4",
		Args:    cobra.NoArgs,
		RunE: sh.withLedger(func(l *ledger.Ledger) error {
			look, err := l.Reserve(sh.ctx, request)
			if err != nil {
				return err
			}
			sh.tell(func(p *page.Page) { view.LooksLeft(p, request.Drawer, look.Status) })
			return sh.print(struct {
				Look   string        `json:"look"`
				Drawer set.Drawer    `json:"drawer"`
				Looks  ledger.Status `json:"looks"`
			}{look.ID, request.Drawer, look.Status}, func(p *page.Page) { p.Line("%s", look.ID) })
		}),
	}
	flags := cmd.Flags()
	textFlag(cmd, &request.Drawer, "drawer", "the `DRAWER` to look at: heldout or sealed")
	flags.StringVar(&request.Reason, "reason", "", "why, as `TEXT` for the ledger; sealed needs release or model-change")
	flags.BoolVar(&request.VerdictOnly, "verdict-only", false, "let the runs under this look show a verdict, no figures")
	return cmd
}

func newLedgerExtend(sh *shell) *cobra.Command {
	drawer := set.Heldout
	var looks int
	var until calendar.Date
	var reason string
	cmd := &cobra.Command{
		Use:   "extend --reason TEXT",
		Short: "Grant more looks or time, on the record",
		Long: `Lets a release go ahead when the budget is spent or rotate_on has passed. Every
later result shows the extension and its reason, until the drawer is rotated.

Without --looks or --until it grants what one more look needs: a look, or two weeks.`,
		Example: `  goldset ledger extend --reason 'Hotfix for INC-311'
  goldset ledger extend --looks 5 --until 2027-07-01 --reason 'New cases are still being labelled'`,
		Args: cobra.NoArgs,
		RunE: sh.withLedger(func(l *ledger.Ledger) error {
			extension, err := l.Extend(sh.ctx, drawer, looks, until, reason)
			if err != nil {
				return err
			}
			status := l.Status(drawer)
			return sh.print(struct {
				Drawer    set.Drawer       `json:"drawer"`
				Extension ledger.Extension `json:"extension"`
				Looks     ledger.Status    `json:"looks"`
			}{drawer, extension, status}, func(p *page.Page) { view.LooksLeft(p, drawer, status) })
		}),
	}
	textFlag(cmd, &drawer, "drawer", "the `DRAWER` to extend: heldout or sealed")
	cmd.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` that every later result shows")
	cmd.Flags().IntVar(&looks, "looks", 0, "grant `N` more looks")
	textFlag(cmd, &until, "until", "allow looks up to and including this `DATE`")
	_ = cmd.MarkFlagRequired("reason")
	return cmd
}
