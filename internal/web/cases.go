package web

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

const casesOnPage = 50

// filter is a way to narrow the list of cases.
type filter struct {
	Name, Words string
	keeps       func(*set.Case) bool
}

// concernsToMend maps a filter's name to its concern, for the filters whose rows link to the editor.
var concernsToMend = map[string]health.Concern{
	"no-origin": health.NoOrigin, "no-author": health.NoAuthor, "flawed": health.OtherConcern,
}

func (rq *request) filters() []filter {
	concerned := func(concern health.Concern) func(*set.Case) bool {
		raises := func(a health.Advice) bool { return a.Concern == concern }
		return func(c *set.Case) bool { return slices.ContainsFunc(rq.advice()[c.ID], raises) }
	}
	doubted := rq.waiting().doubted
	return []filter{
		{"", "All cases", func(*set.Case) bool { return true }},
		{"used", "In use", (*set.Case).Runnable},
		{"inbox", "Not yet in use", func(c *set.Case) bool { return !c.Runnable() && c.Status != set.Retired }},
		{"critical", "Critical", func(c *set.Case) bool { return c.Critical }},
		{"smoke", "Smoke cases", func(c *set.Case) bool { return c.Status == set.Smoke }},
		{"ambiguous", "Ambiguous", func(c *set.Case) bool { return c.Status == set.Ambiguous }},
		{"retired", "Retired", func(c *set.Case) bool { return c.Status == set.Retired }},
		{"unverified", "Not checked of late", awaitsVerifying},
		{"unsolvable", "Found unsolvable or too strict", func(c *set.Case) bool { return doubted[c.ID] != nil }},
		{"no-origin", "With no origin", concerned(health.NoOrigin)},
		{"no-author", "With no author", concerned(health.NoAuthor)},
		{"benchmark", "From a benchmark", func(c *set.Case) bool { return c.Origin.Kind == set.Benchmark && c.InHeadline() }},
		{"flawed", "With a flaw", concerned(health.OtherConcern)},
	}
}

// filterNamed returns the first filter if none has that name.
func (rq *request) filterNamed(name string) filter {
	all := rq.filters()
	return all[max(0, slices.IndexFunc(all, func(f filter) bool { return f.Name == name }))]
}

// where returns the readable cases that are wanted.
func (sn *snapshot) where(wanted func(*set.Case) bool) []*set.Case {
	return lists.Keep(sn.readable.Cases, wanted)
}

// fold leaves out what a search ignores: letter case, accents, Unicode form and quotation marks.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		accent := r >= '\u0300' && r <= '\u036f' // the marks of other scripts tell words apart
		if accent || r == '"' || r == '\'' || r > unicode.MaxASCII && unicode.Is(unicode.Quotation_Mark, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// query is the words of a search, all of which a text must hold.
type query []string

func queryOf(typed string) query { return strings.Fields(fold(typed)) }

func (q query) finds(folded string) bool {
	return !slices.ContainsFunc(q, func(word string) bool { return !strings.Contains(folded, word) })
}

func searchTextOf(c *set.Case) string {
	solution := doc.JSON(c.Solution).Text()
	fields := []string{c.ID, c.Input.Text(), string(c.State), c.Capability, c.Note, c.Origin.Ref, solution}
	parts := slices.Concat(fields, c.Tags, c.Turns)
	if c.User != nil {
		parts = append(parts, c.User.Goal, c.User.Knows.Text(), c.User.Manner)
	}
	for _, message := range c.History {
		parts = append(parts, message.Content)
	}
	condition.Walk(func(m *condition.Condition) { parts = append(parts, m.Text, string(m.Value)) }, c.Must, c.Never)
	return fold(strings.Join(parts, "\n"))
}

func (rq *request) cases() (http.Handler, error) {
	page := struct {
		Query, Capability, Show string
		Capabilities            doc.Map[string]
		Filters                 []filter
		Cases                   []*set.Case
		Pager                   pager
		Links                   []pageLink
		Back                    string // for a list of cases to mend, which lead to the editor and back here
	}{
		Query: rq.typed("q"), Capability: rq.field("capability"), Show: rq.field("show"),
		Capabilities: curate.Capabilities(rq.set), Filters: rq.filters(), Links: rq.linksToAddCases(),
	}
	if concernsToMend[page.Show] != "" {
		page.Back = rq.here("page", "")
	}
	chosen, words := rq.filterNamed(page.Show), queryOf(page.Query)
	found := rq.where(func(c *set.Case) bool {
		return chosen.keeps(c) && (page.Capability == "" || c.Capability == page.Capability) &&
			(len(words) == 0 || words.finds(rq.searchText()[c.ID]))
	})
	page.Cases, page.Pager = pageOf(rq, found, casesOnPage)
	return rq.show("cases", "Cases", page)
}

func (rq *request) oneCase(c *set.Case) (http.Handler, error) {
	page := struct {
		caseForm
		Family   []*set.Case
		Advice   []health.Advice
		Attempt  *label.Attempt // the attempt to solve the case that found it invalid, or nil
		Example  bool
		Results  []access.CaseResult
		Earlier  bool // there are more results than these
		Withheld *withheld
	}{caseForm: rq.caseFormOf(c, nil), Advice: rq.advice()[c.ID], Attempt: rq.waiting().doubted[c.ID]}
	page.Example = curate.IsExample(c)
	page.Family = rq.where(func(other *set.Case) bool { return other != c && other.Family == c.Family })
	if !access.ShowsResultsOf(c) {
		return rq.show("case", "Cases · "+c.ID, page)
	}
	if err := rq.unlocked(rq.readRuns); err != nil {
		page.Problem = problemOf(err)
	} else if page.Withheld = rq.withhold(c.ID, rq.upkeep.Runs...); page.Withheld == nil {
		const mostResults = 8
		page.Results = access.LatestResults(c, rq.upkeep.Runs, len(rq.upkeep.Runs))
		if page.Earlier = len(page.Results) > mostResults && rq.field("all") == ""; page.Earlier {
			page.Results = page.Results[:mostResults]
		}
		for _, r := range page.Results {
			rq.who.SeeVerdicts(c.ID, r.Trials)
		}
	}
	return rq.show("case", "Cases · "+c.ID, page)
}
