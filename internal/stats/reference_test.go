package stats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"
)

// object is a JSON object in the reference file's own terms.
type object = map[string]any

// referenceCase is [passes, trials] or [passes, trials, family].
type referenceCase []any

type referenceInput struct {
	Run, Baseline, Candidate []referenceCase
	Runs                     [][]referenceCase
	Capabilities             []string
	Labels                   [][]*int
	P                        json.RawMessage
	Margin                   *float64

	Floor, Delta, Omega2, Sigma2, D, Estimate, Error, Q, N float64
	K, Families, Looks, TP, FN, FP, TN                     int
}

func TestReferenceExamples(t *testing.T) {
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Examples []struct {
			Name, Method string
			Input        json.RawMessage
			Expected     any
		}
	}
	if err := json.Unmarshal(data, &file); err != nil || len(file.Examples) == 0 {
		t.Fatalf("no examples read: %v", err)
	}
	for _, example := range file.Examples {
		t.Run(example.Name, func(t *testing.T) {
			in := referenceInput{K: 1, Omega2: DefaultVariance().Between, Sigma2: DefaultVariance().Within}
			decode(t, example.Input, &in)
			encoded, err := json.Marshal(in.compute(t, example.Method))
			if err != nil {
				t.Fatal(err)
			}
			var got any
			decode(t, encoded, &got)
			matchJSON(t, example.Method, got, example.Expected)
		})
	}
}

func decode(t *testing.T, data []byte, into any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		t.Fatal(err)
	}
}

// matchJSON requires everything in want to be in got, numbers to 1e-8.
func matchJSON(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case object:
		fields, _ := got.(object)
		for key, value := range want {
			if _, ok := fields[key]; !ok {
				t.Errorf("%s.%s is missing", path, key)
			}
			matchJSON(t, path+"."+key, fields[key], value)
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			t.Fatalf("%s has %d entries, want %d", path, len(list), len(want))
		}
		for i := range want {
			matchJSON(t, fmt.Sprintf("%s[%d]", path, i), list[i], want[i])
		}
	case float64:
		if number, ok := got.(float64); !ok || math.Abs(number-want) > 1e-8 {
			t.Errorf("%s = %v, want %v", path, got, want)
		}
	default:
		if got != want {
			t.Errorf("%s = %v, want %v", path, got, want)
		}
	}
}

func (in referenceInput) compute(t *testing.T, method string) any {
	run, pairs := referenceRun(in.Run), pairUp(referenceRun(in.Baseline), referenceRun(in.Candidate))
	variance := Variance{in.Omega2, in.Sigma2}
	confusion := Confusion{TP: in.TP, FN: in.FN, FP: in.FP, TN: in.TN}
	judged := newRate(int(in.N), in.Q, in.N*in.Q*(1-in.Q))
	switch method {
	case "pass_rate":
		return rateObject(PassRate(run))
	case "pass_power_k":
		return rateObject(PassPowerK(run, in.K))
	case "compare":
		return differenceObject(Final.Compare(pairs), pairs)
	case "holm":
		return in.holm(t)
	case "by_capability":
		return in.byCapability(pairs)
	case "gate":
		g := Final.Gate(pairs, in.Margin)
		return object{"result": g.Decision, "rule": g.Rule, "margin": g.Margin, "bound": g.Bound}
	case "floor_gate":
		return object{"result": Final.Floor(PassRate(run), in.Floor), "bound": Final.bound(PassRate(run))}
	case "pilot":
		pilot, _ := Pilot(pairs)
		return object{"omega2": pilot.Between, "sigma2": pilot.Within, "split": pilot.RepeatsKnown}
	case "families_needed":
		return FamiliesNeeded(variance, in.Delta, in.K)
	case "detectable":
		return Detectable(variance, in.Families, in.K)
	case "agreement":
		return in.agreement()
	case "label_error":
		return LabelError(Estimate{Estimate: Number(1 - in.D)}, 2).Estimate
	case "label_caveat":
		return WithinLabelError(Number(in.Estimate), Number(in.Error))
	case "judge":
		return object{
			"sensitivity": estimateObject(confusion.Sensitivity().Interval()),
			"specificity": estimateObject(confusion.Specificity().Interval()),
			"kappa":       estimateObject(confusion.Kappa()),
		}
	case "corrected_same_run":
		return estimateObject(confusion.CorrectSameRun(judged))
	case "corrected_rogan_gladen":
		return estimateObject(confusion.CorrectOtherRun(judged))
	case "items":
		return in.items()
	case "optimism":
		var rate float64
		decode(t, in.P, &rate)
		return Optimism(rate, in.Families, in.Looks)
	}
	t.Fatalf("unknown method %q", method)
	return nil
}

