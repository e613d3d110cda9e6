package view

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

type testSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	testCounts
	Suites []testSuite `xml:"testsuite"`
}

type testCounts struct {
	Name     xmlText `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
}

type testSuite struct {
	testCounts
	Cases []testCase `xml:"testcase"`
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

// JUnit writes a report as test results. Only a report on dev has one for each case.
func JUnit(w io.Writer, rep *report.Report) error {
	all := testSuites{testCounts: testCounts{Name: "goldset"}}
	if rep.Set != nil {
		all.Name = xmlText(rep.Set.Name)
	}
	all.add(strings.ToLower(title(rep)), aggregateTests(rep))
	if rep.Gate == nil && rep.Protected == nil {
		cases := slices.SortedFunc(slices.Values(rep.Cases), func(a, b report.CaseResult) int { return cmp.Compare(a.Case, b.Case) })
		for _, group := range result.Group(cases, func(c report.CaseResult) []string { return []string{cmp.Or(c.Capability, "cases")} }) {
			tests := make([]testCase, len(group.Value))
			for i, c := range group.Value {
				tests[i] = caseTest(c)
			}
			all.add(group.Name, tests)
		}
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	}
	return err
}

func (all *testSuites) add(name string, tests []testCase) {
	suite := testSuite{testCounts{Name: xmlText(name)}, tests}
	for i, test := range tests {
		tests[i].Class = all.Name + "." + suite.Name
		suite.count(test)
		all.count(test)
	}
	all.Suites = append(all.Suites, suite)
}

func (c *testCounts) count(test testCase) {
	switch c.Tests++; {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}

func newTest(name string, verdict check.Verdict, message string, more ...string) testCase {
	test := testCase{Name: xmlText(name)}
	problem := &testProblem{xmlText(message), xmlText(strings.Join(more, "\n"))}
	switch verdict {
	case check.Pass:
		test.Out = xmlText(strings.Join(append([]string{message}, more...), "\n"))
	case check.Fail:
		test.Failure = problem
	case check.Error:
		test.Error = problem
	default:
		test.Skipped = problem
	}
	return test
}

func failsIf(failed bool) check.Verdict {
	if failed {
		return check.Fail
	}
	return check.Pass
}

func caseTest(c report.CaseResult) testCase {
	a := c.Candidate
	if a.Verdict == check.Pass {
		return testCase{Name: xmlText(c.Case)}
	}
	message := string(c.Standing) + " (" + trialWords(a.Trials) + ")"
	if len(a.Why) > 0 {
		message += ": " + a.Why[0]
	}
	if c.Status == set.Ambiguous && a.Verdict == check.Fail {
		a.Verdict, message = check.Skipped, "ambiguous, so it does not count; "+message
	}
	text := slices.Clone(a.Why)
	for _, part := range [][2]string{{"Input", c.Input}, {"Output", a.Output}, {"Tool calls", a.Calls}} {
		if part[1] != "" {
			text = append(text, "", part[0]+":", part[1])
		}
	}
	if !c.Quoted {
		text = append(text, "Its text is left out for want of room; `goldset show RUN ID` has it.")
	}
	return newTest(c.Case, a.Verdict, message, text...)
}

func aggregateTests(rep *report.Report) []testCase {
	m := rep.Main()
	if g := rep.Gate; g != nil {
		verdict := map[stats.Decision]check.Verdict{stats.Pass: check.Pass, stats.Fail: check.Fail, stats.Inconclusive: check.Error}[g.Decision]
		tests := []testCase{newTest("decision", verdict, rep.Sentence, append(details(rep), looksOf(rep))...)}
		if m != nil { // a test that fails must not contradict a gate that passes
			tests = append(tests, groupTests(m, g.Decision == stats.Fail)...)
		}
		return tests
	}
	name, verdict := "pass rate", failsIf(rep.Unmet != "")
	if m.Comparison != nil {
		name, verdict = "not worse", failsIf(m.Comparison.Verdict == stats.Worse)
	}
	if verdict == check.Pass && !scored(m) {
		verdict = check.Skipped
	}
	tests := []testCase{newTest(name, verdict, rep.Sentence, append(details(rep), notesOf(m)...)...), completeTest(m)}
	if t := m.Candidate.Totals; t != nil && len(sidesOf(m)) > 0 {
		tests = append(tests, newTest("no critical failure", failsIf(t.CriticalFailures > 0), phrase.Count(t.CriticalFailures, "critical failure")))
	}
	return append(tests, groupTests(m, true)...)
}

// scored reports whether a measurement has a rate or a verdict.
func scored(m *report.Measurement) bool {
	if c := m.Comparison; c != nil {
		return c.Figures == nil || c.Difference.N > 0
	}
	return m.Baseline == nil && m.Candidate.Totals != nil && m.Candidate.Headline.N > 0
}

func completeTest(m *report.Measurement) testCase {
	const name = "every trial has a verdict"
	if m.Candidate.Complete && (m.Baseline == nil || m.Baseline.Complete) {
		return testCase{Name: name}
	}
	sides := sidesOf(m)
	if len(sides) > 0 && !slices.ContainsFunc(sides, func(s side) bool { return s.Trials.Error > 0 }) {
		return newTest(name, check.Pending, sentenceOf(m))
	}
	return newTest(name, check.Error, sentenceOf(m))
}

func groupTests(m *report.Measurement, mayFail bool) (tests []testCase) {
	if f := figuresOf(m); f != nil {
		by, all := groupsOf(f)
		for _, g := range all {
			message := phrase.Verdict(g.Value.Verdict) + ": " + phrase.Difference(g.Value.Difference.Difference)
			tests = append(tests, newTest(string(by)+" "+g.Name, failsIf(mayFail && g.Value.Verdict == stats.Worse), message))
		}
	} else if sides := sidesOf(m); len(sides) == 1 {
		for _, rate := range sides[0].Capabilities {
			verdict := check.Pass
			if rate.Value.N == 0 {
				verdict = check.Skipped
			}
			tests = append(tests, newTest("capability "+rate.Name+" is measured", verdict, phrase.Rate(rate.Value)))
		}
	}
	return tests
}
