package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// mostImportLines of one kind are printed; --json has them all.
const mostImportLines = 50

func warnOfImport(sh *shell, r *importer.Report) {
	sh.warn(r.Warnings[:min(len(r.Warnings), mostImportLines)]...)
	if more := len(r.Warnings) - mostImportLines; more > 0 {
		sh.warn(fmt.Sprintf("and %s more, which --json lists", phrase.Int(more)))
	}
}

func printImport(p *screen.Printer, r *importer.Report, redacted bool) {
	for _, file := range r.Files {
		p.Line("%s: %s, read as %s", file.File, phrase.Count(file.Rows, "row"), file.Format)
		table := p.Table("", "", "")
		for _, m := range file.Mapping {
			table.Row(phrase.Clip(m.Column, 50), "->", phrase.Clip(m.Field, 55))
		}
		table.Print()
		p.Blank()
	}
	p.Styled(screen.Strong, "%s", importSummary(r))
	if len(r.Capabilities) > 0 {
		p.Line("New capabilities, to describe in %s: %s", set.HeaderFile, phrase.List(r.Capabilities, 8))
	}
	if len(r.Systems) > 0 {
		p.Line("New systems in %s: %s", set.HeaderFile, phrase.List(r.Systems, 8))
	}
	if r.Classified > 0 {
		p.Line("Classified %s. Their capabilities are model-labelled until someone removes classified_by.", phrase.Count(r.Classified, "row"))
	}
	if redacted && r.Personal() != "" {
		p.Line("Redacted %s.", r.Personal())
	}
	printChanges(p, r.Changes)
	printPreview(p, r.Cases)
	printRemarks(p, "Skipped:", r.Skipped)
	printRemarks(p, "Not carried over, so the case waits in the inbox:", r.NotCarried)
	printRemarks(p, "Left in the inbox:", r.Held)
	printNextStep(p, r)
}

func importSummary(r *importer.Report) string {
	imported, updated := "Imported", "updated"
	if r.DryRun {
		imported, updated = "Would import", "update"
	}
	counts := map[set.Drawer]int{}
	for _, c := range r.Cases {
		counts[c.Drawer]++
	}
	var places []string
	for _, drawer := range slices.Sorted(maps.Keys(counts)) {
		places = append(places, fmt.Sprintf("%s to %s", phrase.Int(counts[drawer]), drawer))
	}
	summary := imported + " " + phrase.Count(r.Imported, "case")
	if len(places) == 1 {
		summary += " to " + string(r.Cases[0].Drawer)
	} else if len(places) > 1 {
		summary += " (" + strings.Join(places, ", ") + ")"
	}
	if r.Updated > 0 {
		summary += fmt.Sprintf(" and %s %s", updated, phrase.Int(r.Updated))
	}
	for _, rest := range []struct {
		n    int
		fate string
	}{{r.Duplicates, "already there"}, {r.SkippedCount, "skipped"}, {r.NotSampled, "not sampled"}} {
		if rest.n > 0 {
			summary += "; " + phrase.Int(rest.n) + " " + rest.fate
		}
	}
	return summary + "."
}

func printChanges(p *screen.Printer, changes []curate.Revision) {
	for _, change := range changes[:min(len(changes), mostImportLines)] {
		p.Line("  %s: %s", change.ID, strings.Join(change.Fields, ", "))
	}
	printRest(p, len(changes))
}

func printRest(p *screen.Printer, lines int) {
	if lines > mostImportLines {
		p.Line("  and %s more, which --json lists", phrase.Int(lines-mostImportLines))
	}
}

func printPreview(p *screen.Printer, cases []importer.ImportedCase) {
	const mostShown, width = 5, 100
	for _, added := range cases[:min(len(cases), mostShown)] {
		c := added.Preview
		if c == nil {
			return
		}
		p.Blank()
		p.Styled(screen.Strong, "%s", c.ID)
		table := p.Table("", "")
		table.Row("input", phrase.Clip(c.Input.Text(), width))
		for _, condition := range c.Must {
			table.Row("must", phrase.Clip(condition.String(), width))
		}
		for _, condition := range c.Never {
			table.Row("never", phrase.Clip(condition.String(), width))
		}
		if origin := strings.Fields(fmt.Sprintln(c.Origin.Kind, c.Origin.Date, c.Origin.Ref)); len(origin) > 0 {
			table.Row("origin", phrase.Clip(strings.Join(origin, " "), width))
		}
		table.Print()
	}
}

// printRemarks prints a line for each reason in each file, with its first few rows.
func printRemarks(p *screen.Printer, heading string, remarks []curate.Remark) {
	type cause struct{ file, reason string }
	var causes []cause
	rows := map[cause][]string{}
	for _, remark := range remarks {
		c := cause{remark.File, remark.Reason}
		row := strconv.Itoa(remark.Row)
		if remark.Case != "" {
			row += " (" + remark.Case + ")"
		}
		if rows[c] = append(rows[c], row); len(rows[c]) == 1 {
			causes = append(causes, c)
		}
	}
	if len(causes) > 0 {
		p.Blank()
		p.Line("%s", heading)
	}
	for _, c := range causes[:min(len(causes), mostImportLines)] {
		p.Line("  %s:%s: %s", c.file, phrase.List(rows[c], 5), c.reason)
	}
	printRest(p, len(causes))
}

func printNextStep(p *screen.Printer, r *importer.Report) {
	lacking, ready := map[string]int{}, 0
	for _, c := range r.Cases {
		for _, missing := range c.Missing {
			lacking[missing]++
		}
		if c.Drawer == set.Inbox && len(c.Missing) == 0 {
			ready++
		}
	}
	if ready+len(lacking) > 0 {
		p.Blank()
	}
	for _, missing := range slices.Sorted(maps.Keys(lacking)) {
		p.Line("Without %s: %s.", missing, phrase.Count(lacking[missing], "case"))
	}
	switch {
	case r.DryRun:
	case len(lacking) > 0:
		p.Line("Finish them in `goldset serve`, or in a sheet: `goldset export --drawer inbox -o new.xlsx`.")
	case ready > 0:
		p.Line("Next, `goldset split` deals them to the drawers; or keep them for `goldset rotate`.")
	}
}
