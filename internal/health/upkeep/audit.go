package upkeep

import (
	"context"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Status says whether a set shows a symptom.
type Status string

// The statuses. What the evidence cannot settle is Unknown.
const (
	OK      Status = "ok"
	Found   Status = "found"
	Unknown Status = "unknown"
)

// Audit is every symptom of decay, whether the set shows it or not.
type Audit struct {
	Date     calendar.Date `json:"date"`
	Symptoms []Symptom     `json:"symptoms"`
}

// Symptom is one way in which a set stops working.
type Symptom struct {
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Status Status   `json:"status"`
	Detail string   `json:"detail"` // the evidence
	Cure   string   `json:"cure"`   // for an unknown symptom, the way to find out; "" if it is ok
	Cases  []string `json:"cases"`  // those at fault, outside heldout and sealed
}

// With returns the symptoms that have a status.
func (a *Audit) With(status Status) []Symptom {
	return keep(a.Symptoms, func(s Symptom) bool { return s.Status == status })
}

// Summary says in a sentence what the audit found.
func (a *Audit) Summary() string {
	return fmt.Sprintf("%s found, %d unknown, %d ok.", phrase.Count(len(a.With(Found)), "symptom"), len(a.With(Unknown)), len(a.With(OK)))
}

// Audit looks for each symptom of decay.
func (u *Upkeep) Audit(ctx context.Context) (*Audit, error) {
	if err := u.readEvidence(ctx); err != nil {
		return nil, err
	}
	a := &Audit{Date: u.Today}
	add := func(id, title string, s Symptom) {
		s.ID, s.Title = id, title
		s.Cases = append([]string{}, s.Cases...)
		a.Symptoms = append(a.Symptoms, s)
	}
	stale := func(cases []*set.Case) Symptom { return u.stale(ctx, cases) }
	add("saturated", "Pass rate above 95% for three months", u.saturated())
	add("dev-gap", "Dev far above heldout", u.devGap())
	add("stale", "Cases unchanged for a quarter while the product shipped", u.ofCases(stale))
	add("unverified", "Cases unverified for a year", u.ofCases(u.unverified))
	add("no-origin", "Cases with no origin", u.ofCases(noOrigin))
	add("little-traffic", "Real traffic is not the majority", u.ofCases(littleTraffic))
	add("many-variants", "Variants outnumber real cases", u.ofCases(manyVariants))
	add("benchmark-cases", "Cases from public benchmarks", u.ofCases(benchmarkCases))
	add("capability-count", "Fewer than 5 or more than 8 capabilities", u.ofCases(capabilityCount))
	add("small-capabilities", "Capabilities with under 30 cases", u.ofCases(u.smallCapabilities))
	add("builders-only", "No domain person wrote conditions", u.ofCases(u.buildersOnly))
	add("labels-unmeasured", "Label error never measured", u.labelsUnmeasured())
	add("judge-uncalibrated", "A judge that was never calibrated", u.judgeUncalibrated())
	add("looks-low", "Looks running out", u.ofHeldout(u.looksLow))
	add("rotation-due", "Time running out", u.ofHeldout(u.rotationDue))
	add("inbox-short", "Too few cases in the inbox for the next rotation", u.ofHeldout(u.inboxShort))
	add("no-owner", "No owner", u.noOwner())
	add("old-review", "No review for six months", u.oldReview())
	return a, nil
}

func ok(format string, args ...any) Symptom {
	return Symptom{Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func found(format string, args ...any) Symptom {
	return Symptom{Status: Found, Detail: fmt.Sprintf(format, args...)}
}

func unknown(format string, args ...any) Symptom {
	return Symptom{Status: Unknown, Detail: fmt.Sprintf(format, args...)}
}

func (s Symptom) cure(step string) Symptom {
	s.Cure = step
	return s
}

// naming adds the cases at fault to a symptom's evidence: dev's by name, the others as a count.
func (s Symptom) naming(cases []*set.Case) Symptom {
	const mostNamed = 3
	for _, c := range cases {
		if access.Public.CoversDrawer(c.Drawer) {
			s.Cases = append(s.Cases, c.ID)
		}
	}
	if len(s.Cases) > 0 {
		s.Detail += " In dev: " + phrase.List(s.Cases, mostNamed) + "."
	}
	if hidden := len(cases) - len(s.Cases); hidden > 0 {
		s.Detail += " In heldout or sealed: " + phrase.Int(hidden) + "."
	}
	return s
}

// ofCases runs a test that needs cases in use.
func (u *Upkeep) ofCases(test func([]*set.Case) Symptom) Symptom {
	if cases := u.inUse(); len(cases) > 0 {
		return test(cases)
	}
	return unknown("No drawer has a case that runs.").cure("Bring cases in with `goldset import` or `goldset add`, and deal them with `goldset split`.")
}

// ofHeldout runs a test that needs protected cases.
func (u *Upkeep) ofHeldout(test func() Symptom) Symptom {
	if len(u.protectedDrawers()) == 0 {
		return unknown("No case is held out, so nothing shows whether gains on dev are real.").cure("Deal fresh cases with `goldset split`.")
	}
	return test()
}

func (u *Upkeep) protectedDrawers() []set.Drawer {
	return slices.DeleteFunc([]set.Drawer{set.Heldout, set.Sealed}, func(d set.Drawer) bool { return len(u.Set.Runnable(d)) == 0 })
}

// share writes part of a count. It is a census, so it has no interval.
func share(part, whole int, noun string) string {
	return phrase.Int(part) + " of " + phrase.Count(whole, noun)
}
