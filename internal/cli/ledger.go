package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

const latestEventsShown = 30

type ledgerView struct {
	Heldout ledger.Status  `json:"heldout"`
	Sealed  ledger.Status  `json:"sealed"`
	Events  []ledger.Event `json:"events"`
}

func newLedger(sh *shell) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "ledger",
		GroupID: groupProtect,
		Short:   "Show who has looked at the protected drawers, and how many looks are left",
		Long: `Every run or gate on heldout or sealed is a look, and each look makes those cases
a less honest measure. The ledger says who looked, when, at which system and commit,
and why. It also records rotations, burns, reveals, extensions and labelling.

With heldout.ledger_remote in the header, it includes the looks of every other
clone and CI machine.`,
		Example: "  goldset ledger\n  goldset ledger --json | jq .heldout",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return sh.withLedger(command.Context(), func(l *ledger.Ledger) error {
				v := ledgerView{l.Status(set.Heldout), l.Status(set.Sealed), l.Events()}
				return sh.print(v, func(p *screen.Printer) {
					printLooksLeft(p, set.Heldout, v.Heldout)
					printLooksLeft(p, set.Sealed, v.Sealed)
					printEvents(p, v.Events, all)
				})
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, fmt.Sprintf("list every event, not only the latest %d", latestEventsShown))
	command.AddCommand(newLedgerReserve(sh), newLedgerExtend(sh))
	return command
}

func newLedgerReserve(sh *shell) *cobra.Command {
	request := ledger.Request{Drawer: set.Heldout}
	command := &cobra.Command{
		Use:   "reserve",
		Short: "Spend one look for several runs to share, and print its id",
		Long: `Spends one look now, for the shards of a CI matrix to share through run --look ID.
It is good for each shard of a baseline and of one candidate, once.`,
		Example: "  look=$(goldset ledger reserve)\n  goldset run bot --drawer heldout --look \"$look\" --shard 1/4",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return sh.withLedger(command.Context(), func(l *ledger.Ledger) error {
				look, err := l.Reserve(command.Context(), request)
				if err != nil {
					return err
				}
				printLooksLeft(sh.log, request.Drawer, look.Status)
				return sh.print(struct {
					Look   string        `json:"look"`
					Drawer set.Drawer    `json:"drawer"`
					Looks  ledger.Status `json:"looks"`
				}{look.ID, request.Drawer, look.Status}, func(p *screen.Printer) { p.Line("%s", look.ID) })
			})
		},
	}
	flags := command.Flags()
	flags.Var(textFlag[set.Drawer]{&request.Drawer}, "drawer", "the `DRAWER` to look at: heldout or sealed")
	flags.StringVar(&request.Reason, "reason", "", "why, as `TEXT` for the ledger; sealed needs release or model-change")
	flags.BoolVar(&request.VerdictOnly, "verdict-only", false, "let the runs under this look show a verdict and no figures")
	return command
}

func newLedgerExtend(sh *shell) *cobra.Command {
	drawer := set.Heldout
	var looks int
	var until calendar.Date
	var reason string
	command := &cobra.Command{
		Use:   "extend --reason TEXT",
		Short: "Grant more looks or time, on the record",
		Long: `Lets a release go ahead when the budget is spent or rotate_on has passed. Every
later result shows the extension and its reason, until the drawer is rotated.

Without --looks or --until it grants what one more look needs: a look, or two weeks.`,
		Example: "  goldset ledger extend --reason 'Hotfix for INC-311'\n  goldset ledger extend --looks 5 --until 2027-07-01 --reason 'New cases are still being labelled'",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return sh.withLedger(command.Context(), func(l *ledger.Ledger) error {
				extension, err := l.Extend(command.Context(), drawer, looks, until, reason)
				if err != nil {
					return err
				}
				status := l.Status(drawer)
				return sh.print(struct {
					Drawer    set.Drawer       `json:"drawer"`
					Extension ledger.Extension `json:"extension"`
					Looks     ledger.Status    `json:"looks"`
				}{drawer, extension, status}, func(p *screen.Printer) { printLooksLeft(p, drawer, status) })
			})
		},
	}
	flags := command.Flags()
	flags.Var(textFlag[set.Drawer]{&drawer}, "drawer", "the `DRAWER` to extend: heldout or sealed")
	flags.StringVar(&reason, "reason", "", "why, as `TEXT` that every later result shows")
	flags.IntVar(&looks, "looks", 0, "grant `N` more looks")
	flags.Var(textFlag[calendar.Date]{&until}, "until", "allow looks up to and including this `DATE`")
	_ = command.MarkFlagRequired("reason")
	return command
}

