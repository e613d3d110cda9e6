package label

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// ImportOptions say what a file of labels cannot say about itself.
type ImportOptions struct {
	Encoding, Sheet string
	Labeller        string // for the rows that name none
	Again           bool   // the people have looked again at outputs that they had labelled
	DryRun          bool
}

// Import accounts for every row of the files: it is imported, a duplicate, blank or skipped.
type Import struct {
	Imported   int          `json:"imported"`
	Duplicates int          `json:"duplicates"`
	Blank      int          `json:"blank"` // rows without a verdict
	Skipped    []SkippedRow `json:"skipped"`
	Replaced   int          `json:"replaced"`  // of the imported, those that take the place of a label
	Unmatched  int          `json:"unmatched"` // of the imported, those whose output no stored run gave
	Labellers  []string     `json:"labellers"`
	DryRun     bool         `json:"dry_run"`
	Warnings   []string     `json:"warnings"`

	scope access.Scope // of the cases that were labelled, for the ledger
}

// SkippedRow is a row that gave no label, and why. No reason quotes the row.
type SkippedRow struct {
	File   string `json:"file"`
	Row    int    `json:"row"`
	Reason string `json:"reason"`
}

type importer struct {
	*Store
	options  ImportOptions
	report   *Import
	lines    newLines
	firstRow map[string][]*Label // each person's first label of each output in these files, by case
	added    []*Label
	outputs  importedOutputs
	byFolded map[string]*set.Case // by foldID; nil where two ids fold to one
}

// Import adds the files' labels. Cases that are still encrypted cannot be labelled.
func (st *Store) Import(files []*File, o ImportOptions) (*Import, error) {
	if err := checkLabeller(files, o.Labeller); err != nil {
		return nil, err
	}
	im := &importer{Store: st, options: o, firstRow: map[string][]*Label{}, byFolded: map[string]*set.Case{}}
	im.report = &Import{Skipped: []SkippedRow{}, Warnings: []string{}, DryRun: o.DryRun}
	for _, c := range st.set.Cases {
		if _, twice := im.byFolded[foldID(c.ID)]; twice {
			im.byFolded[foldID(c.ID)] = nil
		} else {
			im.byFolded[foldID(c.ID)] = c
		}
	}
	return im.report, st.change(func(lines newLines) error {
		im.lines = lines
		if o.DryRun {
			im.lines = newLines{}
		}
		if err := im.outputs.refresh(st.set); err != nil {
			return err
		}
		for _, f := range files {
			if err := im.takeFile(f); err != nil {
				return err
			}
		}
		return im.finish()
	})
}

// foldID is fold, which also leaves out the zeros that a spreadsheet takes off the front of a number.
func foldID(id string) string {
	id = fold(id)
	if id != "" && strings.Trim(id, "0123456789") == "" {
		return cmp.Or(strings.TrimLeft(id, "0"), "0")
	}
	return id
}

func (im *importer) takeFile(f *File) error {
	im.report.Warnings = append(im.report.Warnings, f.table.Notes...)
	for _, row := range f.rows {
		if strings.TrimSpace(row.Cell(f.columns.verdict)) == "" {
			im.report.Blank++
			continue
		}
		l, refusal := im.read(row, f.columns)
		var earlier *Label
		if refusal == nil {
			earlier, refusal = im.admit(l)
		}
		if refusal != nil {
			im.report.Skipped = append(im.report.Skipped, SkippedRow{f.table.Name, row.Line, refusal.Error()})
			continue
		}
		if err := im.accept(l, earlier); err != nil {
			return err
		}
		if err := im.saveOutput(l, row.Cell(f.columns.output)); err != nil {
			return err
		}
	}
	return nil
}

// read returns a row's label, or why it has none.
func (im *importer) read(row sheet.Row, at columns) (*Label, error) {
	cell := func(column int) string { return strings.TrimSpace(row.Cell(column)) }
	c := cmp.Or(im.set.Case(cell(at.caseID)), im.byFolded[foldID(cell(at.caseID))])
	verdict, known := parseVerdict(cell(at.verdict))
	who := cmp.Or(cell(at.labeller), strings.TrimSpace(im.options.Labeller))
	switch {
	case c == nil:
		return nil, errors.New("the set has no case with that id")
	case c.Encrypted():
		return nil, errors.New("its case is encrypted; set GOLDSET_IDENTITY to a key of the set")
	case !known:
		return nil, errors.New("the verdict is none of pass, fail, unsure, yes, no, 1 and 0")
	case who == "":
		return nil, errors.New("it names no labeller; fill that in, or give --labeller NAME")
	}
	condition := conditionNamed(&im.set.Header, Conditions(&im.set.Header, c), cell(at.condition))
	j := Judgement{Verdict: verdict, Condition: condition, Note: cell(at.note)}
	if cell(at.condition) != "" && (j.Condition == 0 || verdict != Fail) {
		j.Note = fmt.Sprintf("%s (condition: %s)", j.Note, cell(at.condition))
	}
	if cell(at.key) == "" && at.output >= 0 {
		l := newLabel(im.set, c, who, j, Imported)
		l.Text = textDigest(row.Cell(at.output))
		return l, nil
	}
	key, ok := parseItemKey(cell(at.key))
	if !ok {
		return nil, errors.New("its cell under \"" + keyHeading + "\" has been altered")
	}
	if l := key.label(im.set, c, who, j); l != nil {
		return l, nil
	}
	return nil, errors.New("its case or conditions have changed since the sheet was made; make a new sheet")
}

