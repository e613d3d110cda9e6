package health

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/system"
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
		if !slices.Contains(scope.Drawers, c.Drawer) {
			return scope, fault.Refused("%s is in %s", id, c.Drawer).WithHint("add --drawer %s", c.Drawer)
		}
		wanted[id] = true
	}
	opened := access.PublicAnd(scope.Drawers...)
	for _, c := range s.Cases {
		switch {
		case !slices.Contains(scope.Drawers, c.Drawer), len(ids) > 0 && !wanted[c.ID], c.Status == set.Retired:
		case !opened.Shows(s, c):
			scope.withheld++
		case c.Input == "" || len(c.Must)+len(c.Never) == 0:
			scope.unfinished++
		default:
			scope.Cases = append(scope.Cases, c)
		}
	}
	if len(scope.Cases) == 0 {
		return scope, fault.Bad("there is no case to validate").
			WithHint("a case needs an input and a condition; `goldset list` shows what each lacks")
	}
	return scope, nil
}

// Validate tries right and wrong answers against each case, and adds what people
// found when they tried to solve it. Of a protected or locked case it gives the id and
// the place, and no text.
func (v *Validator) Validate(ctx context.Context, scope ValidityScope, attempts *label.Attempts) (Validity, error) {
	probed := make([]probedCase, len(scope.Cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if v.judge != nil {
		group.SetLimit(max(runtime.GOMAXPROCS(0), v.judge.Concurrency))
	}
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
		Cases: len(scope.Cases), Unfinished: scope.unfinished, Withheld: scope.withheld,
		TooStrict: []string{}, TooLax: []string{}, Unsolvable: []string{}, Unsolved: []string{}, Undecided: []string{},
		Errors: []string{}, Findings: []ValidityFinding{}, Sample: sampleOf(attempts, scope.Drawers),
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
	found := map[Invalidity]bool{}
	for _, f := range findings {
		found[f.Kind] = true
	}
	lists := map[Invalidity]*[]string{
		TooStrict: &r.TooStrict, TooLax: &r.TooLax, Unsolvable: &r.Unsolvable, Undecided: &r.Undecided, Unchecked: &r.Errors,
	}
	for kind := range found {
		*lists[kind] = append(*lists[kind], id)
	}
	if found[TooStrict] || found[TooLax] || found[Unsolvable] {
		r.Invalid++
	}
}

func sampleOf(attempts *label.Attempts, drawers []set.Drawer) *ValiditySample {
	draw, ok := attempts.LatestDraw(drawers)
	if !ok {
		return nil
	}
	remaining := []string{}
	for _, c := range attempts.Remaining(draw) {
		remaining = append(remaining, c.ID)
	}
	return &ValiditySample{draw.ID, draw.Seed, draw.Cases, remaining, attempts.InvalidShare(draw)}
}

// AttemptOutcome says what came of a person's attempt, from its grade and, where that is
// no pass, from whether the person holds a right answer to have been turned down.
func AttemptOutcome(grade check.Grade, conditionsAreWrong bool) label.AttemptOutcome {
	switch {
	case grade.Verdict != check.Pass && conditionsAreWrong:
		return label.AttemptRejected
	case grade.Verdict == check.Fail:
		return label.AttemptMistaken
	}
	return label.AttemptSolved
}

// ValidatorOptions are the settings of a Validator.
type ValidatorOptions struct {
	NoJudge bool         // leaves judged conditions undecided
	Warn    func(string) // may be nil
}

// Validator tries written answers against cases. It is safe for concurrent use.
type Validator struct{ grading }

// grading is a grader with its judge, for work outside a run.
type grading struct {
	set    *set.Set
	grader *check.Grader
	judge  *system.Instance // nil if there is none
	warn   func(string)
}

// openJudge starts the header's judge, if it may be sent the cases. It reports whether any of them is protected.
func (g *grading) openJudge(ctx context.Context, cases []*set.Case) (protected bool, err error) {
	header := &g.set.Header
	drawers := access.Covering(g.set, cases).ProtectedDrawers()
	for _, drawer := range drawers {
		if err := access.MaySend(header, drawer, header.Judge); err != nil {
			return false, err
		}
	}
	g.judge, err = system.Open(ctx, g.set, header.Judge, system.Options{Warn: g.warn})
	return len(drawers) > 0, err
}

// Close saves the judge's answers, and stops it.
func (g *grading) Close() {
	if g.grader != nil {
		if err := g.grader.Close(); err != nil {
			g.warn(err.Error())
		}
	}
	if g.judge != nil {
		g.judge.Close()
	}
}

// NewValidator returns a validator, which the caller closes. It opens the header's
// judge if the cases need it, or if none is given, as for cases still to be written.
func NewValidator(ctx context.Context, s *set.Set, cases []*set.Case, o ValidatorOptions) (*Validator, error) {
	v := &Validator{grading{set: s, warn: o.Warn}}
	if v.warn == nil {
		v.warn = func(string) {}
	}
	if !o.NoJudge && s.Header.Judge != "" && (len(cases) == 0 || check.CountJudged(s, cases) > 0) {
		if _, err := v.openJudge(ctx, cases); err != nil {
			return nil, err
		}
		if v.judge.Spec.Type == set.Replay {
			v.warn("the judge " + s.Header.Judge + " replays recorded verdicts, so it cannot judge new answers")
			v.judge.Close()
			v.judge = nil
		}
	}
	// A faulty condition in the inbox is a finding about that case, and stops nothing.
	dealt := slices.DeleteFunc(slices.Clone(cases), func(c *set.Case) bool { return c.Drawer == set.Inbox })
	var err error
	if v.grader, err = check.New(s, dealt, check.Options{Judge: v.judge}); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// TryAnswer grades a person's answer against a case that need not be saved. The answer is their words or a whole
// reply. The judge, which may cost money and time, is asked only if withJudge is set.
func TryAnswer(ctx context.Context, s *set.Set, c *set.Case, answer set.Answer, withJudge bool) (check.Grade, error) {
	v, err := NewValidator(ctx, s, nil, ValidatorOptions{NoJudge: !withJudge || check.CountJudged(s, []*set.Case{c}) == 0})
	if err != nil {
		return check.Grade{}, err
	}
	defer v.Close()
	if words := doc.JSON(answer); words.Kind() == doc.Text {
		return v.TryWords(ctx, c, words.Text())
	}
	if err := v.mayTry(c); err != nil {
		return check.Grade{}, err
	}
	return v.grader.GradeAnswer(ctx, c, answer)
}

// TryWords grades what a person typed, which leaves out the conditions on tool calls, context
// and state. A condition that cannot be checked as written is an error.
func (v *Validator) TryWords(ctx context.Context, c *set.Case, words string) (check.Grade, error) {
	if err := v.mayTry(c); err != nil {
		return check.Grade{}, err
	}
	return v.grader.GradeWords(ctx, c, words)
}

func (v *Validator) mayTry(c *set.Case) error {
	if errs := check.LintConditions(&v.set.Header, c.Must, c.Never); len(errs) > 0 {
		return fault.Bad("%w", errors.Join(errs...))
	}
	if v.judge == nil || check.CountJudged(v.set, []*set.Case{c}) == 0 {
		return nil
	}
	return access.MaySend(&v.set.Header, v.set.GoverningDrawer(c), v.set.Header.Judge)
}
