package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// LabelSheet says what went into a sheet for a person to label.
func LabelSheet(p *page.Page, done *label.WrittenSheet) {
	p.Warn(done.Warnings...)
	if done.Rows == 0 {
		p.Line("There is nothing here for %s to label, so no sheet was written.", done.Labeller)
	} else {
		p.Say(page.Strong, "Wrote %s for %s to %s.", phrase.Count(done.Rows, "output"), done.Labeller, done.File)
		p.Line("Their queue has %s pending, %s for a second label and %s to check the automatic verdicts.",
			phrase.Int(done.Pending), phrase.Int(done.Second), phrase.Int(done.Sample))
		p.Line("When it is filled in: goldset labels import %s", done.File)
	}
	counted(p, page.Caution, "Pending, but on the machine where they ran: %s. Copy its .goldset/trials/ here.",
		done.NotHere, "output")
}

// ImportedLabels says what became of the rows of people's verdicts.
func ImportedLabels(p *page.Page, done *label.Import) {
	p.Warn(done.Warnings...)
	p.Say(page.Strong, "%s %s.", either(done.DryRun, "Would import", "Imported"),
		phrase.Join(" by ", phrase.Count(done.Imported, "label"), phrase.List(done.Labellers, 5)))
	counted(p, page.Plain, "In place of the same person's earlier verdict: %s.", done.Replaced, "label")
	counted(p, page.Plain, "Already there: %s.", done.Duplicates, "label")
	counted(p, page.Plain, "Without a verdict: %s.", done.Blank, "row")
	counted(p, page.Plain, "Of outputs that no stored run gave, so only for agreement until one does: %s.",
		done.Unmatched, "label")
	counted(p, page.Caution, "Skipped %s:", len(done.Skipped), "row")
	causes, rows := groupBy(done.Skipped, func(r label.SkippedRow) (rowCause, string) {
		return rowCause{r.File, r.Reason}, strconv.Itoa(r.Row)
	})
	for _, c := range causes {
		p.Line("  %s:%s: %s", c.file, phrase.List(rows[c], mostIDs), c.reason)
	}
}

// share words a rate with its interval. Its n stands in another column.
func share(e stats.Estimate) string {
	return either(e.Estimate.Defined(), phrase.Percent(e.Estimate)+" ("+phrase.Interval(e.Low, e.High)+")", phrase.None)
}

func coefficient(e stats.Estimate) string {
	return either(e.Estimate.Defined(), fmt.Sprintf("%.2f (%.2f to %.2f)", e.Estimate, e.Low, e.High), phrase.None)
}

// Agreement shows how far people agree, and on what they do not.
func Agreement(p *page.Page, a *label.Agreement) {
	if a.Source == "" {
		p.Say(page.Caution, "Label error never measured: no output has two people's verdicts, and no case a second opinion.")
		p.Line("Have a second person open `goldset serve`, or fill in `goldset labels sheet --labeller NAME`.")
	} else {
		p.Say(page.Strong, "%s", decide.LabelError{Estimate: a.LabelError, N: a.ErrorItems()}.Sentence())
		table := p.Table("", ">n", "agree", "label error", ">ceiling")
		outputs, opinions := a.Outputs, a.Opinions
		table.Row("labelled outputs", a.Items, share(a.Observed), share(outputs.LabelError), phrase.Percent(outputs.Ceiling))
		table.Row("second opinions", opinions.Items, share(opinions.Observed), share(opinions.LabelError),
			phrase.Percent(opinions.Ceiling))
	}
	if a.Items > 0 {
		p.Gap().Line("On the labelled outputs: kappa %s, alpha %s, AC1 %s.",
			coefficient(a.Kappa), coefficient(a.Alpha), coefficient(a.AC1))
		table := p.If(len(a.Capabilities) > 1).Table("capability", ">n", "agree", "AC1")
		for _, c := range a.Capabilities {
			table.Row(c.Name, c.Value.Items, share(c.Value.Observed), coefficient(c.Value.AC1))
		}
		table = p.Table("criterion", ">n", "agree", "AC1", ">disputed")
		for _, c := range a.Criteria {
			table.Row(c.Criterion, c.Items, share(c.Observed), coefficient(c.AC1), c.Disputed)
		}
	}
	open := phrase.Count(len(a.Disagreements)+a.Protected, "open disagreement")
	disagreements(p.Section(open+" (reword the condition or criterion, or mark the case ambiguous):"), a)
	p.Gap()
	counted(p, page.Faint, "Resolved since, and still counted because the rest of the set is unmended: %s.",
		a.Mended, "disagreement")
	p.If(a.Unsure > 0).Say(page.Faint, "Unsure, and not counted: %s of %s.",
		phrase.Int(a.Unsure), phrase.Count(a.Labels, "label"))
	counted(p, page.Faint, "Not yet held against the conditions: %s.", a.Opinions.Unmarked, "second opinion")
	counted(p, page.Faint, "Left out for want of a key: %s.", a.Encrypted, "encrypted record")
	p.If(a.Items > 0 && a.Opinions.Items == 0).Say(page.Faint,
		"Labellers who go by the same wrong condition agree. Second opinions, in `goldset serve`, find those.")
	p.If(a.Source != "").Say(page.Faint,
		"Mistakes that people share do not show here, so the real error is probably higher.")
}

