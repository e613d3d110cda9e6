package label

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
	*Book
	options  ImportOptions
	report   *Import
	lines    batch
	time     time.Time
	met      map[string][]*Label // each person's first row on each output, by case
	added    []*Label
	kept     map[outputKey]string // the outputs whose text is on this machine
	byFolded map[string]*set.Case // nil where two ids fold to one
}

// Import adds the files' labels. Cases that are still encrypted cannot be labelled.
func (b *Book) Import(files []*File, o ImportOptions) (*Import, error) {
	if err := checkLabeller(files, o.Labeller); err != nil {
		return nil, err
	}
	im := &importer{Book: b, options: o, met: map[string][]*Label{}, byFolded: map[string]*set.Case{}}
	im.report = &Import{Skipped: []SkippedRow{}, Labellers: []string{}, Warnings: []string{}, DryRun: o.DryRun}
	for _, c := range b.set.Cases {
		if _, twice := im.byFolded[foldID(c.ID)]; twice {
			im.byFolded[foldID(c.ID)] = nil
		} else {
			im.byFolded[foldID(c.ID)] = c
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
		return im.store()
	})
	return im.report, err
}

// foldID also leaves out the zeros that a spreadsheet takes off the front of a number.
func foldID(id string) string {
	if id = fold(id); id != "" && strings.Trim(id, "0123456789") == "" {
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
		if err := cmp.Or(im.accept(l, earlier), im.keep(l, row.Cell(f.columns.output))); err != nil {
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
	if twin := l.twinIn(im.met[l.Case]); twin == nil {
		im.met[l.Case] = append(im.met[l.Case], l)
	} else if twin.Verdict != l.Verdict {
		return nil, errors.New("an earlier row has the same labeller's other verdict on this output")
	} else if twin.ID != "" {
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
		return old.Text == l.Text && old.Verdict == l.Verdict && SamePerson(old.Who, l.Who)
	})
}

func (im *importer) accept(l, earlier *Label) error {
	if earlier != nil && earlier.Verdict == l.Verdict {
		im.report.Duplicates++
		return nil
	}
	l.ID, l.Time = result.NewID(), im.time
	if im.added = append(im.added, l); earlier == nil {
		return nil
	}
	im.report.Replaced++
	return im.retract(im.lines, earlier)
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

// store writes the accepted labels, and sums them up.
func (im *importer) store() error {
	matched, err := im.findReplies()
	if err != nil {
		return err
	}
	report, unfinished := im.report, map[string]bool{}
	report.Imported, report.Unmatched = len(im.added), len(im.added)-matched
	var labelled []*set.Case
	for _, l := range im.added {
		if err := im.put(im.lines, l.Who, record{Label: l}); err != nil {
			return err
		}
		c := im.set.Case(l.Case)
		labelled = append(labelled, c)
		if report.Labellers = append(report.Labellers, l.Who); !c.Finished() {
			unfinished[c.ID] = true
		}
	}
	report.Labellers = firstOfEach(report.Labellers, person)
	slices.Sort(report.Labellers)
	report.scope = access.Holding(im.set, labelled)
	if opened := report.scope.Opens(); len(opened) > 0 && !im.set.Header.Locks(opened[0]) {
		report.Warnings = append(report.Warnings, "whoever reads labels/ can see which protected cases people failed; `goldset lock` encrypts that")
	}
	if len(unfinished) > 0 {
		report.Warnings = append(report.Warnings, "not yet finished, so that writing their conditions will outdate these labels: "+phrase.Count(len(unfinished), "case"))
	}
	return nil
}

// findReplies fills in the accepted labels' Replies, and counts those whose output a stored run gave.
func (im *importer) findReplies() (int, error) {
	if len(im.added) == 0 {
		return 0, nil
	}
	accepted := &Book{set: im.set, setWide: im.setWide, byCase: map[string][]*Label{}}
	for _, l := range im.added {
		accepted.byCase[l.Case] = append(accepted.byCase[l.Case], l)
	}
	v, found := accepted.Over(result.NewStore(im.set)), map[*Label]bool{}
	runs, err := v.store.All()
	for _, r := range runs {
		for t := range trialsOf(r) {
			for _, l := range v.panelOf(t) {
				if found[l] = true; t.output() != l.output() && !slices.Contains(l.Replies, t.output()) {
					l.Replies = append(l.Replies, t.output())
				}
			}
		}
		clear(v.lookups)
	}
	return len(found), err
}
