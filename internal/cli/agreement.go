package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
)

func newAgreement(sh *shell) *cobra.Command {
	var since calendar.Date
	command := &cobra.Command{
		Use:     "agreement",
		GroupID: groupTrust,
		Short:   "Measure how far people agree, and so how high any system can score",
		Long: `Measures agreement on the outputs that two people have labelled, and between cases'
conditions and second opinions. Each gives an estimate of how often a label is
wrong; the worse one counts, and compare, gate and list show it.

A disagreement that has been resolved still counts, because the cases outside the
sample have not been mended. After reworking the set, label afresh and use --since.`,
		Example: "  goldset agreement\n  goldset agreement --since 2026-09-01 --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, err := sh.openSet()
			if err != nil {
				return err
			}
			labels, err := label.Open(s)
			if err != nil {
				return err
			}
			a := labels.Agreement(since)
			return sh.print(a, func(p *screen.Printer) { viewAgreement(p, a) })
		},
	}
	command.Flags().Var(textFlag[calendar.Date]{&since}, "since", "count only what was labelled from this `DATE` on")
	return command
}

// percentCell writes a rate with its interval. Its n stands in another column.
func percentCell(e stats.Estimate) string {
	if !e.Estimate.Defined() {
		return phrase.None
	}
	return fmt.Sprintf("%s (%s)", phrase.Percent(e.Estimate), phrase.Interval(e.Low, e.High))
}

func coefficientCell(e stats.Estimate) string {
	if !e.Estimate.Defined() {
		return phrase.None
	}
	return fmt.Sprintf("%.2f (%.2f to %.2f)", e.Estimate, e.Low, e.High)
}

func viewAgreement(p *screen.Printer, a *label.Agreement) {
	if a.Source == "" {
		p.Styled(screen.Caution, "Label error never measured: no output has two people's verdicts, and no case a second opinion.")
		p.Line("Have a second person open `goldset serve`, or fill in `goldset labels sheet --labeller NAME`.")
	} else {
		p.Styled(screen.Strong, "%s", decide.LabelError{Estimate: a.LabelError, N: a.ErrorItems()}.Sentence())
		p.Blank()
		viewErrorSources(p, a)
	}
	if a.Items > 0 {
		p.Blank()
		p.Line("On the labelled outputs: kappa %s, alpha %s, AC1 %s.", coefficientCell(a.Kappa), coefficientCell(a.Alpha), coefficientCell(a.AC1))
		viewAgreementGroups(p, a)
	}
	viewDisagreements(p, a)
	viewAgreementCaveats(p, a)
}

func viewErrorSources(p *screen.Printer, a *label.Agreement) {
	table := p.Table("", ">n", "agree", "label error", ">ceiling")
	table.Row("labelled outputs", phrase.Int(a.Items), percentCell(a.Observed), percentCell(a.Outputs.LabelError), phrase.Percent(a.Outputs.Ceiling))
	table.Row("second opinions", phrase.Int(a.Opinions.Items), percentCell(a.Opinions.Observed), percentCell(a.Opinions.LabelError), phrase.Percent(a.Opinions.Ceiling))
	table.Print()
}

func viewAgreementGroups(p *screen.Printer, a *label.Agreement) {
	if len(a.Capabilities) > 1 {
		p.Blank()
		table := p.Table("capability", ">n", "agree", "AC1")
		for _, c := range a.Capabilities {
			table.Row(c.Name, phrase.Int(c.Value.Items), percentCell(c.Value.Observed), coefficientCell(c.Value.AC1))
		}
		table.Print()
	}
	if len(a.Criteria) > 0 {
		p.Blank()
		table := p.Table("criterion", ">n", "agree", "AC1", ">disputed")
		for _, c := range a.Criteria {
			table.Row(c.Criterion, phrase.Int(c.Items), percentCell(c.Observed), coefficientCell(c.AC1), phrase.Int(c.Disputed))
		}
		table.Print()
	}
}

func viewDisagreements(p *screen.Printer, a *label.Agreement) {
	const mostShown, noteWidth = 10, 60
	if len(a.Disagreements)+a.Protected == 0 {
		return
	}
	p.Blank()
	p.Styled(screen.Strong, "%s (reword the condition or criterion, or mark the case ambiguous):", phrase.Count(len(a.Disagreements)+a.Protected, "open disagreement"))
	for _, d := range a.Disagreements[:min(len(a.Disagreements), mostShown)] {
		var sides []string
		for _, view := range d.Views {
			side := view.Labeller + " " + cmp.Or(string(view.Verdict), "would write other conditions")
			if why := cmp.Or(view.Note, view.Condition); why != "" {
				side += " (" + phrase.Clip(why, noteWidth) + ")"
			}
			sides = append(sides, side)
		}
		p.Line("  %s: %s", d.Case, strings.Join(sides, ", "))
	}
	if more := len(a.Disagreements) - mostShown; more > 0 {
		p.Styled(screen.Faint, "  and %s more, in `goldset serve` or with --json", phrase.Int(more))
	}
	if a.Protected > 0 {
		p.Line("  %s on protected cases, in `goldset serve --drawer DRAWER`", phrase.Int(a.Protected))
	}
}

func viewAgreementCaveats(p *screen.Printer, a *label.Agreement) {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(a.Mended > 0, fmt.Sprintf("Resolved since, and still counted because the rest of the set is unmended: %s.", phrase.Count(a.Mended, "disagreement")))
	note(a.Unsure > 0, fmt.Sprintf("Unsure, and not counted: %s of %s.", phrase.Int(a.Unsure), phrase.Count(a.Labels, "label")))
	note(a.Opinions.Unmarked > 0, fmt.Sprintf("Not yet held against the conditions: %s.", phrase.Count(a.Opinions.Unmarked, "second opinion")))
	note(a.Encrypted > 0, fmt.Sprintf("Left out for want of a key: %s.", phrase.Count(a.Encrypted, "encrypted record")))
	note(a.Items > 0 && a.Opinions.Items == 0, "Labellers who go by the same wrong condition agree. Second opinions, in `goldset serve`, find those.")
	note(a.Source != "", "Mistakes that people share do not show here, so the real error is probably higher.")
	if len(notes) > 0 {
		p.Blank()
	}
	for _, text := range notes {
		p.Styled(screen.Faint, "%s", text)
	}
}
