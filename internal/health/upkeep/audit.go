package upkeep

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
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
	return lists.Keep(a.Symptoms, func(s Symptom) bool { return s.Status == status })
}

// Summary says in a sentence what the audit found.
func (a *Audit) Summary() string {
	return fmt.Sprintf("%s found, %d unknown, %d ok.",
		phrase.Count(len(a.With(Found)), "symptom"), len(a.With(Unknown)), len(a.With(OK)))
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

// The cures of symptoms that are unknown for want of cases, or of what those should say.
const (
	StepBringCases  = "Bring cases in with `goldset import` or `goldset add`, and deal them with `goldset split`."
	StepDeal        = "Deal fresh cases with `goldset split`."
	StepGiveOrigins = "Give every case an origin."
)

// ofCases runs a test that needs cases in use.
func (u *Upkeep) ofCases(test func([]*set.Case) Symptom) Symptom {
	if cases := u.inUse(); len(cases) > 0 {
		return test(cases)
	}
	return unknown("No drawer has a case that runs.").cure(StepBringCases)
}

// ofHeldout runs a test that needs protected cases.
func (u *Upkeep) ofHeldout(test func() Symptom) Symptom {
	if len(u.protectedDrawers()) == 0 {
		return unknown("No case is held out, so nothing shows whether gains on dev are real.").cure(StepDeal)
	}
	return test()
}

// protectedDrawers returns those that have cases in use.
func (u *Upkeep) protectedDrawers() []set.Drawer {
	return lists.Keep([]set.Drawer{set.Heldout, set.Sealed}, func(d set.Drawer) bool { return len(u.Set.Runnable(d)) > 0 })
}

// share writes part of a count. It is a census, so it has no interval.
func share(part, whole int, noun string) string {
	return phrase.Int(part) + " of " + phrase.Count(whole, noun)
}

const stepRotate = "Finish fresh cases in the inbox, then `goldset rotate` (--drawer sealed for that one); " +
	"`goldset ledger extend --reason TEXT` buys time."

func (u *Upkeep) looksLow() Symptom {
	var counts []string
	low := false
	for _, d := range u.protectedDrawers() {
		status := u.Ledger.Status(d)
		counts = append(counts, fmt.Sprintf("%s of %s at %s", phrase.Int(status.Left()), phrase.Int(status.Budget), d))
		low = low || status.Used > 0 && 5*status.Left() <= status.Budget
	}
	evidence := "Looks left: " + strings.Join(counts, ", ") + "."
	switch {
	case low:
		return found("%s", evidence).cure(stepRotate)
	case u.Ledger.Offline():
		return unknown("%s The shared ledger could not be fetched, and may hold more looks.", evidence).
			cure("`goldset ledger` says what is wrong.")
	}
	return ok("%s", evidence)
}

func (u *Upkeep) rotationDue() Symptom {
	var dates []string
	soon := false
	for _, d := range u.protectedDrawers() {
		day := u.Ledger.Status(d).RotateOn
		switch {
		case day == "":
			continue
		case day < u.Today:
			dates = append(dates, fmt.Sprintf("The time of %s ran out on %s.", d, day))
		default:
			dates = append(dates, fmt.Sprintf("The time of %s runs out on %s.", d, day))
		}
		soon = soon || day <= u.Today.Add(1, 0)
	}
	switch first := u.protectedDrawers()[0]; {
	case soon:
		return found("%s", strings.Join(dates, " ")).cure(stepRotate)
	case u.Ledger.Status(first).RotateOn == "":
		return unknown("No date is set for rotating %s.", first).
			cure("Give the drawer a rotate_on in goldset.yaml, six months from when its cases were dealt.")
	}
	return ok("%s", strings.Join(dates, " "))
}

// inboxShort counts as found only from halfway to the rotation, since a split leaves the inbox empty.
func (u *Upkeep) inboxShort() Symptom {
	d := u.protectedDrawers()[0]
	var short []string
	for _, s := range u.Ledger.Shortfall(d) {
		short = append(short, fmt.Sprintf("%s %s of %s", s.Capability, phrase.Int(s.Ready), phrase.Int(s.Least)))
	}
	if len(short) == 0 {
		return ok("The inbox could replace at least half of each capability in %s.", d)
	}
	evidence := fmt.Sprintf("Ready in the inbox, of the least that rotating %s needs: %s.",
		d, phrase.List(short, mostCapabilities))
	if !u.Ledger.Status(d).RotationNear() {
		return ok("The next rotation is not near. %s", evidence)
	}
	return found("%s", evidence).cure("Sample fresh traffic with `goldset import LOG --sample N` and finish the cases; " +
		"`goldset rotate --dry-run` checks the result.")
}

const (
	stepDoubleLabel = "Have two people label the same outputs in `goldset serve`, then read `goldset agreement`."
	stepReview      = "Go through `goldset items` and `goldset audit` with the owner, " +
		"then put today's date under reviewed in goldset.yaml."
	stepKey = "Run the audit with the key in GOLDSET_IDENTITY."
)

func (u *Upkeep) buildersOnly(cases []*set.Case) Symptom {
	cases = lists.Keep(cases, notVariant)
	written := map[set.Part]int{}
	for _, c := range cases {
		part, _ := u.Set.Header.People.Get(c.LabelledBy)
		written[part]++
	}
	switch {
	case written[set.Domain] > 0:
		return ok("Domain people wrote the conditions of %s.", share(written[set.Domain], len(cases), "case"))
	case written[""] > 0:
		return unknown("No domain person is named, and for %s nothing says whether a builder wrote the conditions.",
			share(written[""], len(cases), "case")).
			cure("Give each case a labelled_by, and list those names under people in goldset.yaml as domain or builder.")
	}
	return found("Builders wrote every case's conditions, so the set shares the system's blind spots.").
		cure("Have someone who knows the domain write conditions in `goldset serve`, " +
			"and list them under people in goldset.yaml as domain.")
}

func (u *Upkeep) labelsUnmeasured() Symptom {
	l := u.Labels
	switch {
	case l.Estimate() != nil:
		return ok("Label error is %s, last measured on %s.", phrase.Rate(l.LabelError.Of(l.ErrorItems())), l.Measured)
	case l.Encrypted > 0:
		return unknown("No readable output has two people's labels, and the set has %s.",
			phrase.Count(l.Encrypted, "encrypted label")).cure(stepKey)
	}
	return found("No output has been labelled by two people, so nobody knows how small a difference the set can show.").
		cure(stepDoubleLabel)
}

func (u *Upkeep) judgeUncalibrated() Symptom {
	const step = "Label outputs that it graded, good and bad ones, in `goldset serve`, then read `goldset calibrate`."
	judge, c := u.Set.Header.Judge, u.Judge.Counts
	cases := u.inUse()
	used := check.CountJudged(u.Set, cases) > 0
	switch {
	case judge == "":
		return ok("The set has no judge.")
	case u.Judge.Calibrated():
		return ok("%s passes %s of good outputs and fails %s of bad ones.%s",
			judge, phrase.Rate(c.Sensitivity()), phrase.Rate(c.Specificity()), u.Judge.Caveat())
	case !used && !slices.ContainsFunc(cases, (*set.Case).Encrypted):
		return ok("No condition needs the judge.")
	case !used && !slices.ContainsFunc(u.Runs, func(r *result.Run) bool { return r.Judge.Name == judge }):
		return unknown("%s is not calibrated, and only encrypted cases could need it.", judge).cure(stepKey)
	case u.Labels.Encrypted > 0:
		return unknown("The readable labels do not calibrate %s, and the set has %s.",
			judge, phrase.Count(u.Labels.Encrypted, "encrypted label")).cure(stepKey)
	case c.Total() > 0:
		return found("People have labelled %s that %s graded; it takes %d, both good and bad.",
			phrase.Count(c.Total(), "output"), judge, label.FewestToCalibrate).cure(step)
	}
	return found("Nobody has checked the verdicts of %s, as it last ran, against people's.", judge).cure(step)
}

func (u *Upkeep) noOwner() Symptom {
	if owner := u.Set.Header.Owner; owner != "" {
		return ok("The owner is %s.", owner)
	}
	return found("The header names nobody who answers for the set.").cure("Name one person under owner in goldset.yaml.")
}

func (u *Upkeep) oldReview() Symptom {
	switch reviewed := u.Set.Header.Reviewed; {
	case reviewed == "":
		return found("The header records no review.").cure(stepReview)
	case reviewed <= u.monthsAgo(halfYear):
		return found("The last review was on %s.", reviewed).cure(stepReview)
	default:
		return ok("The last review was on %s.", reviewed)
	}
}
