package health

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// ValidateOptions say which cases to validate, and how.
type ValidateOptions struct {
	Drawers []set.Drawer // dev and the inbox if empty
	NoJudge bool         // leaves judged conditions undecided
	Sample  int          // how many cases to draw for a person to solve
	Seed    int64        // of that draw; 0 goes on with an unfinished draw, or else takes the next seed
	Solver  Solver       // nil leaves the drawn cases for later
	Warn    func(string)
}

// validation is one call of Validate.
type validation struct {
	*grading
	ValidateOptions
	cases    []*set.Case
	attempts *label.Attempts
	report   Validity
}

// Solver is a person who tries drawn cases. Its methods return io.EOF when they have had enough.
type Solver interface {
	// Solve returns an attempt with an answer, or one that finds the case unsolvable, or an empty one to skip it.
	Solve(c *set.Case, number, of int) (label.Attempt, error)
	// Review shows how an answer fared, and asks whether the conditions turned down a right one.
	Review(grade check.Grade) (turnedDown bool, err error)
}

// Validate finds the invalid cases of some drawers, or among those with the given ids. Of a protected or
// locked case it gives the id and the place, and no text. The ledger records each protected drawer that it opens.
func Validate(ctx context.Context, s *set.Set, ids []string, o ValidateOptions) (_ Validity, err error) {
	if o.Sample > 0 && len(ids) > 0 {
		return Validity{}, fault.Bad("--sample draws from whole drawers, so it takes no ids")
	}
	v := &validation{ValidateOptions: o, report: Validity{
		TooStrict: []string{}, TooLax: []string{}, Unsolvable: []string{}, Unsolved: []string{}, Undecided: []string{},
		Errors: []string{}, Findings: []ValidityFinding{},
	}}
	if err := v.selectCases(s, ids); err != nil {
		return Validity{}, err
	}
	if v.attempts, err = label.ReadAttempts(s); err != nil {
		return Validity{}, err
	}
	if v.grading, err = openGrading(ctx, s, v.cases, !o.NoJudge && check.CountJudged(s, v.cases) > 0, o.Warn); err != nil {
		return Validity{}, err
	}
	defer v.Close()
	warnings, err := access.PublicAnd(v.Drawers...).Record(ctx, s, "validate")
	for _, warning := range warnings {
		o.Warn(warning)
	}
	if err == nil && o.Sample > 0 {
		err = v.solveSample(ctx)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Validity{}, err
	}
	if err := v.probeAll(ctx); err != nil {
		return Validity{}, err
	}
	return v.report, nil
}

