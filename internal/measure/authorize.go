package measure

import (
	"context"
	"fmt"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// authorize does every check that must come before new runs, and finds the look that they cost.
func (p *Plan) authorize(ctx context.Context, command string, o access.LookOptions) (err error) {
	s := p.session.set
	if err := p.checkRecipients(); err != nil {
		return err
	}
	request := ledger.Request{Command: command, Drawer: p.drawer, Shard: p.shard.Index, Shards: p.shard.Count}
	for i, r := range p.runs {
		subject := ledger.System{Name: r.System.Name, Fingerprint: r.System.Fingerprint, Commit: r.System.Commit}
		if sys := p.systems[i]; sys != nil {
			subject.Base = sys.Base
		}
		request.Systems = append(request.Systems, subject)
	}
	if user := p.calledUser(); user != nil {
		request.User = user.Base
	}
	if p.judge != nil {
		request.Judge = p.judge.Base
	}
	if p.look, err = access.Authorize(ctx, s, request, o, p.judged); err != nil {
		return err
	}
	if p.look != nil {
		if err := leak.RefusePrompts(s, p.drawer, p.called()); err != nil {
			return err
		}
	}
	return p.preflight(ctx, p.runs[0].Repeats, p.look != nil)
}

func (p *Plan) checkRecipients() error {
	if err := p.checkUser(); err != nil {
		return err
	}
	for _, sys := range p.recipients() {
		if err := access.MaySend(&p.session.set.Header, p.drawer, sys.Base); err != nil {
			return err
		}
	}
	return nil
}

// preflight finds, without a call, what would spoil the runs.
func (p *Plan) preflight(ctx context.Context, repeats int, costsLook bool) error {
	s := p.session
	requests := lists.Map(p.cases, func(c *set.Case) system.Request { return system.NewRequest(s.set, c, 0) })
	for _, sys := range p.called() {
		if err := sys.Check(requests); err != nil {
			return err
		}
		switch recorded := sys.Recorded(); {
		case recorded > repeats:
			s.warn(fmt.Sprintf("%s has %d recorded repeats of every case, and this run takes %d; --repeats %[2]d takes all",
				sys.Name, recorded, repeats))
		case recorded > 0 && recorded < repeats && costsLook:
			return fault.Bad("%s has only %s of some case, too few for --repeats %d",
				sys.Name, phrase.Count(recorded, "recorded reply"), repeats)
		}
		if p.judge != nil && sameModel(p.judge, sys) {
			s.warn(ownAnswersWarning(p.judge))
		}
	}
	for _, sys := range p.recipients() {
		if err := s.checkPriced(sys); err != nil {
			return err
		}
		s.warn(access.TracingWarning(p.drawer, sys))
	}
	return ctx.Err()
}

func (s *Session) checkPriced(sys *system.Instance) error {
	if s.MaxCost > 0 && sys.Spec.Model != "" && sys.Spec.Price == nil {
		return fault.Bad("--max-cost cannot count what %s costs", sys.Name).WithHint(
			"give it price: {input: …, output: …}, per million tokens, or list its model under prices, in %s", set.HeaderFile)
	}
	return nil
}

func ownAnswersWarning(judge *system.Instance) string {
	return "the judge " + judge.Name + " is the model under test, and models favour their own answers"
}

func sameModel(a, b *system.Instance) bool {
	return a.Definition == b.Definition || a.Spec.Model != "" && a.Spec.Model == b.Spec.Model
}
