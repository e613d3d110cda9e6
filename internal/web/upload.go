package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// upload is a sheet that waits in memory until its person has seen how it is read.
type upload struct {
	ID, Name string
	content  []byte
}

// columnUses are what a person can have a column fill, by the field's name for --map.
func columnUses() doc.Map[string] {
	return doc.Map[string]{
		{Name: "input", Value: "The request"},
		{Name: "must.judge", Value: "What a good answer must do, in plain words"},
		{Name: "must.contains", Value: "Words that the answer must contain"},
		{Name: "must.whole_words", Value: "Whole words that the answer must contain"},
		{Name: "must.equals", Value: "The exact answer"},
		{Name: "must.number", Value: "The answer’s last number"},
		{Name: "never.judge", Value: "What an answer must never do, in plain words"},
		{Name: "never.contains", Value: "Words that the answer must never contain"},
		{Name: "solution", Value: "A right answer, as an example"},
		{Name: "capability", Value: "What the case tests"},
		{Name: "critical", Value: "Whether it is critical"},
		{Name: "origin.date", Value: "The day it came from"},
		{Name: "origin.ref", Value: "Its ticket or other reference"},
		{Name: "note", Value: "A note"},
		{Name: "id", Value: "The case’s id"},
		{Name: "meta", Value: "Kept with the case, and not used"},
	}
}

func wordField(field string) string {
	key, _, _ := strings.Cut(field, ".")
	exact, _ := columnUses().Get(field)
	general, _ := columnUses().Get(key)
	lists := map[string]string{"must": "What a good answer must do", "never": "What an answer must never do"}
	return cmp.Or(exact, general, lists[key], field)
}

// column is one of a sheet's, with how it is read.
type column struct {
	Heading, Example string
	ReadAs           string // in words
	Chosen           string // the person's choice of field, or ""
}

// sheetChoices are the names in the form of all that a person can say about how to read a sheet.
func sheetChoices(form url.Values) url.Values {
	choices := url.Values{}
	for name := range form {
		general := slices.Contains(strings.Fields("file sheet encoding dates decimal origin.kind mine redact"), name)
		if value := tidy(form.Get(name)); value != "" && (general || strings.HasPrefix(name, "column-")) {
			choices.Set(name, value)
		}
	}
	return choices
}

func (rq *request) takeUpload() (http.Handler, error) {
	file, header, err := rq.http.FormFile("file")
	if err != nil {
		return rq.showUpload(fault.Bad("choose a file first"))
	}
	defer file.Close()
	if !slices.Contains([]string{".xlsx", ".csv", ".tsv"}, strings.ToLower(filepath.Ext(header.Filename))) {
		return rq.showUpload(fault.Bad("these pages read sheets that are saved as .xlsx, .csv or .tsv").
			WithHint("`goldset import FILE` reads logs and other tools' files"))
	}
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	rq.who.upload = &upload{rand.Text(), header.Filename, content}
	return rq.redirect("", link("/upload", "file", rq.who.upload.ID, "redact", "on"))
}

// namedUpload returns the upload that the request names, or nil.
func (rq *request) namedUpload() *upload {
	if u := rq.who.upload; u != nil && u.ID == rq.field("file") {
		return u
	}
	return nil
}

// readSheet imports a sheet as the request says or, without an editor, only works out what that would do. It reads
// a table and nothing else, since other formats can name files on this machine. It needs no lock.
func (rq *request) readSheet(u *upload, editor *curate.Editor) (columns []column, r *importer.Report, err error) {
	o := exchange.Options{Sheet: rq.typed("sheet"), Encoding: rq.typed("encoding")}
	o.Order = map[string]calendar.Order{"day": calendar.DayFirst, "month": calendar.MonthFirst}[rq.field("dates")]
	o.Decimal = map[string]byte{"point": '.', "comma": ','}[rq.field("decimal")]
	if kind := rq.field("origin.kind"); kind != "" {
		o.Set = append(o.Set, exchange.Assignment{Field: "origin.kind", Value: kind})
	}
	if rq.field("mine") != "" {
		o.Set = append(o.Set, exchange.Assignment{Field: "labelled_by", Value: rq.who.Name},
			exchange.Assignment{Field: "verified", Value: string(calendar.Today())})
	}
	src, err := exchange.NewSource(u.Name, bytes.NewReader(u.content), o)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	columns = columnsOf(src)
	for i := range columns {
		c := &columns[i]
		c.Chosen = rq.field("column-" + strconv.Itoa(i))
		if field := c.Chosen; columnUses().Has(field) {
			field += phrase.If(field == "meta", "."+c.Heading)
			src.Map = append(src.Map, exchange.Assignment{Field: field, Value: c.Heading})
		}
	}
	options := importer.Options{From: strings.TrimPrefix(src.Ext, "."), DryRun: editor == nil, Editor: editor}
	options.Drawer, options.Redact = set.Inbox, rq.field("redact") != ""
	if r, err = importer.Cases(rq.http.Context(), rq.set.Dir, []*exchange.Source{src}, options); err != nil {
		return columns, nil, err
	}
	for i := range columns {
		var uses []string
		for _, m := range r.Files[0].Mapping {
			if m.Column == columns[i].Heading {
				uses = append(uses, wordField(m.Field))
			}
		}
		columns[i].ReadAs = cmp.Or(strings.Join(uses, "; "), "Left out")
	}
	return columns, r, nil
}

