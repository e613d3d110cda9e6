package set

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/stats"
)

// Score is the header's definition of a second measure of the trials, beside their verdicts.
// Runs hold a digest of its JSON, so a new field is omitted when empty.
type Score struct {
	// What is measured: exactly one of these.
	Judge        string `json:"judge,omitempty"`
	Faithfulness bool   `json:"faithfulness,omitempty"`
	RecallAt     int    `json:"recall_at,omitzero"`
	PrecisionAt  int    `json:"precision_at,omitzero"`
	NDCGAt       int    `json:"ndcg_at,omitzero"`
	MRR          bool   `json:"mrr,omitzero"`
	MacroF1      bool   `json:"macro_f1,omitzero"`
	Expr         string `json:"expr,omitempty"`
	Checker      string `json:"checker,omitempty"`

	Limits        []float64       `json:"scale,omitempty"`
	Levels        doc.Map[string] `json:"levels,omitempty"` // what a rating means, by the rating
	LowerIsBetter bool            `json:"lower_is_better,omitzero"`
	Capabilities  []string        `json:"capability,omitempty"` // none for all
}

// ScoreKind is the key that says what a score measures.
type ScoreKind string

// The kinds of score.
const (
	Rating       ScoreKind = "judge"
	Faithfulness ScoreKind = "faithfulness"
	Recall       ScoreKind = "recall_at"
	Precision    ScoreKind = "precision_at"
	NDCG         ScoreKind = "ndcg_at"
	MRR          ScoreKind = "mrr"
	MacroF1      ScoreKind = "macro_f1"
	ExprScore    ScoreKind = "expr"
	CheckerScore ScoreKind = "checker"
)

func (s Score) kinds() (kinds []ScoreKind) {
	note := func(given bool, kind ScoreKind) {
		if given {
			kinds = append(kinds, kind)
		}
	}
	note(s.Judge != "", Rating)
	note(s.Faithfulness, Faithfulness)
	note(s.RecallAt != 0, Recall)
	note(s.PrecisionAt != 0, Precision)
	note(s.NDCGAt != 0, NDCG)
	note(s.MRR, MRR)
	note(s.MacroF1, MacroF1)
	note(s.Expr != "", ExprScore)
	note(s.Checker != "", CheckerScore)
	return kinds
}

// Kind returns what the score measures, or "" if its definition does not say.
func (s Score) Kind() ScoreKind { return cmp.Or(s.kinds()...) }

// Judged reports whether measuring the score takes the judge.
func (s Score) Judged() bool { return s.Judge != "" || s.Faithfulness }

// HasJudgedScore reports whether any score takes the judge.
func (h *Header) HasJudgedScore() bool {
	return slices.ContainsFunc(h.Scores, func(s doc.Entry[Score]) bool { return s.Value.Judged() })
}

// OfRetrieval reports whether the score sets the retrieved passages against a case's relevant ones.
func (s Score) OfRetrieval() bool { return s.MRR || s.Depth() != 0 }

// Depth returns how many of the first passages count, or 0 for all.
func (s Score) Depth() int { return cmp.Or(s.RecallAt, s.PrecisionAt, s.NDCGAt) }

// Scale returns the range of the score's values.
func (s Score) Scale() stats.Scale {
	scale := stats.Scale{High: 1, LowerIsBetter: s.LowerIsBetter}
	if len(s.Limits) == 2 {
		scale.Low, scale.High = s.Limits[0], s.Limits[1]
	}
	return scale
}

// Applies reports whether the score is measured on a case, whose text must be at hand.
func (s Score) Applies(c *Case) bool {
	switch {
	case len(s.Capabilities) > 0 && !slices.Contains(s.Capabilities, c.Capability):
		return false
	case s.OfRetrieval():
		return slices.ContainsFunc(c.Relevant, func(p Relevance) bool { return p.Grade > 0 })
	case s.MacroF1:
		return c.Class() != nil
	}
	return true
}

// Class returns the condition that names the case's class: its one equals under must. It is nil if there is none.
func (c *Case) Class() (class *condition.Condition) {
	for i := range c.Must {
		if c.Must[i].Kind != condition.Equals {
			continue
		}
		if class != nil {
			return nil
		}
		class = &c.Must[i]
	}
	return class
}

// Relevance is a passage that a case should retrieve, and how much it matters.
type Relevance struct {
	ID    string
	Grade float64
}

// Relevant is written as a list of ids, which all have the grade 1, or as a mapping from id to grade.
type Relevant []Relevance

