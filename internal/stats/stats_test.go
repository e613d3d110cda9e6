package stats

import (
	"encoding/json"
	"math"
	"testing"
)

func TestUndefinedIsNullInJSON(t *testing.T) {
	const want = `{"n":0,"rate":null,"se":null,"low":null,"high":null}`
	if data, err := json.Marshal(PassRate([]Case{{}})); err != nil || string(data) != want {
		t.Errorf("got %s, %v; want %s", data, err, want)
	}
	var r Rate
	if err := json.Unmarshal([]byte(`{"rate":0.25,"se":null}`), &r); err != nil || r.Rate != 0.25 || r.SE.Defined() {
		t.Errorf("read %+v, %v", r, err)
	}
	if err := json.Unmarshal([]byte(`{"rate":"high"}`), &r); err == nil {
		t.Error("text was read as a number")
	}
}

func TestNoDataGivesNoNumbers(t *testing.T) {
	unshared := []Pair{{Base: Case{1, 1, 0}}, {Cand: Case{1, 1, 1}}}
	none, half := PassRate(nil), Proportion(5, 10)
	for name, n := range map[string]Number{
		"proportion":     Proportion(0, 0).Rate,
		"bound":          Final.bound(none),
		"pass^k":         PassPowerK([]Case{{2, 2, 0}}, 3).Rate,
		"difference":     Final.Compare(unshared).Estimate,
		"adjusted p":     Final.CompareGroups([][]Pair{unshared})[0].AdjustedP,
		"gate bound":     Final.Gate(unshared, nil).Bound,
		"unpaired":       Unpaired(half, none).Estimate,
		"standard error": DifferenceSE(DefaultVariance(), 0, 1),
		"ceiling":        Agree([][]Label{{{0, 1}}}, 2).Ceiling,
		"alpha":          Agree(nil, 2).Alpha.Low,
		"judge kappa":    Confusion{}.Kappa().Estimate,
		"no labels":      Confusion{}.CorrectSameRun(half).Estimate,
		"no run":         Confusion{TP: 9, TN: 9}.CorrectOtherRun(none).Estimate,
		"no bad outputs": Confusion{TP: 9, FN: 1}.CorrectOtherRun(half).Estimate,
		"difficulty":     Items([]int{0}, [][]Tally{{{}}})[0].Difficulty,
	} {
		if n.Defined() {
			t.Errorf("%s = %v, want undefined", name, n)
		}
	}
	if g := Final.Gate(unshared, nil); g.Decision != Inconclusive || g.Rule != 0 || Final.Floor(none, 0) != Inconclusive {
		t.Errorf("decided without cases: %+v, floor %s", g, Final.Floor(none, 0))
	}
	if _, ok := Pilot(flips(1, 0, 1)); ok {
		t.Error("one family made a pilot")
	}
}

// The examples of Newcombe's two 1998 papers on single and on independent proportions.
func TestNewcombesExamples(t *testing.T) {
	for _, c := range []struct {
		got       Estimate
		low, high float64
	}{
		{Proportion(81, 263).Interval(), 0.2553, 0.3662},
		{Proportion(15, 148).Interval(), 0.0624, 0.1605},
		{Proportion(0, 20).Interval(), 0, 0.1611},
		{Proportion(1, 29).Interval(), 0.0061, 0.1718},
		{Unpaired(Proportion(56, 70), Proportion(48, 80)), 0.0524, 0.3339},
		{Unpaired(Proportion(9, 10), Proportion(3, 10)), 0.1705, 0.8090},
	} {
		near(t, "low", c.got.Low, c.low, 5e-5)
		near(t, "high", c.got.High, c.high, 5e-5)
	}
}

// Bentur's 21 children, as analysed by Fagerland, Lydersen and Laake.
func TestTangoAndMcNemar(t *testing.T) {
	d := Final.Compare(flips(1, 7, 21))
	near(t, "estimate", d.Estimate, -0.286, 5e-4)
	near(t, "low", d.Low, -0.517, 5e-4)
	near(t, "high", d.High, -0.026, 5e-4)
	near(t, "p", d.P, 0.0339, 5e-5)
	if d.Verdict != Worse || d.Level != 0.95 {
		t.Errorf("verdict %s at level %v", d.Verdict, d.Level)
	}
}

func TestPassPowerKIsNotAPowerOfTheRate(t *testing.T) {
	// Of the ten ways to pick three of five trials, four avoid the one failure.
	near(t, "pass^3", PassPowerK([]Case{{4, 5, 0}}, 3).Rate, 0.4, 1e-12)
}