// admit returns the label that l repeats or replaces, if any, or why l cannot be taken.
func (im *importer) admit(l *Label) (*Label, error) {
	switch first := l.duplicateIn(im.firstRow[l.Case]); {
	case first == nil:
		im.firstRow[l.Case] = append(im.firstRow[l.Case], l)
	case first.Verdict != l.Verdict:
		return nil, errors.New("an earlier row has the same labeller's other verdict on this output")
	case first.ID != "": // it was accepted
		return first, nil
	}
	earlier := im.earlier(l)
	switch {
	case earlier != nil && earlier.Verdict == l.Verdict:
	case earlier != nil && im.shared(earlier):
		return nil, errors.New("this labeller gave the output another verdict, " +
			"which stands since someone else has labelled it too")
	case im.options.Again:
	case earlier != nil:
		return nil, errors.New("this labeller gave the output another verdict; --again replaces it")
	case l.Chosen == Imported && im.labelledOlderVersion(l):
		return nil, errors.New("this labeller labelled the output before its case or conditions changed; " +
			"if they have looked again, give --again")
	}
	return earlier, nil
}

// labelledOlderVersion keeps an old file, which names no version, from bringing outdated labels back.
func (im *importer) labelledOlderVersion(l *Label) bool {
	return slices.ContainsFunc(im.byCase[l.Case], func(old *Label) bool {
		return old.Text == l.Text && old.Verdict == l.Verdict && SamePerson(old.Who, l.Who)
	})
}

func (im *importer) accept(l, earlier *Label) error {
	if earlier != nil && earlier.Verdict == l.Verdict {
		im.report.Duplicates++
		return nil
	}
	l.ID = result.NewID()
	im.added = append(im.added, l)
	if earlier == nil {
		return nil
	}
	im.report.Replaced++
	return im.retract(im.lines, earlier)
}

// saveOutput stores an output's text for a second labeller, and for the page of disagreements.
func (im *importer) saveOutput(l *Label, text string) error {
	key := outputKey{l.Case, l.output()}
	if _, known := im.outputs.texts[key]; known || textDigest(text) != key.output {
		return nil
	}
	im.outputs.texts[key] = text
	return im.lines.add(im.set, importedOutputsFile, record{Case: l.Case, Output: &text})
}

// finish adds the accepted labels to the lines, and sums them up.
func (im *importer) finish() error {
	matched, err := im.findReplies()
	if err != nil {
		return err
	}
	var labelled []*set.Case
	unfinished := map[string]bool{}
	now := im.now() // the same for all, since a file does not say in which order its labels were given
	for _, l := range im.added {
		l.Time = now
		if err := im.put(im.lines, l.Who, record{Label: l}); err != nil {
			return err
		}
		c := im.set.Case(l.Case)
		labelled = append(labelled, c)
		if !c.Finished() {
			unfinished[c.ID] = true
		}
	}
	report := im.report
	report.Imported = len(im.added)
	report.Unmatched = len(im.added) - matched
	report.Labellers = labellersOf(im.added)
	report.scope = access.Covering(im.set, labelled)
	if opened := report.scope.ProtectedDrawers(); len(opened) > 0 && !im.set.Header.Locks(opened[0]) {
		report.Warnings = append(report.Warnings,
			"whoever reads labels/ can see which protected cases people failed; `goldset lock` encrypts that")
	}
	if len(unfinished) > 0 {
		report.Warnings = append(report.Warnings, "not yet finished, so that writing their conditions "+
			"will outdate these labels: "+phrase.Count(len(unfinished), "case"))
	}
	return nil
}

// findReplies fills in the accepted labels' Replies, and counts those whose output a stored run gave.
func (im *importer) findReplies() (int, error) {
	if len(im.added) == 0 {
		return 0, nil
	}
	accepted := *im.Store
	accepted.byCase = map[string][]*Label{}
	for _, l := range im.added {
		accepted.byCase[l.Case] = append(accepted.byCase[l.Case], l)
	}
	overlay := accepted.Over(result.NewStore(im.set))
	found := map[*Label]bool{}
	runs, err := overlay.runs.All()
	for _, r := range runs {
		for t := range trialsOf(r) {
			for _, l := range overlay.labelsOf(t) {
				found[l] = true
				if t.output() != l.output() && !slices.Contains(l.Replies, t.output()) {
					l.Replies = append(l.Replies, t.output())
				}
			}
		}
		clear(overlay.lookups) // so that only one run's log is in memory at a time
	}
	return len(found), err
}

// importedOutputs is the contents of importedOutputsFile.
type importedOutputs struct {
	file  *recordFile
	texts map[outputKey]string
}

func (o *importedOutputs) refresh(s *set.Set) error {
	file, err := readRecords(s, importedOutputsFile, o.file)
	if err != nil || file == o.file {
		return err
	}
	*o = importedOutputs{file, map[outputKey]string{}}
	for _, r := range file.records {
		o.texts[outputKey{r.Case, textDigest(*r.Output)}] = *r.Output
	}
	return nil
}
