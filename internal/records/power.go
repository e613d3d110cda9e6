package records

import (
	"cmp"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/set"
)

// Power answers a question about power. The noise is that of a pilot, if two runs are named. Without
// one, the cases left open are the families that a gate would use, else those of dev, else 100.
func (rs *Records) Power(q decide.PowerQuestion, pilot []string) (power decide.Power, err error) {
	if len(pilot) == 2 {
		if q.Base, q.Cand, err = rs.FindPair(pilot[0], pilot[1], ""); err != nil {
			return power, err
		}
		q.Detail = access.Detail(q.Base, q.Cand)
	} else {
		q.Cases = cmp.Or(q.Cases, rs.families(set.Heldout), rs.families(set.Dev), 100)
	}
	return decide.PlanPower(q)
}

func (rs *Records) families(drawer set.Drawer) int {
	if rs.Set == nil {
		return 0
	}
	families := map[string]bool{}
	for _, c := range rs.Set.Runnable(drawer) {
		if c.InHeadline() {
			families[c.Family] = true
		}
	}
	return len(families)
}
