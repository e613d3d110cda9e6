package label

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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

	Protected []set.Drawer `json:"-"` // the drawers whose cases were labelled, for the ledger
}

// SkippedRow is a row that gave no label, and why. No reason quotes the row.
type SkippedRow struct {
	File   string `json:"file"`
	Row    int    `json:"row"`
	Reason string `json:"reason"`
}

type importer struct {
	*Book
	options ImportOptions
	report  *Import
	lines   batch
	time    time.Time
	added   map[string][]*Label  // by case
	kept    map[outputKey]string // the outputs whose text is on this machine
	byLower map[string]*set.Case // nil where two ids differ only in letter case
}

// Import adds the files' labels. Cases that are still encrypted cannot be labelled.
func (b *Book) Import(files []*File, o ImportOptions) (*Import, error) {
	im := &importer{Book: b, options: o, added: map[string][]*Label{}, byLower: map[string]*set.Case{}}
	im.report = &Import{Skipped: []SkippedRow{}, Labellers: []string{}, Warnings: []string{}, DryRun: o.DryRun}
	for _, c := range b.set.Cases {
		if _, twice := im.byLower[strings.ToLower(c.ID)]; twice {
			im.byLower[strings.ToLower(c.ID)] = nil
		} else {
			im.byLower[strings.ToLower(c.ID)] = c
		}
	}
	err := b.change(func(lines batch) (err error) {
		if im.kept, err = readKept(b.set); err != nil {
			return err
		}
		if im.lines, im.time = lines, b.now(); o.DryRun {
			im.lines = batch{}
		}
		for _, f := range files {
			if err := im.takeFile(f); err != nil {
				return err
			}
		}
		return im.summarise()
	})
	return im.report, err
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
		if err := cmp.Or(im.store(l, earlier), im.keep(l, row.Cell(f.columns.output))); err != nil {
			return err
		}
	}
	return nil
}

// read returns a row's label, or why it has none.
func (im *importer) read(row sheet.Row, at columns) (*Label, error) {
	cell := func(column int) string { return strings.TrimSpace(row.Cell(column)) }
	c := cmp.Or(im.set.Case(cell(at.caseID)), im.byLower[strings.ToLower(cell(at.caseID))])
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
	j := Judgement{verdict, conditionNamed(&im.set.Header, Conditions(&im.set.Header, c), cell(at.condition)), cell(at.note)}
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
		return nil, errors.New("its cell under \"" + keyHeadings + "\" has been altered")
	}
	if l := key.label(im.set, c, who, j); l != nil {
		return l, nil
	}
	return nil, errors.New("its case or conditions have changed since the sheet was made; make a new sheet")
}

// admit returns the label that l repeats or replaces, if any, or why l cannot be taken.
func (im *importer) admit(l *Label) (*Label, error) {
	if twin := l.twinIn(im.added[l.Case]); twin != nil {
		if twin.Verdict != l.Verdict {
			return nil, errors.New("an earlier row has the same labeller's other verdict on this output")
		}
		return twin, nil
	}
	earlier := im.earlier(l)
	switch {
	case earlier != nil && earlier.Verdict == l.Verdict:
	case earlier != nil && im.shared(earlier):
		return nil, errors.New("this labeller gave the output another verdict, which stands since someone else has labelled it too")
	case im.options.Again:
	case earlier != nil:
		return nil, errors.New("this labeller gave the output another verdict; --again replaces it")
	case l.Chosen == Imported && im.labelledOlderVersion(l):
		return nil, errors.New("this labeller labelled the output before its case or conditions changed; if they have looked again, give --again")
	}
	return earlier, nil
}

// labelledOlderVersion keeps an old file, which names no version, from bringing outdated labels back.
func (im *importer) labelledOlderVersion(l *Label) bool {
	return slices.ContainsFunc(im.byCase[l.Case], func(old *Label) bool {
		return old.Text == l.Text && old.Verdict == l.Verdict && person(old.Who) == person(l.Who)
	})
}

func (im *importer) store(l, earlier *Label) error {
	if earlier != nil && earlier.Verdict == l.Verdict {
		im.report.Duplicates++
		if l.twinIn(im.added[l.Case]) == nil {
			im.added[l.Case] = append(im.added[l.Case], l) // so that a later row cannot replace it
		}
		return nil
	}
	if earlier != nil {
		im.report.Replaced++
		if err := im.retract(im.lines, earlier); err != nil {
			return err
		}
	}
	l.ID, l.Time = result.NewID(), im.time
	im.report.Imported++
	im.added[l.Case] = append(im.added[l.Case], l)
	return im.put(im.lines, l.Who, record{Label: l})
}

// keep saves an output's text for a second labeller, and for the page of disagreements.
func (im *importer) keep(l *Label, text string) error {
	key := outputKey{l.Case, l.output()}
	if _, known := im.kept[key]; known || textDigest(text) != key.output {
		return nil
	}
	im.kept[key] = ""
	return im.lines.add(im.set, keptFile, im.set.Case(l.Case), keptOutput{format, l.Case, text})
}

func (im *importer) summarise() error {
	report, unfinished := im.report, 0
	fresh := map[string][]*Label{}
	for id, labels := range im.added {
		c := im.set.Case(id)
		for _, l := range labels {
			if l.ID == "" {
				continue
			}
			fresh[id], report.Labellers = append(fresh[id], l), append(report.Labellers, l.Who)
			if home := im.set.Home(c); home.Protected() && !slices.Contains(report.Protected, home) {
				report.Protected = append(report.Protected, home)
			}
		}
		if len(fresh[id]) > 0 && !c.Finished() {
			unfinished++
		}
	}
	slices.Sort(report.Labellers)
	report.Labellers = firstOfEach(report.Labellers, person)
	if unfinished > 0 {
		report.Warnings = append(report.Warnings, "not yet finished, so that writing their conditions will outdate these labels: "+phrase.Count(unfinished, "case"))
	}
	matched, err := im.matched(fresh)
	report.Unmatched = report.Imported - matched
	return err
}

// matched counts the labels whose output a stored run gave.
func (im *importer) matched(labels map[string][]*Label) (int, error) {
	if len(labels) == 0 {
		return 0, nil
	}
	v := (&Book{set: im.set, setWide: im.setWide, byCase: labels}).Over(result.NewStore(im.set))
	runs, err := v.store.All()
	found := map[*Label]bool{}
	for _, r := range slices.Backward(runs) {
		for i := range r.Rows {
			if !slices.ContainsFunc(labels[r.Rows[i].ID], func(l *Label) bool { return !found[l] }) {
				continue
			}
			for repeat := range len(r.Rows[i].Marks) {
				for _, l := range v.panelOf(trialRef{r, &r.Rows[i], repeat}) {
					found[l] = true
				}
			}
		}
	}
	return len(found), err
}
