package access

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// LookOptions are what a user says about a run on a protected drawer.
type LookOptions struct {
	Reason      string
	Look        string // a reserved look's id
	VerdictOnly bool
	Pin         bool     // keep the per-case rows with the result, so that any clone can use it as a baseline
	Labeller    string   // who will label the trials of judged conditions, if there is no judge
	Min         *float64 // the least headline rate that the run is held to
}

// Look is a look that the rules allow, and that is not yet spent.
type Look struct {
	set     *set.Set
	ledger  *ledger.Ledger
	request ledger.Request
	min     *float64
	pin     bool
}

// Authorize applies the drawer's rules to a request, and spends nothing. It returns
// the look that the runs will cost, which is nil on dev. judged says that some condition needs a judge or a person.
func Authorize(ctx context.Context, s *set.Set, r ledger.Request, o LookOptions, judged bool) (*Look, error) {
	r.ID, r.Reason, r.Look, r.VerdictOnly = result.NewID(), o.Reason, o.Look, o.VerdictOnly
	if o.Pin && r.VerdictOnly {
		return nil, fault.Refused("--pin keeps the per-case results in the repository, and --verdict-only forbids that")
	}
	if !r.Drawer.Protected() {
		if r.Look != "" || r.VerdictOnly {
			return nil, fault.Bad("--look and --verdict-only are for heldout and sealed; dev runs freely").
				WithHint("add --drawer heldout")
		}
		return nil, nil
	}
	looks, err := ledger.Open(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := looks.Allow(r); err != nil {
		return nil, err
	}
	if judged && r.Judge == "" && o.Labeller == "" && !hasLabeller(s) {
		return nil, fault.Refused("%s has judged conditions, and nobody to decide them, so a look would be wasted", r.Drawer).
			WithHint("name a judge in %s, or a person who will label the outputs with --labeller NAME", set.HeaderFile)
	}
	return &Look{set: s, ledger: looks, request: r, min: o.Min, pin: o.Pin}, nil
}

func hasLabeller(s *set.Set) bool {
	labels, _ := os.ReadDir(s.Path(set.LabelsDir))
	return slices.ContainsFunc(labels, func(e os.DirEntry) bool { return set.IsJSONL(e.Name()) }) ||
		slices.ContainsFunc(s.Header.People, func(p doc.Entry[set.Part]) bool { return p.Value == set.Domain })
}

// Pins reports whether the look's runs keep their rows with their results.
func (l *Look) Pins() bool { return l.pin }

// Reserved reports whether the look was counted when it was reserved.
func (l *Look) Reserved() bool { return l.request.Look != "" }

// CheckReachable returns, if the shared ledger is down, the refusal that Spend would end in.
func (l *Look) CheckReachable() error { return l.ledger.CheckReachable() }

// Preview returns what Spend will, unless another look comes between.
func (l *Look) Preview() *result.Look { return l.stored(l.ledger.Preview(l.request)) }

// Spend records the look.
func (l *Look) Spend(ctx context.Context) (look *result.Look, warnings []string, err error) {
	spent, err := l.ledger.Spend(ctx, l.request)
	return l.stored(spent), l.ledger.Warnings(), err
}

// Spent reports whether the look counts. It may after Spend has failed, if the shared ledger took it.
func (l *Look) Spent() bool { return l.ledger.Has(l.request.ID) }

func (l *Look) stored(spent ledger.Look) *result.Look {
	look := &result.Look{
		ID: spent.ID, Rotation: spent.Rotation, Used: spent.Used, Budget: spent.Budget,
		VerdictOnly: spent.VerdictOnly, Rules: &l.set.Header.Gate, Min: l.min,
	}
	for _, extension := range spent.Extensions {
		look.Extensions = append(look.Extensions, extension.String())
	}
	return look
}

// RestoreLook makes sure that the look of a run that goes on is in the ledger, and puts it
// back if git clean has removed it. It refuses a run that was killed before it got its look.
func RestoreLook(ctx context.Context, s *set.Set, r *result.Run) error {
	if r.Look == nil {
		return nil
	}
	looks, err := ledger.Open(ctx, s)
	if err != nil || looks.Has(r.Look.ID) {
		return err
	}
	if r.Unfinished && !result.NewStore(s).Begun(r) {
		return fault.Refused("%s stopped before its look was spent, so there is nothing to resume", r.Name).
			WithHint("start it again")
	}
	return looks.Restore(ctx, r)
}

// MaySetMin refuses a new --min for a run whose score is hidden, since trying several would tell it.
func MaySetMin(r *result.Run, least *float64) error {
	if least == nil || !r.Scoreless() || r.Look.Min != nil && *r.Look.Min == *least {
		return nil
	}
	return fault.Refused("%s shows no score, so it keeps the --min that it began with", r.Name).
		WithHint("use `%s`", r.ResumeCommand())
}

// GateRules returns the header's rules, with the given margin, if any, or else the gate's own.
// After a verdict-only look they are those that stood then, since trying others would tell the score.
func GateRules(h *set.Header, base, cand *result.Run, margin *float64) (set.GateRules, []string, error) {
	rules := h.Gate
	var warnings []string
	verdictOnly := lists.Keep([]*result.Run{cand, base}, (*result.Run).VerdictOnly)
	if len(verdictOnly) > 0 && verdictOnly[0].Look.Rules != nil {
		rules = *verdictOnly[0].Look.Rules
	}
	if set.SumJSON(rules) != set.SumJSON(h.Gate) {
		warnings = append(warnings, "the gate's settings in "+set.HeaderFile+" have changed since this verdict-only look, "+
			"which keeps its own, since trying others would tell the score")
	}
	if cand.Gate != nil {
		rules.Margin = cmp.Or(cand.Gate.Margin, rules.Margin)
	}
	if len(verdictOnly) > 0 && margin != nil && (rules.Margin == nil || *rules.Margin != *margin) {
		return rules, nil, fault.Refused("a verdict-only look keeps its margin, since trying others would tell the score").
			WithHint("leave --margin out: the one that stood at the look applies")
	}
	rules.Margin = cmp.Or(margin, rules.Margin)
	return rules, warnings, nil
}
