// Package check grades a trial: it takes a case's conditions from the cheapest to the dearest, runs the
// checkers and the judge, and lets nothing pass without evidence.
package check

import (
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/system"
)

// Verdict is how a trial, or one condition in it, ended.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "pass"
	Fail    Verdict = "fail"
	Pending Verdict = "pending" // waits for a person's label
	Error   Verdict = "error"   // no usable answer from the system, the judge or a checker
	Skipped Verdict = "skipped" // a condition that could no longer change the trial's grade
)

// Grade is what checking one reply found.
type Grade struct {
	Verdict    Verdict        `json:"verdict"`
	Conditions []Outcome      `json:"conditions,omitempty"`
	Error      string         `json:"error,omitempty"` // why the verdict is Error
	Scores     doc.Map[Score] `json:"scores,omitzero"`
	Judge      JudgeUse       `json:"judge,omitzero"`
}

// Outcome is the verdict on one condition. A never condition passes when it does not match.
type Outcome struct {
	Condition string                  `json:"condition"` // as its String words it
	Never     bool                    `json:"never,omitempty"`
	Criterion string                  `json:"criterion,omitempty"`
	Blocking  bool                    `json:"blocking,omitempty"`
	Judged    bool                    `json:"judged,omitempty"`
	Verdict   Verdict                 `json:"verdict"`
	Detail    string                  `json:"detail,omitempty"` // what was found instead, or the judge's reason
	Fields    []condition.FieldResult `json:"fields,omitempty"`
}

// JudgeUse is what judging one reply took. Cached verdicts take nothing.
type JudgeUse struct {
	Calls int          `json:"calls,omitempty"`
	Usage system.Usage `json:"usage,omitzero"`
	Cost  *float64     `json:"cost,omitempty"` // nil if unknown
}