func TestChangesThatCancelAreNoChange(t *testing.T) {
	d := Final.Compare([]Pair{{Case{0, 10, 0}, Case{1, 10, 0}}, {Case{0, 10, 0}, Case{2, 10, 0}},
		{Case{3, 10, 0}, Case{0, 10, 0}}})
	if d.Estimate != 0 || math.Signbit(float64(d.Estimate)) || d.P != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestEmptyGroupsCostTheOthersNothing(t *testing.T) {
	rows := Final.CompareGroups([][]Pair{nil, flips(4, 0, 15), nil})
	if rows[1].Verdict != Better || rows[1].AdjustedP != rows[1].P {
		t.Errorf("got %+v", rows[1])
	}
}

func TestGateRules(t *testing.T) {
	ten := 0.1
	for _, c := range []struct {
		name     string
		pairs    []Pair
		margin   *float64
		decision Decision
		rule     int
	}{
		{"clearly better", flips(5, 0, 15), nil, Pass, RuleWithinTolerance},
		{"worse but tolerated", flips(0, 4, 100), &ten, Pass, RuleWithinTolerance},
		{"a widened margin excuses no regression", flips(0, 4, 100), nil, Fail, RuleWorse},
		{"unchanged", flips(0, 0, 10), nil, Pass, RuleWithinMargin},
		{"too few to widen the margin", flips(0, 0, 9), nil, Inconclusive, RuleUndecided},
		{"a configured margin is not widened", flips(0, 0, 15), &ten, Inconclusive, RuleUndecided},
	} {
		if g := Final.Gate(c.pairs, c.margin); g.Decision != c.decision || g.Rule != c.rule {
			t.Errorf("%s: %+v", c.name, g)
		}
	}
}

func TestSettle(t *testing.T) {
	zero, five := 0.0, 0.05
	for _, c := range []struct {
		name   string
		pairs  []Pair
		margin *float64
		want   Settlement
	}{
		// z²/(n + z²) first falls below 0.05 at n = 52.
		{"identical runs", flips(0, 0, 15), &five, Settlement{Families: 52}},
		{"the margin widens", flips(0, 0, 4), nil, Settlement{Families: FamiliesToWiden}},
		{"no margin and no difference", flips(3, 3, 40), &zero, Settlement{}},
		{"already decided", flips(0, 9, 15), nil, Settlement{}},
		{"no cases", nil, nil, Settlement{}},
	} {
		if got := Settle(c.pairs, c.margin); got != c.want {
			t.Errorf("%s: %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestFloorsThatCannotBeSettled(t *testing.T) {
	if at, perfect := FloorFamilies(Proportion(12, 15), 0.8), FloorFamilies(Proportion(15, 15), 1); at != 0 ||
		perfect != 0 {
		t.Errorf("a rate on the floor needs %d, a floor of 1 needs %d", at, perfect)
	}
}

func TestFamiliesNeeded(t *testing.T) {
	// Miller (2024) arrives at 969; the allowance for small samples adds 4.
	for difference, want := range map[float64]int{0.03: 973, -0.03: 973, 0: 0, 1e-9: 0, 2: 0} {
		if got := FamiliesNeeded(Variance{Between: 1.0 / 9}, difference, 1); got != want {
			t.Errorf("a difference of %v needs %d, want %d", difference, got, want)
		}
	}
}

// Krippendorff's (2011) example of four observers; 0 marks a missing label.
func TestKrippendorffsExample(t *testing.T) {
	items := make([][]Label, 12)
	for labeller, row := range [][]int{
		{1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0},
		{1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3},
		{0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0},
		{1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0},
	} {
		for i, category := range row {
			if category > 0 {
				items[i] = append(items[i], Label{labeller, category})
			}
		}
	}
	a := Agree(items, 0)
	near(t, "alpha", a.Alpha.Estimate, 0.743, 5e-4)
	if a.Items != 11 || a.Kappa.Estimate.Defined() {
		t.Errorf("%d items, kappa %v", a.Items, a.Kappa.Estimate)
	}
}

func TestJudgeByHand(t *testing.T) {
	c := Confusion{TP: 20, FN: 5, FP: 10, TN: 15}
	near(t, "sensitivity", c.Sensitivity().Rate, 0.8, 1e-12)
	near(t, "specificity", c.Specificity().Rate, 0.6, 1e-12)
	near(t, "kappa", c.Kappa().Estimate, (0.7-0.5)/(1-0.5), 1e-12)
	judged := Proportion(70, 100)
	near(t, "same run", c.CorrectSameRun(judged).Estimate, 0.7*20/30+0.3*5/20, 1e-12)
	near(t, "other run", c.CorrectOtherRun(judged).Estimate, (0.7-0.4)/(0.8-0.4), 1e-12)
}