// withLedger opens the set's ledger, and prints its warnings however use ends.
func (sh *shell) withLedger(ctx context.Context, use func(*ledger.Ledger) error) error {
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	l, err := ledger.Open(ctx, s)
	if err != nil {
		return err
	}
	defer func() { sh.warn(l.Warnings()...) }()
	return use(l)
}

func printLooksLeft(p *screen.Printer, d set.Drawer, status ledger.Status) {
	style, due := screen.Strong, ""
	if status.Overdue() {
		due = fmt.Sprintf("; rotation was due on %s", status.RotateOn)
	} else if status.RotateOn != "" {
		due = fmt.Sprintf("; rotate by %s", status.RotateOn)
	}
	if status.Overdue() || status.Left() == 0 {
		style = screen.Caution
	}
	p.Styled(style, "%s: %d of %s used, %d left%s.", d, status.Used, phrase.Count(status.Budget, "look"), status.Left(), due)
	for _, extension := range status.Extensions {
		p.Line("  %s", extension)
	}
}

func printEvents(p *screen.Printer, events []ledger.Event, all bool) {
	p.Blank()
	if len(events) == 0 {
		p.Line("Nothing is on the ledger yet.")
		return
	}
	if earlier := len(events) - latestEventsShown; earlier > 0 && !all {
		p.Styled(screen.Faint, "  %s left out; --all lists them.", phrase.Count(earlier, "earlier event"))
		events = events[earlier:]
	}
	table := p.Table("when (UTC)", "who", "event", "drawer", "what", "commit", "why")
	for _, e := range events {
		if e.Drawer == "" && len(e.Cases) > 0 {
			e.Drawer = e.Cases[len(e.Cases)-1].From // cases are in the drawers' order, so this is the most protected
		}
		table.Row(e.Time.UTC().Format("2006-01-02 15:04"), e.Who, e.Kind, e.Drawer, describeEvent(e), shortCommit(e.Commit), phrase.Clip(e.Reason, 80))
	}
	table.Print()
}

func describeEvent(e ledger.Event) string {
	switch e.Kind {
	case ledger.KindLook, ledger.KindClaim:
		return describeLook(e)
	case ledger.KindExtend:
		return e.Extension().Grant()
	case ledger.KindRotation:
		return fmt.Sprintf("%s to dev, %s new", phrase.Count(len(e.Cases), "case"), phrase.Int(len(e.Added)))
	}
	var ids []string
	for _, c := range e.Cases {
		ids = append(ids, c.ID)
	}
	if e.Run != "" {
		return phrase.List(ids, 3) + " of run " + e.Run
	}
	return phrase.List(ids, 3)
}

func describeLook(e ledger.Event) string {
	words := []string{e.Command}
	if e.Command == ledger.CommandReserve {
		words = append(words, e.ID)
	}
	for _, system := range e.Systems {
		words = append(words, phrase.Clip(system.Name, 40))
		if system.Commit != "" && system.Commit != e.Commit {
			words = append(words, "("+shortCommit(system.Commit)+")")
		}
	}
	if e.Kind == ledger.KindClaim {
		words = append(words, fmt.Sprintf("%d/%d under %s", e.Shard, e.Shards, e.Look))
	}
	if e.VerdictOnly {
		words = append(words, "(verdict only)")
	}
	return strings.Join(words, " ")
}

func shortCommit(commit string) string { return commit[:min(len(commit), 8)] }
