package page

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/screen"
)

type testSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	testCounts
	Suites []*testSuite `xml:"testsuite"`
}

type testCounts struct {
	Name     xmlText `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
}

type testSuite struct {
	testCounts
	Skipped int        `xml:"skipped,attr"` // junit-10.xsd does not allow it on testsuites
	Cases   []testCase `xml:"testcase"`
	Out     xmlText    `xml:"system-out,omitempty"`
}

type testCase struct {
	Class   xmlText      `xml:"classname,attr"`
	Name    xmlText      `xml:"name,attr"`
	Failure *testProblem `xml:"failure"`
	Error   *testProblem `xml:"error"`
	Skipped *testProblem `xml:"skipped"`
	Out     xmlText      `xml:"system-out,omitempty"`
}

type testProblem struct {
	Message xmlText `xml:"message,attr"`
	Text    xmlText `xml:",chardata"`
}

// xmlText is written with its control characters spelt out. XML forbids most of
// them, and the encoder replaces what else it forbids.
type xmlText string

func (t xmlText) MarshalText() ([]byte, error) { return []byte(screen.Clean(string(t))), nil }

// WriteJUnit writes the page's tests. Its blocks are the output of the first suite.
func (p *Page) WriteJUnit(w io.Writer) error {
	all := testSuites{testCounts: testCounts{Name: "goldset"}}
	if name := p.title().Set; name != "" {
		all.Name = xmlText(name)
	}
	own := &testSuite{testCounts: testCounts{Name: xmlText(strings.ToLower(p.title().Kind))}, Out: p.plainText()}
	all.Suites = []*testSuite{own}
	named := map[string]*testSuite{"": own}
	for _, test := range p.allTests() {
		suite := named[test.Suite]
		if suite == nil {
			suite = &testSuite{testCounts: testCounts{Name: xmlText(test.Suite)}}
			named[test.Suite] = suite
			all.Suites = append(all.Suites, suite)
		}
		c := test.element(all.Name + "." + suite.Name)
		suite.Cases = append(suite.Cases, c)
		suite.count(c)
		all.count(c)
		if c.Skipped != nil {
			suite.Skipped++
		}
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	}
	return err
}

func (p *Page) allTests() (tests []Test) {
	for _, some := range p.tests {
		tests = append(tests, some()...)
	}
	for _, b := range p.blocks {
		if g, ok := b.(*Group); ok && g.in(JUnit) {
			tests = append(tests, g.allTests()...)
		}
	}
	return tests
}

// plainText renders a page, which may be nil, as for a terminal but with quotes as they are.
func (p *Page) plainText() xmlText {
	if p == nil {
		return ""
	}
	var text strings.Builder
	quote := func(quoted string) { text.WriteString(quoted + "\n") }
	w := &terminal{out: screen.New(&text), format: JUnit, most: mostRows, quote: quote}
	w.page(p)
	return xmlText(strings.TrimSuffix(text.String(), "\n"))
}

func (t Test) element(class xmlText) testCase {
	c := testCase{Class: class, Name: xmlText(t.Name)}
	problem := &testProblem{xmlText(t.Message), t.Details.plainText()}
	switch t.Verdict {
	case check.Pass:
		c.Out = xmlText(strings.TrimSuffix(t.Message+"\n"+string(problem.Text), "\n"))
	case check.Fail:
		c.Failure = problem
	case check.Error:
		c.Error = problem
	default:
		c.Skipped = problem
	}
	return c
}

func (counts *testCounts) count(c testCase) {
	counts.Tests++
	switch {
	case c.Failure != nil:
		counts.Failures++
	case c.Error != nil:
		counts.Errors++
	}
}
