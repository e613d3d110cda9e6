package view

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

const mostImportLines = 50 // of one kind

// ImportedCases shows how files were read, and what became of their rows.
func ImportedCases(p *page.Page, r *importer.Report, redacted bool) {
	p.Warn(first(p, r.Warnings, mostImportLines)...)
	if more := len(r.Warnings) - mostImportLines; more > 0 {
		p.Warn("and " + phrase.Int(more) + " more" + jsonListsThem)
	}
	for _, file := range r.Files {
		p.Gap().Line("%s: %s, read as %s", file.File, phrase.Count(file.Rows, "row"), file.Format)
		table := p.Table("", "", "")
		for _, m := range file.Mapping {
			table.Row(page.Literal(m.Column, 50), "->", page.Literal(m.Field, 55))
		}
		choices(p, file.Choices)
	}
	p.Gap().Say(page.Strong, "%s.", importSummary(r))
	listed(p, page.Plain, "New capabilities, to describe in "+set.HeaderFile+": %s", r.Capabilities)
	listed(p, page.Plain, "New systems in "+set.HeaderFile+": %s", r.Systems)
	counted(p, page.Plain, "Classified %s. Their capabilities are model-labelled until someone removes classified_by.",
		r.Classified, "row")
	p.If(redacted && r.Personal() != "").Line("Redacted %s.", r.Personal())
	for _, change := range first(p, r.Changes, mostImportLines) {
		p.Line("  %s: %s", change.ID, strings.Join(change.Fields, ", "))
	}
	rest(p, len(r.Changes), mostImportLines, jsonListsThem)
	for _, added := range first(p, r.Cases, 5) {
		if added.Preview != nil {
			preview(p.Section(added.Preview.ID), added.Preview)
		}
	}
	remarks(p.Section("Skipped:"), r.Skipped)
	remarks(p.Section("Not carried over, so the case waits in the inbox:"), r.NotCarried)
	remarks(p.Section("Left in the inbox:"), r.Held)
	afterImport(p.Gap(), r)
}

// choices shows how each sort of right answer is checked, with a row of it.
func choices(p *page.Page, all []exchange.Choice) {
	for _, c := range first(p, all, mostImportLines) {
		p.Gap().Line("  %s, %s: %s (--scorer %s).",
			page.Literal(c.Column, 50), phrase.Join(" with ", phrase.Count(c.Rows, "row"), c.What), c.Meaning, c.Scorer)
		p.If(c.Example != "").Line("    as in row %d: %s", c.Row, page.Literal(c.Example, 90))
	}
	guessed := slices.ContainsFunc(all, func(c exchange.Choice) bool { return c.What != "" })
	p.If(guessed).Gap().
		Line("  To check them in another way, import again with --scorer judge, word, contains, equals or number.")
}

func importSummary(r *importer.Report) string {
	drawers, cases := groupBy(r.Cases, func(c importer.ImportedCase) (set.Drawer, string) { return c.Drawer, "" })
	slices.Sort(drawers)
	var places []string
	for _, drawer := range drawers {
		places = append(places, numberIfAny(len(cases[drawer]), "to "+string(drawer)))
	}
	summary := either(r.DryRun, "Would import ", "Imported ") + phrase.Count(r.Imported, "case")
	if len(drawers) == 1 {
		summary += " to " + string(drawers[0])
	} else if len(drawers) > 1 {
		summary += " (" + strings.Join(places, ", ") + ")"
	}
	summary += phrase.If(r.Updated > 0, either(r.DryRun, " and update ", " and updated ")+phrase.Int(r.Updated))
	return phrase.Join("; ", summary, numberIfAny(r.Duplicates, "already there"),
		numberIfAny(r.SkippedCount, "skipped"), numberIfAny(r.NotSampled, "not sampled"))
}

func preview(p *page.Page, c *set.Case) {
	const width = 100
	table := p.Table("", "")
	table.Row("input", page.Literal(c.Input.Text(), width))
	for _, condition := range c.Must {
		table.Row("must", page.Literal(condition.String(), width))
	}
	for _, condition := range c.Never {
		table.Row("never", page.Literal(condition.String(), width))
	}
	if origin := phrase.Join(" ", string(c.Origin.Kind), string(c.Origin.Date), c.Origin.Ref); origin != "" {
		table.Row("origin", page.Literal(origin, width))
	}
}

// rowCause is why some rows of a file were not taken as they are.
type rowCause struct{ file, reason string }

