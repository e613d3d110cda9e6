package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

const mostLeaksShown = 100

func newLeaks(sh *shell) *cobra.Command {
	o := health.LeakOptions{
		Warn:     func(message string) { sh.warn(message) },
		Progress: func(message string) { sh.log.Line("%s", message) },
	}
	command := &cobra.Command{
		Use:     "leaks [PATH...]",
		GroupID: groupProtect,
		Short:   "Find cases that were copied into prompts, code, docs or training files",
		Long: `Searches for the set's cases through changes of letter case, punctuation, line
breaks, escapes and a few words. It prints ids and places, never a case's text.

With no PATH it searches the repository's files and every system's prompts, and
looks for near-duplicates between drawers. A protected case is a leak anywhere; a dev
or inbox case is one in a prompt, a training file or any PATH that you name.

Exit codes: 0 nothing found, 1 a leak, 3 nothing found but something was not searched.`,
		Example: "  goldset leaks\n  goldset leaks finetune/train.jsonl.gz --reworded\n  goldset leaks prompts/ --burn",
		RunE: func(command *cobra.Command, paths []string) error {
			s, err := sh.openSet()
			if err != nil {
				return err
			}
			o.Paths = paths
			report, err := health.Leaks(command.Context(), s, o)
			if report == nil {
				return err
			}
			warnOfLeakGaps(sh, report)
			return cmp.Or(sh.print(report, func(p *screen.Printer) { printLeakReport(p, report) }), err, leaksExit(report))
		},
	}
	command.Flags().BoolVar(&o.Reworded, "reworded", false, "also list likely rewordings, by their rare words and numbers")
	command.Flags().BoolVar(&o.Confirm, "confirm", false, fmt.Sprintf("let the judge decide on rewordings, in up to %d calls for each case", leak.PerCase))
	command.Flags().BoolVar(&o.Burn, "burn", false, "mark the leaked cases' families for good, and move them to dev")
	return command
}

func leaksExit(r *health.LeakReport) error {
	switch {
	case len(r.Leaks) > 0:
		return exit(fault.Finding)
	case !r.Complete:
		return exit(fault.NoAnswer)
	}
	return nil
}

func warnOfLeakGaps(sh *shell, r *health.LeakReport) {
	for _, drawer := range r.Encrypted {
		sh.warn(fmt.Sprintf("the %s cases were not searched for: they are encrypted, and GOLDSET_IDENTITY holds no key for them", drawer))
	}
	for _, place := range r.Unread {
		sh.warn(fmt.Sprintf("%s was not searched: %s", place.File, place.Reason))
	}
	if r.Unjudged > 0 {
		sh.warn(fmt.Sprintf("the judge gave no usable answer on %s; search again to ask only about what is left", phrase.Count(r.Unjudged, "passage")))
	}
	if r.Burn != nil {
		sh.warn(r.Burn.Warnings...)
	}
}

func printLeakReport(p *screen.Printer, r *health.LeakReport) {
	switch {
	case len(r.Leaks) > 0:
		printLeakTable(p, r.Leaks)
		p.Blank()
		p.Styled(screen.Bad, "%s leaked.", phrase.Count(len(r.LeakedCases()), "case"))
	case r.Complete:
		p.Styled(screen.Good, "No leaks found.")
	default:
		p.Styled(screen.Caution, "The search is incomplete. What was searched shows no leak.")
	}
	printLeakCoverage(p, r)
	if r.Burn != nil {
		printBurn(p, r.Burn)
	} else if len(r.Leaks) > 0 {
		p.Line("A leaked case measures memory. Add --burn to move these to dev, out of the headline rate.")
	}
}

func printLeakTable(p *screen.Printer, leaks []leak.Leak) {
	table := p.Table("place", "case", "drawer", ">score", "kind")
	for _, l := range leaks[:min(len(leaks), mostLeaksShown)] {
		kind := string(l.Kind)
		if l.Other != "" {
			kind += " of " + l.Other
		} else if l.Confirmed {
			kind += ", says the judge"
		}
		table.Row(fmt.Sprintf("%s:%d", l.File, l.Line), l.Case, l.Drawer, fmt.Sprintf("%.2f", l.Score), kind)
	}
	table.Print()
	if more := len(leaks) - mostLeaksShown; more > 0 {
		p.Line("  and %s more, which --json lists", phrase.Int(more))
	}
}

func printLeakCoverage(p *screen.Printer, r *health.LeakReport) {
	p.Line("Searched %s for %s.", phrase.Count(r.Files, "file"), phrase.Count(r.Cases, "case"))
	if len(r.Binary) > 0 {
		p.Line("Skipped %s: %s.", phrase.Count(len(r.Binary), "binary file"), phrase.List(r.Binary, 3))
	}
	if len(r.TooShort) > 0 {
		p.Line("Skipped %s too short to tell from a common phrase.", phrase.Count(len(r.TooShort), "case"))
	}
	if r.Judged > 0 {
		p.Line("The judge decided on %s.", phrase.Count(r.Judged, "passage"))
	}
	if len(r.Mentions) > 0 {
		p.Line("Dev or inbox cases also stand in %s, such as %s:%d. That is a leak only if a system learns from the file; if so, name it.",
			phrase.Count(len(r.Mentions), "other place"), r.Mentions[0].File, r.Mentions[0].Line)
	}
}