// columnsOf returns none for a sheet that cannot be read, of which the import then says why.
func columnsOf(src *exchange.Source) (columns []column) {
	table, err := src.Table(plain.IsInput)
	if err != nil {
		return nil
	}
	var first sheet.Row
	_ = table.EachRow(func(row sheet.Row) error {
		first.Cells = slices.Clone(row.Cells)
		return io.EOF
	})
	for i, heading := range table.Columns {
		columns = append(columns, column{Heading: heading, Example: first.Cell(i)})
	}
	return columns
}

// showUpload takes the error of the step that has just failed, or nil.
func (rq *request) showUpload(err error) (http.Handler, error) {
	type preview struct {
		*set.Case
		Conditions []label.Condition
	}
	page := struct {
		Sheet     *upload
		Choices   url.Values
		Previewed string // the choices, as the form sends them back
		Uses      doc.Map[string]
		Columns   []column
		Report    *importer.Report
		Previews  []preview
		Skipped   []curate.Remark
		Pager     pager
		Problem   *message
	}{Sheet: rq.namedUpload(), Choices: sheetChoices(rq.http.Form), Uses: columnUses()}
	page.Previewed = page.Choices.Encode()
	if page.Sheet == nil && err == nil && rq.field("file") != "" {
		rq.who.notice.CompareAndSwap(nil, &notice{Text: "That sheet is no longer at hand. Upload it again."})
	} else if page.Sheet != nil {
		err = cmp.Or(err, rq.unlocked(func() (err error) {
			page.Columns, page.Report, err = rq.readSheet(page.Sheet, nil)
			return err
		}))
	}
	if r := page.Report; r != nil {
		const mostPreviewed = 3
		for _, added := range r.Cases[:min(len(r.Cases), mostPreviewed)] {
			page.Previews = append(page.Previews, preview{added.Preview, label.Conditions(&set.Header{}, added.Preview)})
		}
		page.Skipped, page.Pager = pageOf(rq, r.Skipped, casesOnPage)
	}
	if page.Problem = problemOf(err); page.Problem != nil && page.Sheet != nil && page.Problem.ForEngineer != "" {
		page.Problem.Text = strings.TrimSuffix(page.Problem.Text, cannotBeDone) + " Say below how the sheet is to be read."
	}
	return rq.showAfter(err, "upload", "Cases · Upload", page)
}

// importUpload imports only what the person has seen a preview of. After any other choice it shows a new one.
func (rq *request) importUpload() (http.Handler, error) {
	u, choices := rq.namedUpload(), sheetChoices(rq.http.PostForm).Encode()
	switch {
	case u == nil || rq.field("do") != "import":
		return rq.redirect("", "/upload?"+choices)
	case choices != rq.field("previewed"):
		const text = "Nothing is added yet, because you changed how the sheet is read. " +
			"Check this new preview, then press Add again."
		return rq.redirect(text, "/upload?"+choices)
	}
	var added *importer.Report
	undo, err := rq.change(func(e *curate.Editor) (err error) {
		_, added, err = rq.readSheet(u, e)
		return err
	})
	if err != nil {
		return rq.showUpload(err)
	}
	cases := phrase.Count(added.Imported, "case")
	d := decision{Words: "adding " + cases + " from " + u.Name, Address: "/upload?" + choices}
	// The sheet's rows may be dealt to a protected drawer, so only taking them back shows it again.
	rq.who.upload = nil
	if undo != nil {
		d.undo = func(rq *request) error {
			err := undo(rq)
			if err == nil {
				rq.who.upload = u
			}
			return err
		}
	}
	return rq.decided(d, notice{Text: "Added " + cases + " to the inbox."}, "/")
}