// remarks gives a line to each reason in each file, with its first few rows.
func remarks(p *page.Page, all []curate.Remark) {
	causes, rows := groupBy(all, func(r curate.Remark) (rowCause, string) {
		return rowCause{r.File, r.Reason}, strconv.Itoa(r.Row) + phrase.If(r.Case != "", " ("+r.Case+")")
	})
	for _, c := range first(p, causes, mostImportLines) {
		p.Line("  %s:%s: %s", c.file, phrase.List(rows[c], 5), c.reason)
	}
	rest(p, len(causes), mostImportLines, jsonListsThem)
}

func afterImport(p *page.Page, r *importer.Report) {
	lacking := map[string]int{}
	for _, c := range r.Cases {
		for _, missing := range c.Missing {
			lacking[missing]++
		}
	}
	for _, missing := range slices.Sorted(maps.Keys(lacking)) {
		p.Line("Without %s: %s.", missing, phrase.Count(lacking[missing], "case"))
	}
	if lacking["a capability"] > 0 {
		p.Line("If they all test one thing, name it with %s.", fillWith(r, "--capability NAME"))
	}
	lackedProvenance(p, r)
	p.If(r.NeedsJudge).Line("Judged conditions need a judge: add a line such as `judge: openai:MODEL` to %s.",
		set.HeaderFile)
	switch {
	case r.DryRun:
	case len(lacking) > 0:
		p.Line("Finish them in `goldset serve`, or in a sheet: `goldset export --drawer inbox -o new.xlsx`.")
	case slices.ContainsFunc(r.Cases, func(c importer.ImportedCase) bool { return c.Drawer == set.Inbox }):
		p.Line("Next, `goldset split` deals them to the drawers; or keep them for `goldset rotate`.")
	}
}

// lackedProvenance says once what lint would say of each case.
func lackedProvenance(p *page.Page, r *importer.Report) {
	var lacked, flags []string
	for _, field := range []struct{ name, flag string }{
		{"origin", "--origin traffic|incident|hypothesis|benchmark"},
		{"labelled_by", "--labelled-by NAME"},
		{"verified", "--verified DATE|today"},
	} {
		if n := r.NoProvenance[field.name]; n > 0 {
			lacked = append(lacked, field.name+phrase.If(n < r.Imported, " ("+phrase.Count(n, "case")+")"))
			flags = append(flags, field.flag)
		}
	}
	p.If(len(lacked) > 0).Line("Not recorded: %s. Give what you know with %s.",
		strings.Join(lacked, ", "), fillWith(r, strings.Join(flags, " ")))
}

// fillWith words the flags that import and fill share, for whichever comes next.
func fillWith(r *importer.Report, flags string) string {
	return "`" + phrase.If(!r.DryRun, "goldset fill ") + flags + "`"
}

// Filled says which fields were filled in.
func Filled(p *page.Page, r *curate.FillReport) {
	p.Warn(r.Warnings...)
	var fields []string
	for _, field := range slices.Sorted(maps.Keys(r.Filled)) {
		fields = append(fields, field+" in "+phrase.Count(r.Filled[field], "case"))
	}
	p.Say(page.Strong, "%s.", either(r.Cases > 0, "Filled in "+strings.Join(fields, ", "), "No case lacks any of that"))
}

// Added says what became of a new case.
func Added(p *page.Page, r *curate.AddReport) {
	p.Warn(r.Warnings...)
	if r.Duplicate {
		p.Line("The set has this case already, as %s; nothing was added.", r.ID)
		return
	}
	p.Say(page.Strong, "Added %s to %s.", r.ID, either(r.Drawer == set.Inbox, "the inbox", string(r.Drawer)))
	switch {
	case len(r.Missing) > 0:
		p.Line("It still %s: edit it in inbox/, or with `goldset serve`.", needs(r.Missing))
	case r.Drawer != set.Inbox:
		p.Line("`goldset run SYSTEM --case %s` runs it.", r.ID)
	case r.Seen:
		p.Line("`goldset split` deals it to dev: a case made after seeing an output is never held out.")
	default:
		p.Line("`goldset split` deals it to a drawer.")
	}
}

// ImportedRuns shows the runs that other tools' results became.
func ImportedRuns(p *page.Page, r *importer.RunsReport) {
	p.Warn(r.Warnings...)
	table := p.Table("Run", "Date", "Pass rate", "Errors", "Cases in the set")
	for _, run := range first(p, r.Runs, mostImportLines) {
		table.Row(run.Run, run.Date, run.Headline, run.Trials.Error, phrase.Int(run.Known)+" of "+phrase.Int(run.Cases))
	}
	rest(p, len(r.Runs), mostImportLines, jsonListsThem)
	imported := either(r.DryRun, "Would import ", "Imported ") + phrase.Count(r.Imported, "run")
	p.Gap().Say(page.Strong, "%s.", phrase.Join("; ", imported, numberIfAny(r.Duplicates, "already there")))
}
