package cli

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

const validityIDsShown = 5

func viewValidity(p *screen.Printer, r health.Validity, all bool) {
	switch open := len(r.Undecided) + len(r.Errors); {
	case r.Invalid > 0:
		p.Styled(screen.Bad, "Invalid: %s of %s.", phrase.Int(r.Invalid), phrase.Count(r.Cases, "case"))
	case open > 0 || len(r.Unsolved) > 0:
		p.Styled(screen.Strong, "Nothing invalid found in %s, but not everything could be tried.", phrase.Count(r.Cases, "case"))
	default:
		p.Styled(screen.Good, "Nothing invalid found in %s.", phrase.Count(r.Cases, "case"))
	}
	for _, section := range []struct {
		kind       health.Invalidity
		title, fix string
	}{
		{health.TooStrict, "Too strict", "loosen the condition, or correct the solution"},
		{health.TooLax, "Too lax", "add a must that only a right answer meets"},
		{health.Unsolvable, "Unsolvable", "give the system what is missing, or retire the case"},
		{health.Unchecked, "Not checked", "mend the cause, and validate again"},
	} {
		findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f health.ValidityFinding) bool { return f.Kind != section.kind })
		if len(findings) > 0 {
			p.Blank()
			p.Styled(screen.Strong, "%s (%s):", section.title, section.fix)
			viewValidityFindings(p, findings, all)
		}
	}
	viewValidityGaps(p, r)
	viewValiditySample(p, r.Sample)
}

// viewValidityFindings prints one line for each case.
func viewValidityFindings(p *screen.Printer, findings []health.ValidityFinding, all bool) {
	const mostShown = 20
	cases := 0
	for len(findings) > 0 {
		first := findings[0]
		var messages []string
		for ; len(findings) > 0 && findings[0].Case == first.Case; findings = findings[1:] {
			messages = append(messages, findings[0].Message)
		}
		if first.Kind == health.Unchecked {
			messages = messages[:1] // the others have the same cause
		}
		if cases++; all || cases <= mostShown {
			p.Line("  %s:%d: %s: %s", first.File, first.Line, first.Case, strings.Join(messages, "; "))
		}
	}
	if !all && cases > mostShown {
		p.Styled(screen.Faint, "  and %s more (--all prints them)", phrase.Int(cases-mostShown))
	}
}

func viewValidityGaps(p *screen.Printer, r health.Validity) {
	if len(r.Undecided)+len(r.Unsolved)+r.Unfinished+r.Withheld+r.JudgeCalls > 0 {
		p.Blank()
	}
	if len(r.Undecided) > 0 {
		p.Styled(screen.Caution, "Undecided for want of a judge, so possibly too strict or too lax: %s (%s).",
			phrase.Count(len(r.Undecided), "case"), phrase.List(r.Undecided, validityIDsShown))
	}
	if len(r.Unsolved) > 0 {
		p.Styled(screen.Caution, "Without a solution, so not known to be passable: %s (%s).",
			phrase.Count(len(r.Unsolved), "case"), phrase.List(r.Unsolved, validityIDsShown))
	}
	if r.Unfinished > 0 {
		p.Line("Left out for want of an input or a condition: %s.", phrase.Count(r.Unfinished, "case"))
	}
	if r.Withheld > 0 {
		p.Line("Left out of the inbox, being encrypted or variations of protected cases: %s.", phrase.Count(r.Withheld, "case"))
	}
	if r.JudgeCalls > 0 {
		p.Styled(screen.Faint, "This took %s to the judge.", phrase.Count(r.JudgeCalls, "call"))
	}
}

func viewValiditySample(p *screen.Printer, sample *health.ValiditySample) {
	if sample == nil {
		return
	}
	p.Blank()
	p.Styled(screen.Strong, "People have tried %s of %s drawn with seed %d.", phrase.Int(sample.Invalid.N), phrase.Count(len(sample.Cases), "case"), sample.Seed)
	if sample.Invalid.N > 0 {
		p.Line("Share of cases that are unsolvable or turn down a right answer: %s.", phrase.Rate(sample.Invalid))
	}
	if sample.Invalid.N > 0 && sample.Invalid.N < len(sample.Cases) {
		p.Styled(screen.Caution, "That is too low if the cases not tried are the hard ones.")
	}
	if len(sample.Remaining) > 0 {
		p.Line("Still to solve: %s.", phrase.List(sample.Remaining, 2*validityIDsShown))
		p.Line("Solve them in `goldset serve`, or with `goldset validate --sample %d` in a terminal.", len(sample.Cases))
	}
}
