package web

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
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

// fold leaves out what a search ignores: letter case, Unicode form and the kind of apostrophe.
func fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFC.String(text)), "’", "'")
}

func searchTextOf(c *set.Case) string {
	solution := doc.JSON(c.Solution).Text()
	fields := []string{c.ID, c.Input.Text(), string(c.State), c.Capability, c.Note, c.Origin.Ref, solution}
	parts := slices.Concat(fields, c.Tags, c.Turns)
	for _, message := range c.History {
		parts = append(parts, message.Content)
	}
	condition.Walk(func(m *condition.Condition) { parts = append(parts, m.Text, string(m.Value)) }, c.Must, c.Never)
	return fold(strings.Join(parts, "\n"))
}

// search returns the readable cases that hold every word of the query.
func (sn *snapshot) search(query string) (found []*set.Case) {
	words := strings.Fields(fold(query))
	if len(words) == 0 {
		return slices.Clone(sn.readable.Cases)
	}
	for i, c := range sn.readable.Cases {
		if i == len(sn.searchText) {
			sn.searchText = append(sn.searchText, searchTextOf(c))
		}
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(sn.searchText[i], word) }) {
			found = append(found, c)
		}
	}
	return found
}

func (rq *request) cases() (http.Handler, error) {
	page := struct {
		Query, Capability, Show string
		Capabilities            doc.Map[string]
		Filters                 []filter
		Cases                   []*set.Case
		Pager                   pager
	}{
		Query: rq.typed("q"), Capability: rq.field("capability"), Show: rq.field("show"),
		Capabilities: rq.capabilities(), Filters: filters(),
	}
	chosen := page.Filters[max(0, slices.IndexFunc(page.Filters, func(f filter) bool { return f.Name == page.Show }))]
	found := slices.DeleteFunc(rq.search(page.Query), func(c *set.Case) bool {
		return !chosen.keeps(c) || page.Capability != "" && c.Capability != page.Capability
	})
	page.Cases, page.Pager = pageOf(rq, found, casesOnPage)
	return rq.show("cases", "Cases", page)
}

func (rq *request) oneCase() (http.Handler, error) {
	const mostResults = 8
	c, _, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	page := struct {
		caseForm
		Family  []*set.Case
		Results []access.CaseResult
	}{caseForm: rq.caseFormOf(c, nil)}
	unrelated := func(other *set.Case) bool { return other == c || other.Family != c.Family }
	page.Family = slices.DeleteFunc(slices.Clone(rq.readable.Cases), unrelated)
	if access.ShowsResultsOf(c) {
		if err := rq.readRuns(); err != nil {
			page.Problem = errorText(err)
		} else {
			page.Results = access.LatestResults(c, rq.upkeep.Runs, mostResults)
		}
	}
	return rq.show("case", "Cases · "+c.ID, page)
}
