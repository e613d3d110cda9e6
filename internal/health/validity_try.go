package health

import (
	"context"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// ValidatorOptions are the settings of a Validator.
type ValidatorOptions struct {
	NoJudge bool         // leaves judged conditions undecided
	Warn    func(string) // may be nil
}

// Validator tries written answers against cases. It is safe for concurrent use.
type Validator struct {
	set    *set.Set
	grader *check.Grader
	judge  *system.Instance // nil if there is none
	warn   func(string)
}

// NewValidator returns a validator, which the caller closes. It opens the header's
// judge if the cases need it, or if none is given, as for cases still to be written.
func NewValidator(ctx context.Context, s *set.Set, cases []*set.Case, o ValidatorOptions) (*Validator, error) {
	v := &Validator{set: s, warn: o.Warn}
	if v.warn == nil {
		v.warn = func(string) {}
	}
	if !o.NoJudge && s.Header.Judge != "" && (len(cases) == 0 || check.Judged(s, cases) > 0) {
		if err := v.openJudge(ctx, cases); err != nil {
			return nil, err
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

func (v *Validator) openJudge(ctx context.Context, cases []*set.Case) error {
	name := v.set.Header.Judge
	for _, c := range cases {
		if err := access.MaySend(&v.set.Header, v.set.Home(c), name); err != nil {
			return err
		}
	}
	judge, err := system.Open(ctx, v.set, name, system.Options{Warn: v.warn})
	if err != nil {
		return err
	}
	if judge.Spec.Type == set.Replay {
		v.warn("the judge " + name + " replays recorded verdicts, so it cannot judge new answers")
		judge.Close()
		return nil
	}
	v.judge = judge
	return nil
}

// Close stops the judge.
func (v *Validator) Close() {
	if v.grader != nil {
		if err := v.grader.Close(); err != nil {
			v.warn(err.Error())
		}
	}
	if v.judge != nil {
		v.judge.Close()
	}
}

func (v *Validator) concurrency() int {
	if v.judge == nil {
		return 1
	}
	return v.judge.Concurrency
}

// TryAnswer grades a person's answer against a case that need not be saved. The answer is their words or a whole
// reply. The judge, which may cost money and time, is asked only if withJudge is set.
func TryAnswer(ctx context.Context, s *set.Set, c *set.Case, answer set.Answer, withJudge bool) (check.Grade, error) {
	v, err := NewValidator(ctx, s, nil, ValidatorOptions{NoJudge: !withJudge || check.Judged(s, []*set.Case{c}) == 0})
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
	if v.judge == nil || check.Judged(v.set, []*set.Case{c}) == 0 {
		return nil
	}
	return access.MaySend(&v.set.Header, v.set.Home(c), v.set.Header.Judge)
}

// hiddenStop replaces the error of a judge that stopped, which may quote what it was sent.
func hiddenStop(err error) error {
	return fault.New(fault.KindOf(err), "the judge stopped; its message is left out, since it could quote a protected case").
		WithHint("`goldset validate --drawer dev` may show the cause")
}