// solveSample stores each attempt as it is made, so that stopping loses nothing.
func (v *validation) solveSample(ctx context.Context) error {
	draw, err := v.attempts.DrawCases(v.set.User(), v.Drawers, v.cases, v.Sample, v.Seed)
	if err != nil || v.Solver == nil {
		return err
	}
	cases := v.attempts.Remaining(draw)
	for i, c := range cases {
		attempt, err := v.Solver.Solve(c, i+1, len(cases))
		if err == nil && attempt.Answer != "" {
			attempt.Outcome, err = v.review(ctx, c, attempt.Answer)
		}
		if err == nil && attempt.Outcome != "" {
			attempt.Draw = draw.ID
			attempt.Who = v.set.User()
			err = v.attempts.Record(c, attempt)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *validation) review(ctx context.Context, c *set.Case, answer string) (label.AttemptOutcome, error) {
	grade, err := v.try(ctx, c, textAnswer(answer))
	if err != nil {
		return "", err
	}
	turnedDown, err := v.Solver.Review(grade)
	return AttemptOutcome(grade, turnedDown), err
}

// Invalidity is a way in which a case measures the wrong thing, or may.
type Invalidity string

// The kinds of invalidity.
const (
	TooStrict  Invalidity = "too_strict" // a right answer fails
	TooLax     Invalidity = "too_lax"    // a wrong answer passes
	Unsolvable Invalidity = "unsolvable" // a person says that the system is not given enough
	Undecided  Invalidity = "undecided"  // an answer's verdict rests on a judged condition, and there is no judge
	FaultyUser Invalidity = "user"       // the simulated user went wrong in a stored conversation
	Unchecked  Invalidity = "error"      // the judge, a checker or a condition gave no usable answer
)

// ValidityFinding is one answer that a case grades wrongly, or could not grade.
type ValidityFinding struct {
	Kind    Invalidity `json:"kind"`
	Case    string     `json:"case"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	Answer  string     `json:"answer"` // solution, empty, echo, refusal, wrong or attempt; or the user's fault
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

	Conversations int      `json:"conversations,omitzero"` // with the simulated user, that were read
	FaultyUser    []string `json:"faulty_user,omitempty"`
	Unheard       []string `json:"unheard,omitempty"` // they have a user, and no conversation with today's simulator
}

// ValiditySample is how far people have come with a draw, and what it shows.
type ValiditySample struct {
	Draw      string     `json:"draw"`
	Seed      int64      `json:"seed"`
	Cases     []string   `json:"cases"`
	Remaining []string   `json:"remaining"`
	Invalid   stats.Rate `json:"invalid"`
}

// selectCases decrypts the drawers, and takes their cases, or those of them with the given ids.
func (v *validation) selectCases(s *set.Set, ids []string) error {
	if err := s.Decrypt(v.Drawers...); err != nil {
		return err
	}
	v.Drawers = slices.Compact(slices.Sorted(slices.Values(v.Drawers)))
	if len(v.Drawers) == 0 {
		v.Drawers = []set.Drawer{set.Dev, set.Inbox}
		_ = s.Decrypt(set.Inbox) // without the key, its cases are counted as left out
	}
	wanted := map[string]bool{}
	for _, id := range ids {
		c, err := s.Lookup(id)
		if err != nil {
			return err
		}
		if !slices.Contains(v.Drawers, c.Drawer) {
			return fault.Refused("%s is in %s", id, c.Drawer).WithHint("add --drawer %s", c.Drawer)
		}
		wanted[id] = true
	}
	scope := access.PublicAnd(v.Drawers...)
	for _, c := range s.Cases {
		switch {
		case !slices.Contains(v.Drawers, c.Drawer), len(ids) > 0 && !wanted[c.ID], c.Status == set.Retired:
		case !scope.Shows(s, c):
			v.report.Withheld++
		case c.Input == "" || len(c.Must)+len(c.Never) == 0:
			v.report.Unfinished++
		default:
			v.cases = append(v.cases, c)
		}
	}
	if len(v.cases) == 0 {
		return fault.Bad("there is no case to validate").
			WithHint("a case needs an input and a condition; `goldset list` shows what each lacks")
	}
	return nil
}

// probeAll tries right and wrong answers against each case, and adds what people found when they tried to solve it.
func (v *validation) probeAll(ctx context.Context) error {
	ofUsers, err := v.userFindings(ctx)
	if err != nil {
		return err
	}
	probed := make([]probedCase, len(v.cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if v.judge != nil {
		group.SetLimit(max(runtime.GOMAXPROCS(0), v.judge.Concurrency))
	}
	for i, c := range v.cases {
		group.Go(func() (err error) {
			probed[i], err = v.probe(ctx, c)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	report := &v.report
	report.Cases = len(v.cases)
	report.Sample = sampleOf(v.attempts, v.Drawers)
	current := v.attempts.Current()
	for i, c := range v.cases {
		attempt := current[c.ID]
		report.JudgeCalls += probed[i].judgeCalls
		report.add(c.ID, slices.Concat(probed[i].findings, v.attemptFindings(c, attempt), ofUsers[c.ID]))
		if c.Solution == "" && c.VariantOf == "" && attempt.Outcome != label.AttemptSolved {
			report.Unsolved = append(report.Unsolved, c.ID)
		}
	}
	return nil
}

func (r *Validity) add(id string, findings []ValidityFinding) {
	r.Findings = append(r.Findings, findings...)
	found := map[Invalidity]bool{}
	for _, f := range findings {
		found[f.Kind] = true
	}
	lists := map[Invalidity]*[]string{
		TooStrict: &r.TooStrict, TooLax: &r.TooLax, Unsolvable: &r.Unsolvable, Undecided: &r.Undecided, Unchecked: &r.Errors,
		FaultyUser: &r.FaultyUser,
	}
	for kind := range found {
		*lists[kind] = append(*lists[kind], id)
	}
	if found[TooStrict] || found[TooLax] || found[Unsolvable] || found[FaultyUser] {
		r.Invalid++
	}
}

func sampleOf(attempts *label.Attempts, drawers []set.Drawer) *ValiditySample {
	draw, ok := attempts.LatestDraw(drawers)
	if !ok {
		return nil
	}
	remaining := lists.Map(attempts.Remaining(draw), func(c *set.Case) string { return c.ID })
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