// DecodeNode implements doc.Decodable.
func (r *Relevant) DecodeNode(d *doc.Decoder, n *doc.Node) {
	var grades doc.Map[float64]
	if n.Kind == doc.Mapping {
		d.Decode(n, &grades)
	} else {
		var ids []string
		d.Decode(n, &ids)
		for _, id := range ids {
			grades = append(grades, doc.Entry[float64]{Name: id, Value: 1})
		}
	}
	seen := map[string]bool{}
	for _, grade := range grades {
		switch id := strings.TrimSpace(grade.Name); {
		case id == "" || grade.Value < 0:
			d.Fail(n, "relevant takes ids of passages, as [faq-1, faq-7], or their grades from 0 up, as {faq-1: 2}")
		case !seen[id]:
			seen[id] = true
			*r = append(*r, Relevance{id, grade.Value})
		}
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Relevant) UnmarshalJSON(data []byte) error { return doc.Unmarshal(data, r) }

// MarshalJSON writes a list if every grade is 1.
func (r Relevant) MarshalJSON() ([]byte, error) {
	grades := r.grades()
	if slices.ContainsFunc(r, func(p Relevance) bool { return p.Grade != 1 }) {
		return grades.MarshalJSON()
	}
	ids, err := doc.Marshal(grades.Names())
	return []byte(ids), err
}

func (r Relevant) grades() doc.Map[float64] {
	grades := make(doc.Map[float64], len(r))
	for i, p := range r {
		grades[i] = doc.Entry[float64]{Name: p.ID, Value: p.Grade}
	}
	return grades
}

// digestMember returns the passages as the last member of the object that a case's digest is of, or "" for none.
func (r Relevant) digestMember() doc.JSON {
	if len(r) == 0 {
		return ""
	}
	return `,"relevant":` + canonical(r.grades())
}

// checkScores reports the faults of the header's scores, and of the gate's limits on them, cost and latency.
func (h *Header) checkScores(ps *Problems, gate *doc.Node) {
	for _, score := range h.Scores {
		if err := h.checkScore(score.Name, score.Value); err != nil {
			ps.add(HeaderProblem(Error, "bad-score", score.Line, "the score %s: %v", score.Name, err))
		}
	}
	for _, limit := range h.Gate.Scores {
		score, declared := h.Scores.Get(limit.Name)
		switch width := score.Scale().Width(); {
		case !declared:
			ps.add(HeaderProblem(Error, "unknown-score", limit.Line, "the gate limits the unknown score %q; %s",
				limit.Name, fault.Suggest(limit.Name, h.Scores.Names())))
		case width > 0 && (limit.Value < 0 || limit.Value >= width):
			ps.add(HeaderProblem(Error, "bad-value", limit.Line,
				"the limit on %s is the largest drop that may ship, in its own units: from 0 up to %g", limit.Name, width))
		}
	}
	for key, ratio := range map[string]*float64{"cost": h.Gate.Cost, "latency": h.Gate.Latency} {
		if ratio != nil && *ratio <= 0 {
			ps.add(HeaderProblem(Error, "bad-value", gate.Get(key).Line,
				"%s is a multiple of the baseline's, above 0: 1.25 allows a quarter more", key))
		}
	}
}

var scoreName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]*$`)

func (h *Header) checkScore(name string, s Score) error {
	kinds, scale := s.kinds(), s.Scale()
	ownScale := s.Judge != "" || s.Expr != "" || s.Checker != ""
	switch {
	case !scoreName.MatchString(name):
		return errors.New("write its name with letters, digits and _ . @ - only")
	case len(kinds) == 0:
		return errors.New("say what it measures, with one of judge, faithfulness, " +
			"recall_at, precision_at, ndcg_at, mrr, macro_f1, expr and checker")
	case len(kinds) > 1:
		return fmt.Errorf("%s and %s are two scores; give each a name", kinds[0], kinds[1])
	case s.Depth() < 0:
		return fmt.Errorf("%s is the number of passages that count, 1 or more", kinds[0])
	case s.Limits != nil && (len(s.Limits) != 2 || scale.Low >= scale.High):
		return errors.New("scale is its lowest value and its highest, such as [1, 5]")
	case !ownScale && scale != stats.Scale{High: 1}:
		return fmt.Errorf("%s goes from 0 to 1, and higher is better; remove scale and lower_is_better", kinds[0])
	case len(s.Levels) > 0 && s.Judge == "":
		return errors.New("levels describe a judge's ratings; remove them")
	case s.Checker != "" && !h.Checkers.Has(s.Checker):
		return fmt.Errorf("the header names no checker %q; %s", s.Checker, fault.Suggest(s.Checker, h.Checkers.Names()))
	}
	for _, level := range s.Levels {
		if value, err := strconv.ParseFloat(level.Name, 64); err != nil || !scale.Holds(value) {
			return fmt.Errorf("the level %q is not a number on its scale of %s; give it a scale that has it", level.Name, scale)
		}
	}
	for _, capability := range s.Capabilities {
		if len(h.Capabilities) > 0 && !h.Capabilities.Has(capability) {
			return fmt.Errorf("there is no capability %q; %s", capability, fault.Suggest(capability, h.Capabilities.Names()))
		}
	}
	return nil
}
