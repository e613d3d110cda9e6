package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

func newCalibrate(sh *shell) *cobra.Command {
	var drawer set.Drawer
	command := &cobra.Command{
		Use:     "calibrate [RUN]",
		GroupID: groupTrust,
		Short:   "Hold the judge's and the code's verdicts against people's",
		Long: `Holds automatic verdicts against people's labels on the same outputs, lists the cases
on which they differ, and corrects the run's pass rate for the grader's mistakes.
It calls no system and costs no look. Without RUN it takes the latest run on dev.

A calibration belongs to one version of the judge. After changing the judge,
` + "`goldset regrade RUN`" + ` on a labelled run calibrates the new one with no new labels.`,
		Example:           "  goldset calibrate\n  goldset calibrate bot --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: sh.completeRuns,
		RunE: func(_ *cobra.Command, args []string) error {
			rs, err := sh.openRecords()
			if err != nil {
				return err
			}
			c, err := rs.Calibrate(append(args, "")[0], drawer)
			if err != nil {
				return err
			}
			return sh.print(c, func(p *screen.Printer) { viewCalibration(p, c) })
		},
	}
	drawerFlag(command, &drawer, "take the latest run on this `DRAWER`")
	return command
}

func viewCalibration(p *screen.Printer, c *label.Calibration) {
	if c.Items == 0 {
		p.Styled(screen.Caution, "Not calibrated: no output has both a person's verdict and one by the grader of %s.", c.Run)
		p.Line("Label a sample in `goldset serve`, or with `goldset labels sheet`. If the judge or the conditions")
		p.Line("have changed, `goldset regrade RUN` grades a labelled run again.")
	} else {
		p.Styled(screen.Strong, "The automatic verdicts differ from people's on %s of %s.", phrase.Int(c.Counts.FP+c.Counts.FN), phrase.Count(c.Items, "output"))
		p.Blank()
		viewAccuracy(p, c)
		viewCorrection(p, c)
		viewDifferences(p, c)
	}
	if c.Undecided+len(c.Notes) > 0 {
		p.Blank()
	}
	if c.Undecided > 0 {
		p.Styled(screen.Faint, "Left out, since people disagree or are unsure: %s. The grader may do worse on those.", phrase.Count(c.Undecided, "output"))
	}
	for _, note := range c.Notes {
		p.Styled(screen.Caution, "%s", note)
	}
}

func viewAccuracy(p *screen.Printer, c *label.Calibration) {
	table := p.Table("", "passes the good (sensitivity)", "fails the bad (specificity)", "kappa")
	row := func(name string, a label.Accuracy) {
		if a.Items > 0 {
			table.Row(name, phrase.Rate(a.Counts.Sensitivity()), phrase.Rate(a.Counts.Specificity()), coefficientCell(a.Kappa))
		}
	}
	row("judge "+c.JudgeName, c.Judge)
	row("code", c.Code)
	if c.Judge.Items > 0 && c.Code.Items > 0 {
		row("all", c.Accuracy)
	}
	table.Print()
}

func viewCorrection(p *screen.Printer, c *label.Calibration) {
	if c.Method == "" {
		return
	}
	p.Blank()
	p.Line("%s passes %s as graded.", c.Run, phrase.Rate(c.Graded))
	p.Styled(screen.Strong, "People would pass about %s.", phrase.Rate(c.Corrected.Of(c.Items)))
	if c.Method == label.SameRun {
		p.Line("Method A: the labelled outputs are a random sample of this run.")
	} else {
		p.Line("Method B: the labelled outputs are no random sample of this run, so this assumes that the grader errs here as it did on them.")
	}
}

func viewDifferences(p *screen.Printer, c *label.Calibration) {
	const mostShown, noteWidth = 10, 50
	if len(c.Differences)+c.Protected > 0 {
		p.Blank()
	}
	if len(c.Differences) > 0 {
		table := p.Table("case", "automatic", "people", "run", "")
		for _, d := range c.Differences[:min(len(c.Differences), mostShown)] {
			table.Row(d.Case, string(d.Automatic)+" ("+d.By+")", string(d.People), d.Run, phrase.Clip(d.Note, noteWidth))
		}
		table.Print()
		p.Styled(screen.Faint, "`goldset show RUN CASE` has the output and the grader's reason.")
	}
	if more := len(c.Differences) - mostShown; more > 0 {
		p.Styled(screen.Faint, "--json lists %s more.", phrase.Int(more))
	}
	if c.Protected > 0 {
		p.Line("On protected cases, and not named: %s.", phrase.Count(c.Protected, "difference"))
	}
}
