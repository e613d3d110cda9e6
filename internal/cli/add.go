package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
)

// conditionFlags are --must and --never.
type conditionFlags struct{ must, never []string }

func (f *conditionFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.must, "must", nil, "a `CONDITION` that every good answer meets: "+
		"a sentence for the judge, or a check such as 'contains: 30 days' (repeatable)")
	cmd.Flags().StringArrayVar(&f.never, "never", nil, "a `CONDITION` that no good answer meets (repeatable)")
}

func (f *conditionFlags) read() (must, never []condition.Condition, err error) {
	if must, err = plain.ParseConditions(f.must); err == nil {
		never, err = plain.ParseConditions(f.never)
	}
	return must, never, err
}

type addFlags struct {
	conditionFlags
	input, incident, run string
	rest                 set.Case
}

func newAdd(sh *shell) *cobra.Command {
	var f addFlags
	c := &f.rest
	cmd := &cobra.Command{
		Use:   "add [--from RUN ID]",
		Short: "Add one case, from flags, a short form or a trial",
		Long: `Adds a case to the inbox. Write its conditions before you look at any system's
answer. For an incident they can wait: the case stays in the inbox until it has them.

With --drawer dev a finished case can be run at once. --from starts from what the system was sent
in a trial of a dev run; --input then replaces the user's words. Such a case is never held out.

On a terminal, without --input, it asks for what the flags leave out.`,
		Example: `  goldset add --input 'I bought it 45 days ago, I want my money back.' --capability policy \
      --must 'contains: 30 days' --must 'Offers store credit instead.' --never 'tool: issue_refund'
  goldset add --incident INC-311 --date 2026-03-02 --who 'a business customer' --input - < message.txt
  goldset add --from bot refund-late --input 'And with a receipt?' --must 'contains: store credit' --drawer dev`,
		RunE: func(_ *cobra.Command, ids []string) (err error) {
			if err := f.startFromTrial(sh, ids); err != nil {
				return err
			}
			if err := f.complete(sh); err != nil {
				return err
			}
			if f.input != "" || c.Input == "" {
				c.Input = doc.Quote(f.input)
			}
			if f.incident != "" {
				c.Origin.Kind, c.Origin.Ref = set.Incident, f.incident
			}
			if c.Must, c.Never, err = f.read(); err != nil {
				return err
			}
			added, err := curate.Add(sh.dir, *c)
			return show(sh, view.Added, added, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.input, "input", "", "the `TEXT` that the user says, or - to read it from stdin")
	flags.StringVar(&f.run, "from", "", "start from the input of the case ID in this `RUN`")
	textFlag(cmd, &c.Drawer, "drawer", "the `DRAWER`: inbox (default) or dev")
	f.add(cmd)
	flags.StringVar(&c.Capability, "capability", "", "the `NAME` of the capability that the case tests")
	flags.StringVar(&f.incident, "incident", "", "the `REF` of the incident that the case comes from, such as a ticket")
	textFlag(cmd, &c.Origin.Kind, "origin", "the `KIND` of origin: traffic, incident, hypothesis or benchmark")
	textFlag(cmd, &c.Origin.Date, "date", "the `DATE` on which it happened (for an incident, today if left out)")
	flags.StringVar(&c.Origin.Who, "who", "", "`WHO` suffered the incident")
	flags.BoolVar(&c.Critical, "critical", false, "the case must never fail")
	flags.StringVar(&c.ID, "id", "", "an `ID` of your own; it stays readable when the case is locked")
	flags.StringArrayVar(&c.Tags, "tag", nil, "a `TAG` (repeatable)")
	flags.StringVar(&c.Note, "note", "", "a `NOTE` for whoever reads the case")
	cmd.MarkFlagsMutuallyExclusive("incident", "origin")
	return cmd
}

// startFromTrial fills in what the flags leave out from the case that --from names.
func (f *addFlags) startFromTrial(sh *shell, ids []string) error {
	switch {
	case f.run == "" && len(ids) == 0:
		return nil
	case f.run == "":
		return fault.Bad("add takes no argument such as %.40q", ids[0]).WithHint("give what the user said with --input")
	case len(ids) != 1:
		return fault.Bad("--from needs a run and the id of one of its cases").WithHint("write --from RUN ID")
	}
	rs, err := sh.openRecords()
	if err == nil {
		f.rest, err = rs.CaseAfterTrial(f.run, ids[0], f.rest)
	}
	return err
}

// complete gets the input from stdin or a form, if the flags do not hold it.
func (f *addFlags) complete(sh *shell) error {
	if f.input == "-" {
		const pastTheLimit = set.MaxCaseBytes + len("\r\n") + 1
		text, err := io.ReadAll(io.LimitReader(disk.Text(sh.stdin), int64(pastTheLimit)))
		f.input = strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
		return err
	}
	form := sh.prompt()
	if f.input != "" || f.run != "" || form == nil {
		return nil
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	f.ask(form, &s.Header)
	if form.err != nil {
		return fault.Bad("the form was left unfinished; nothing was added")
	}
	return nil
}

func (f *addFlags) ask(form *prompt, h *set.Header) {
	f.input = strings.Join(form.lines("What does the user say?", anything), "\n")
	if f.input == "" {
		return
	}
	condition := func(line string) error {
		conditions, err := plain.ParseConditions([]string{line})
		return errors.Join(append(check.LintConditions(h, conditions), err)...)
	}
	if len(f.must)+len(f.never) == 0 {
		const question = "What must a good answer do? One sentence a line, or a check such as contains: 30 days."
		f.must = form.lines(question, condition)
		f.never = form.lines("What must it never do?", condition)
	}
	if f.rest.Capability == "" {
		f.rest.Capability = form.choose("Which capability does it test?", h.Capabilities.Names()...)
	}
	origin := &f.rest.Origin
	if f.incident != "" || origin.Kind != "" {
		return
	}
	origin.Kind = set.OriginKind(form.choose("Where does it come from? A case that you made up is a hypothesis.",
		string(set.Traffic), string(set.Incident), string(set.Hypothesis), string(set.Benchmark)))
	if origin.Kind == set.Incident {
		form.ask("Which ticket or report describes it?")
		f.incident = form.answer(anything)
		form.ask("On which day did it happen? Leave the line empty for today.")
		form.answer(textValue[calendar.Date]{&origin.Date}.Set)
	}
}
