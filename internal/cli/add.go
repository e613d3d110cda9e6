package cli

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// conditionFlags are --must and --never.
type conditionFlags struct{ must, never []string }

func (f *conditionFlags) define(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.must, "must", nil, "a `CONDITION` that every good answer meets: a sentence for the judge, or a check such as 'contains: 30 days' (repeatable)")
	command.Flags().StringArrayVar(&f.never, "never", nil, "a `CONDITION` that no good answer meets (repeatable)")
}

func (f *conditionFlags) read() (must, never []set.Condition, err error) {
	if must, err = plain.ParseConditions(f.must); err == nil {
		never, err = plain.ParseConditions(f.never)
	}
	return must, never, err
}

type addFlags struct {
	conditionFlags
	input, incident string
	rest            set.Case
}

func newAdd(sh *shell) *cobra.Command {
	var f addFlags
	command := &cobra.Command{
		Use:     "add",
		GroupID: groupBuild,
		Short:   "Add one case to the inbox, from flags or a short form",
		Long: `Adds a case to the inbox. Write its conditions before you look at any system's
answer. For an incident they can wait: the case stays in the inbox until it has them.

On a terminal, without --input, it asks for what the flags leave out.`,
		Example: `  goldset add --input 'I bought it 45 days ago, I want my money back.' --capability policy \
      --must 'contains: 30 days' --must 'Offers store credit instead.' --never 'tool: issue_refund'
  goldset add --incident INC-311 --date 2026-03-02 --who 'a business customer' --input - < message.txt`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runAdd(command.Context(), sh, &f) },
	}
	flags, c := command.Flags(), &f.rest
	flags.StringVar(&f.input, "input", "", "the `TEXT` that the user says, or - to read it from stdin")
	f.define(command)
	flags.StringVar(&c.Capability, "capability", "", "the `NAME` of the capability that the case tests")
	flags.StringVar(&f.incident, "incident", "", "the `REF` of the incident that the case comes from, such as a ticket")
	flags.Var(textFlag[set.OriginKind]{&c.Origin.Kind}, "origin", "the `KIND` of origin: traffic, incident, hypothesis or benchmark")
	flags.Var(textFlag[calendar.Date]{&c.Origin.Date}, "date", "the `DATE` on which it happened (for an incident, today if left out)")
	flags.StringVar(&c.Origin.Who, "who", "", "`WHO` suffered the incident")
	flags.BoolVar(&c.Critical, "critical", false, "the case must never fail")
	flags.StringVar(&c.ID, "id", "", "an `ID` of your own; it stays readable when the case is locked")
	flags.StringArrayVar(&c.Tags, "tag", nil, "a `TAG` (repeatable)")
	flags.StringVar(&c.Note, "note", "", "a `NOTE` for whoever reads the case")
	command.MarkFlagsMutuallyExclusive("incident", "origin")
	return command
}

func runAdd(ctx context.Context, sh *shell, f *addFlags) (err error) {
	if err := f.complete(ctx, sh); err != nil {
		return err
	}
	c := f.rest
	if c.Input = doc.Quote(f.input); f.incident != "" {
		c.Origin.Kind, c.Origin.Ref = set.Incident, f.incident
	}
	if c.Origin.Kind == "" && c.Origin != (set.Origin{}) {
		return fault.Bad("--date and --who describe an origin").WithHint("add --incident REF, or --origin KIND")
	}
	if c.Must, c.Never, err = f.read(); err != nil {
		return err
	}
	report, err := curate.Add(sh.dir, c)
	if err != nil {
		return err
	}
	sh.warn(report.Warnings...)
	return sh.print(report, func(p *screen.Printer) { printAdded(p, report) })
}

// complete gets the input from stdin or the form, if the flags do not hold it.
func (f *addFlags) complete(ctx context.Context, sh *shell) error {
	if f.input == "-" {
		text, err := io.ReadAll(io.LimitReader(disk.Text(sh.stdin), set.MaxCaseBytes+3))
		f.input = strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
		return err
	}
	if f.input != "" || !screen.IsTerminal(sh.stdin) || !screen.IsTerminal(sh.stderr) {
		return nil
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	filled := make(chan error, 1)
	go func() { filled <- f.ask(&caseForm{sh.log, bufio.NewScanner(sh.stdin), nil}, &s.Header) }()
	select {
	case err = <-filled:
		return err
	case <-ctx.Done(): // a read from the terminal cannot be interrupted
		return fault.Bad("nothing was added")
	}
}

func printAdded(p *screen.Printer, r *curate.AddReport) {
	if r.Duplicate {
		p.Line("The set has this case already, as %s; nothing was added.", r.ID)
		return
	}
	p.Styled(screen.Strong, "Added %s to the inbox.", r.ID)
	if len(r.Missing) > 0 {
		p.Line("It still needs %s: edit it in inbox/, or with `goldset serve`.", strings.Join(r.Missing, " and "))
	} else {
		p.Line("`goldset split` deals it to a drawer.")
	}
}
