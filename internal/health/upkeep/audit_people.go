package upkeep

import (
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

const (
	stepDoubleLabel = "Have two people label the same outputs in `goldset serve`, then read `goldset agreement`."
	stepReview      = "Go through `goldset items` and `goldset audit` with the owner, then put today's date under reviewed in goldset.yaml."
	stepKey         = "Run the audit with the key in GOLDSET_IDENTITY."
)

func (u *Upkeep) buildersOnly(cases []*set.Case) Symptom {
	cases = keep(cases, notVariant)
	written := map[set.Part]int{}
	for _, c := range cases {
		part, _ := u.Set.Header.People.Get(c.LabelledBy)
		written[part]++
	}
	switch {
	case written[set.Domain] > 0:
		return ok("Domain people wrote the conditions of %s.", share(written[set.Domain], len(cases), "case"))
	case written[""] > 0:
		return unknown("No domain person is named, and for %s nothing says whether a builder wrote the conditions.", share(written[""], len(cases), "case")).
			cure("Give each case a labelled_by, and list those names under people in goldset.yaml as domain or builder.")
	}
	return found("Builders wrote every case's conditions, so the set shares the system's blind spots.").
		cure("Have someone who knows the domain write conditions in `goldset serve`, and list them under people in goldset.yaml as domain.")
}

func (u *Upkeep) labelsUnmeasured() Symptom {
	l := u.Labels
	switch {
	case l.Estimate() != nil:
		return ok("Label error is %s, last measured on %s.", phrase.Rate(l.LabelError.Of(l.ErrorItems())), l.Measured)
	case l.Encrypted > 0:
		return unknown("No readable output has two people's labels, and the set has %s.", phrase.Count(l.Encrypted, "encrypted label")).cure(stepKey)
	}
	return found("No output has been labelled by two people, so nobody knows how small a difference the set can show.").cure(stepDoubleLabel)
}

func (u *Upkeep) judgeUncalibrated() Symptom {
	const step = "Label outputs that it graded, good and bad ones, in `goldset serve`, then read `goldset calibrate`."
	judge, c, cases := u.Set.Header.Judge, u.Judge.Counts, u.inUse()
	used := check.Judged(u.Set, cases) > 0
	switch {
	case judge == "":
		return ok("The set has no judge.")
	case u.Judge.Calibrated():
		return ok("%s passes %s of good outputs and fails %s of bad ones.%s", judge, phrase.Rate(c.Sensitivity()), phrase.Rate(c.Specificity()), u.Judge.Caveat())
	case !used && !slices.ContainsFunc(cases, (*set.Case).Encrypted):
		return ok("No condition needs the judge.")
	case !used && !slices.ContainsFunc(u.Runs, func(r *result.Run) bool { return r.Judge.Name == judge }):
		return unknown("%s is not calibrated, and only encrypted cases could need it.", judge).cure(stepKey)
	case u.Labels.Encrypted > 0:
		return unknown("The readable labels do not calibrate %s, and the set has %s.", judge, phrase.Count(u.Labels.Encrypted, "encrypted label")).cure(stepKey)
	case c.Total() > 0:
		return found("People have labelled %s that %s graded; it takes %d, both good and bad.", phrase.Count(c.Total(), "output"), judge, label.FewestToCalibrate).cure(step)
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
