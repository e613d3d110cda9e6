package web

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

const casesOnPage = 50

// filter is a way to narrow the list of cases.
type filter struct {
	Name, Words string
	keeps       func(*set.Case) bool
}

func filters() []filter {
	return []filter{
		{"", "All cases", func(*set.Case) bool { return true }},
		{"used", "In use", (*set.Case).Runnable},
		{"inbox", "Not yet in use", func(c *set.Case) bool { return !c.Runnable() && c.Status != set.Retired }},
		{"critical", "Critical", func(c *set.Case) bool { return c.Critical }},
		{"ambiguous", "Ambiguous", func(c *set.Case) bool { return c.Status == set.Ambiguous }},
		{"retired", "Retired", func(c *set.Case) bool { return c.Status == set.Retired }},
	}
}

func fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFC.String(text)), "’", "'")
}

func searchText(c *set.Case) string {
	parts := slices.Concat([]string{c.ID, c.Input.Text(), string(c.State), c.Capability, c.Note, c.Origin.Ref, doc.JSON(c.Solution).Text()}, c.Tags, c.Turns)
	for _, message := range c.History {
		parts = append(parts, message.Content)
	}
	set.Walk(func(condition *set.Condition) { parts = append(parts, condition.Text, string(condition.Value)) }, c.Must, c.Never)
	return fold(strings.Join(parts, "\n"))
}

// matching returns the shown cases that hold every word of the query.
func (d *desk) matching(query string) (found []*set.Case) {
	words := strings.Fields(fold(query))
	if len(words) == 0 {
		return slices.Clone(d.shown)
	}
	for _, c := range d.shown[len(d.search):] {
		d.search = append(d.search, searchText(c))
	}
	for i, text := range d.search {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, d.shown[i])
		}
	}
	return found
}

func (v *visit) cases() (http.Handler, error) {
	page := struct {
		Query, Capability, Show string
		Capabilities            doc.Map[string]
		Filters                 []filter
		Cases                   []*set.Case
		Pager                   pager
	}{Query: v.typed("q"), Capability: v.field("capability"), Show: v.field("show"), Capabilities: v.capabilities(), Filters: filters()}
	chosen := page.Filters[max(0, slices.IndexFunc(page.Filters, func(f filter) bool { return f.Name == page.Show }))]
	found := slices.DeleteFunc(v.matching(page.Query), func(c *set.Case) bool {
		return !chosen.keeps(c) || page.Capability != "" && c.Capability != page.Capability
	})
	page.Cases, page.Pager = pageOf(v, found, casesOnPage)
	return v.show("cases", "Cases", page)
}

// outing is how a case fared in a run.
type outing struct {
	Run    *result.Run
	Trials result.Trials
}

func (v *visit) oneCase() (http.Handler, error) {
	c, _, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	page := struct {
		subject
		Family  []*set.Case
		Outings []outing
	}{subject: v.subjectOf(c, nil)}
	page.Family = slices.DeleteFunc(slices.Clone(v.shown), func(other *set.Case) bool { return other == c || other.Family != c.Family })
	if c.Drawer == set.Dev {
		page.Outings, err = v.outingsOf(c)
		page.Problem = problemOf(err)
	}
	return v.show("case", "Cases · "+c.ID, page)
}

func (v *visit) outingsOf(c *set.Case) (outings []outing, err error) {
	const most = 8
	runs, err := v.readRuns()
	for _, r := range slices.Backward(runs) {
		i := slices.IndexFunc(r.Rows, func(row result.Row) bool { return row.ID == c.ID })
		if i < 0 || access.MayList(r) != nil {
			continue
		}
		if outings = append(outings, outing{r, r.Rows[i].Trials}); len(outings) == most {
			break
		}
	}
	return outings, err
}
