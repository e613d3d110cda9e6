package health

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Invalidity is a way in which a case measures the wrong thing, or may.
type Invalidity string

// The kinds of invalidity.
const (
	TooStrict  Invalidity = "too_strict" // a right answer fails
	TooLax     Invalidity = "too_lax"    // a wrong answer passes
	Unsolvable Invalidity = "unsolvable" // a person says that the system is not given enough
	Undecided  Invalidity = "undecided"  // an answer's verdict rests on a judged condition, and there is no judge
	Unchecked  Invalidity = "error"      // the judge, a checker or a condition gave no usable answer
)

// ValidityFinding is one answer that a case grades wrongly, or could not grade.
type ValidityFinding struct {
	Kind    Invalidity `json:"kind"`
	Case    string     `json:"case"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	Answer  string     `json:"answer"` // solution, empty, echo, refusal, wrong or attempt
	Message string     `json:"message"`
}

// Validity says which cases measure the wrong thing. The lists hold ids.
type Validity struct {
	Cases      int               `json:"cases"`
	Invalid    int               `json:"invalid"`
	TooStrict  []string          `json:"too_strict"`
	TooLax     []string          `json:"too_lax"`
	Unsolvable []string          `json:"unsolvable"`
	Unsolved   []string          `json:"unsolved"` // no solution, and nobody has solved it
	Undecided  []string          `json:"undecided"`
	Errors     []string          `json:"errors"`
	Unfinished int               `json:"unfinished"` // left out for want of an input or a condition
	Withheld   int               `json:"withheld"`   // left out of the inbox: encrypted, or variations of protected cases
	Findings   []ValidityFinding `json:"findings"`
	JudgeCalls int               `json:"judge_calls"`
	Sample     *ValiditySample   `json:"sample"` // the latest draw from these drawers, if there is one
}

// ValiditySample is how far people have come with a draw, and what it shows.
type ValiditySample struct {
	Draw      string     `json:"draw"`
	Seed      int64      `json:"seed"`
	Cases     []string   `json:"cases"`
	Remaining []string   `json:"remaining"`
	Invalid   stats.Rate `json:"invalid"`
}

// ValidityScope is the cases to validate.
type ValidityScope struct {
	Drawers              []set.Drawer
	Cases                []*set.Case
	unfinished, withheld int
}

// ScopeOfValidity selects the cases of some drawers (dev and the inbox if none is
// named), or those of them with the given ids, and decrypts them. The caller logs an
// access to each protected drawer in the ledger.
func ScopeOfValidity(s *set.Set, drawers []set.Drawer, ids []string) (ValidityScope, error) {
	scope := ValidityScope{Drawers: slices.Compact(slices.Sorted(slices.Values(drawers)))}
	if err := s.Decrypt(drawers...); err != nil {
		return scope, err
	}
	if len(drawers) == 0 {
		scope.Drawers = []set.Drawer{set.Dev, set.Inbox}
		_ = s.Decrypt(set.Inbox) // without the key, its cases are counted as left out
	}
	wanted := map[string]bool{}
	for _, id := range ids {
		c, err := s.Lookup(id)
		if err != nil {
			return scope, err
		}
		if wanted[id] = true; !slices.Contains(scope.Drawers, c.Drawer) {
			return scope, fault.Refused("%s is in %s", id, c.Drawer).WithHint("add --drawer %s", c.Drawer)
		}
	}
	for _, c := range s.Cases {
		switch {
		case !slices.Contains(scope.Drawers, c.Drawer), len(ids) > 0 && !wanted[c.ID], c.Status == set.Retired:
		case c.Encrypted(), !slices.Contains(scope.Drawers, s.Home(c)):
			scope.withheld++
		case c.Input == "" || len(c.Must)+len(c.Never) == 0:
			scope.unfinished++
		default:
			scope.Cases = append(scope.Cases, c)
		}
	}
	if len(scope.Cases) == 0 {
		return scope, fault.Bad("there is no case to validate").WithHint("a case needs an input and a condition; `goldset list` shows what each lacks")
	}
	return scope, nil
}

// Validate tries right and wrong answers against each case, and adds what people
// found when they tried to solve it. Of a protected or locked case it gives the id and
// the place, and no text.
func (v *Validator) Validate(ctx context.Context, scope ValidityScope, attempts *label.Attempts) (Validity, error) {
	probed := make([]probedCase, len(scope.Cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.GOMAXPROCS(0), v.concurrency()))
	for i, c := range scope.Cases {
		group.Go(func() (err error) {
			probed[i], err = v.probe(ctx, c)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Validity{}, err
	}
	report := Validity{
		Cases: len(scope.Cases), Unfinished: scope.unfinished, Withheld: scope.withheld, Sample: sampleOf(attempts, scope.Drawers),
		TooStrict: []string{}, TooLax: []string{}, Unsolvable: []string{}, Unsolved: []string{}, Undecided: []string{}, Errors: []string{},
		Findings: []ValidityFinding{},
	}
	current := attempts.Current()
	for i, c := range scope.Cases {
		attempt := current[c.ID]
		report.JudgeCalls += probed[i].judgeCalls
		report.add(c.ID, append(probed[i].findings, v.attemptFindings(c, attempt)...))
		if c.Solution == "" && c.VariantOf == "" && attempt.Outcome != label.AttemptSolved {
			report.Unsolved = append(report.Unsolved, c.ID)
		}
	}
	return report, nil
}

func (r *Validity) add(id string, findings []ValidityFinding) {
	r.Findings = append(r.Findings, findings...)
	note := func(list *[]string, kind Invalidity) bool {
		found := slices.ContainsFunc(findings, func(f ValidityFinding) bool { return f.Kind == kind })
		if found {
			*list = append(*list, id)
		}
		return found
	}
	strict, lax, unsolvable := note(&r.TooStrict, TooStrict), note(&r.TooLax, TooLax), note(&r.Unsolvable, Unsolvable)
	if strict || lax || unsolvable {
		r.Invalid++
	}
	note(&r.Undecided, Undecided)
	note(&r.Errors, Unchecked)
}

func sampleOf(attempts *label.Attempts, drawers []set.Drawer) *ValiditySample {
	draw, ok := attempts.LatestDraw(drawers)
	if !ok {
		return nil
	}
	sample := &ValiditySample{Draw: draw.ID, Seed: draw.Seed, Cases: draw.Cases, Remaining: []string{}, Invalid: attempts.InvalidShare(draw)}
	for _, c := range attempts.Remaining(draw) {
		sample.Remaining = append(sample.Remaining, c.ID)
	}
	return sample
}

// AttemptOutcome words a person's attempt from its grade and, where that is no pass,
// from whether the person holds a right answer to have been turned down.
func AttemptOutcome(grade check.Grade, conditionsAreWrong bool) label.AttemptOutcome {
	switch {
	case grade.Verdict != check.Pass && conditionsAreWrong:
		return label.AttemptRejected
	case grade.Verdict == check.Fail:
		return label.AttemptMistaken
	}
	return label.AttemptSolved
}