func disagreements(p *page.Page, a *label.Agreement) {
	for _, d := range first(p, a.Disagreements, mostRows) {
		var sides []string
		for _, v := range d.Views {
			why := cmp.Or(v.Note, v.Condition)
			verdict := cmp.Or(string(v.Verdict), "would write other conditions")
			sides = append(sides, v.Labeller+" "+verdict+phrase.If(why != "", " ("+phrase.Clip(why, 60)+")"))
		}
		p.Line("  %s: %s", d.Case, strings.Join(sides, ", "))
	}
	rest(p, len(a.Disagreements), mostRows, ", in `goldset serve` or with --json")
	p.If(a.Protected > 0).Line("  %s on protected cases, in `goldset serve --drawer DRAWER`", phrase.Int(a.Protected))
}

// Calibration holds automatic verdicts against people's.
func Calibration(p *page.Page, c *label.Calibration) {
	if c.Items == 0 {
		p.Say(page.Caution, "Not calibrated: no output has both a person's verdict and one by the grader of %s.", c.Run)
		p.Line("Label a sample in `goldset serve`, or with `goldset labels sheet`. If the judge or the conditions")
		p.Line("have changed, `goldset regrade RUN` grades a labelled run again.")
	} else {
		graderAccuracy(p, c)
		table := p.Table("case", "automatic", "people", "run", "")
		for _, d := range first(p, c.Differences, mostRows) {
			table.Row(d.Case, string(d.Automatic)+" ("+d.By+")", d.People, d.Run, page.Literal(d.Note, 50))
		}
		rest(p, len(c.Differences), mostRows, jsonListsThem)
		p.If(len(c.Differences) > 0).Say(page.Faint, "`goldset show RUN CASE` has the output and the grader's reason.")
		counted(p.Gap(), page.Plain, "On protected cases, and not named: %s.", c.Protected, "difference")
	}
	counted(p.Gap(), page.Faint, "Left out, since people disagree or are unsure: %s. The grader may do worse on those.",
		c.Undecided, "output")
	for _, note := range c.Notes {
		p.Say(page.Caution, "%s", note)
	}
}

func graderAccuracy(p *page.Page, c *label.Calibration) {
	p.Say(page.Strong, "The automatic verdicts differ from people's on %s of %s.",
		phrase.Int(c.Counts.FP+c.Counts.FN), phrase.Count(c.Items, "output"))
	table := p.Table("", "passes the good (sensitivity)", "fails the bad (specificity)", "kappa")
	row := func(applies bool, name string, a label.Accuracy) {
		if applies {
			table.Row(name, a.Counts.Sensitivity(), a.Counts.Specificity(), coefficient(a.Kappa))
		}
	}
	row(c.Judge.Items > 0, "judge "+c.JudgeName, c.Judge)
	row(c.Code.Items > 0, "code", c.Code)
	row(c.Judge.Items > 0 && c.Code.Items > 0, "all", c.Accuracy)
	if c.Method != "" {
		p.Gap().Line("%s passes %s as graded.", c.Run, phrase.Rate(c.Graded))
		p.Say(page.Strong, "People would pass about %s.", phrase.Rate(c.Corrected.Of(c.Items)))
		p.Line("%s", either(c.Method == label.SameRun, "Method A: the labelled outputs are a random sample of this run.",
			"Method B: the labelled outputs are no random sample of this run, "+
				"so this assumes that the grader errs here as it did on them."))
	}
}