func referenceRun(run []referenceCase) []Case {
	cases, named := make([]Case, len(run)), map[any]int{}
	for i, c := range run {
		cases[i] = Case{int(c[0].(float64)), int(c[1].(float64)), i}
		if len(c) > 2 {
			if _, seen := named[c[2]]; !seen {
				named[c[2]] = i
			}
			cases[i].Family = named[c[2]]
		}
	}
	return cases
}

func estimateObject(e Estimate) object {
	if !e.Estimate.Defined() {
		return nil
	}
	return object{"estimate": e.Estimate, "lo": e.Low, "hi": e.High}
}

func rateObject(r Rate) object {
	o := estimateObject(r.Interval())
	if o != nil {
		o["families"], o["se"], o["n_eff"] = r.N, r.SE, r.NEff
	}
	return o
}

func differenceObject(d Difference, pairs []Pair) object {
	table := summarise(differences(pairs).means()).table()
	return object{
		"families": d.N, "estimate": d.Estimate, "se": d.SE, "lo": d.Low, "hi": d.High, "p": d.P,
		"b_eff": table.gains, "c_eff": table.losses, "n_eff": table.n, "z": table.mcNemar(),
		"verdict": map[Verdict]string{Better: "better", Worse: "worse", Unclear: "no difference shown"}[d.Verdict],
	}
}

func (in referenceInput) holm(t *testing.T) object {
	var p []Number
	decode(t, in.P, &p)
	adjusted, alpha := holm(p, Alpha)
	rejected := make([]bool, len(p))
	for i := range p {
		rejected[i] = p[i] < Number(alpha)
	}
	return object{"adjusted": adjusted, "rejected": rejected, "row_alpha": alpha}
}

func (in referenceInput) byCapability(pairs []Pair) object {
	var groups [][]Pair
	position := map[string]int{}
	for i, name := range in.Capabilities {
		if _, seen := position[name]; !seen {
			position[name], groups = len(groups), append(groups, nil)
		}
		groups[position[name]] = append(groups[position[name]], pairs[i])
	}
	compared, rows := Final.CompareGroups(groups), object{}
	for name, i := range position {
		row := differenceObject(compared[i].Difference, groups[i])
		row["p_holm"], rows[name] = compared[i].AdjustedP, row
	}
	return object{"row_alpha": 1 - compared[0].Level, "rows": rows}
}

func (in referenceInput) agreement() object {
	items := make([][]Label, len(in.Labels))
	for i, row := range in.Labels {
		for labeller, category := range row {
			if category != nil {
				items[i] = append(items[i], Label{labeller, *category})
			}
		}
	}
	a := Agree(items, 0)
	return object{
		"items": a.Items, "observed": estimateObject(a.Observed), "kappa": estimateObject(a.Kappa),
		"alpha": estimateObject(a.Alpha), "ac1": estimateObject(a.AC1),
		"label_error": estimateObject(a.LabelError), "ceiling": a.Ceiling,
	}
}

func (in referenceInput) items() (list []object) {
	family, versions := make([]int, len(in.Runs[0])), make([][]Tally, len(in.Runs))
	for v, run := range in.Runs {
		for i, c := range referenceRun(run) {
			family[i], versions[v] = c.Family, append(versions[v], Tally{c.Passes, c.Trials})
		}
	}
	for _, item := range Items(family, versions) {
		list = append(list, object{
			"versions": item.Versions, "difficulty": item.Difficulty, "discrimination": item.Discrimination,
			"p_negative": item.PNegative, "flakiness": item.Flakiness, "flaky": item.Flaky,
			"always_passes": item.AlwaysPasses, "rarely_passes": item.RarelyPasses, "suspect_label": item.Suspect,
		})
	}
	return list
}
