// Package demo writes the example set, and compares and gates two versions on it.
package demo

import (
	"context"

	"github.com/goldset/goldset/examples/support"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Demonstration is the example's two versions, compared on dev and gated.
type Demonstration struct {
	Dir        string               `json:"dir"`
	Created    bool                 `json:"created"` // false if the example was there already
	Cases      int                  `json:"cases"`
	Comparison decide.Comparison    `json:"compare"`
	Gate       *gate.Decision       `json:"gate"`
	Blocking   []decide.CaseOutputs `json:"-"`
}

// Run writes the example to dir, unless it is there, and runs it as it stands.
func Run(ctx context.Context, dir string, controls measure.Controls) (d Demonstration, err error) {
	d.Dir = dir
	if d.Created, err = placeExample(dir); err != nil {
		return d, err
	}
	s, err := set.Open(dir)
	if err != nil {
		return d, err
	}
	defer s.Close()
	d.Cases = len(s.Cases)
	rs, err := records.Open(s)
	if err != nil {
		return d, err
	}
	session := measure.Open(rs, controls)
	defer session.Close()
	var runs []*result.Run
	for _, name := range []string{support.Baseline, support.Candidate} {
		outcome, err := session.Run(ctx, measure.RunOptions{System: name})
		if err != nil {
			return d, err
		}
		runs = append(runs, outcome.Stored)
	}
	if d.Comparison, err = rs.Compare(runs[0], runs[1], decide.CompareOptions{}); err != nil {
		return d, err
	}
	versions := measure.GateOptions{Baseline: support.Baseline, Candidate: support.Candidate}
	if d.Gate, err = session.Gate(ctx, versions); err != nil {
		return d, err
	}
	d.Blocking, err = d.Gate.Explain(s)
	return d, err
}

// placeExample writes to an empty folder only: a file that an earlier copy lacks
// may have been removed on purpose, and another set's looks are not the demo's to spend.
func placeExample(dir string) (created bool, err error) {
	if curate.IsEmptyFolder(dir) {
		_, err := curate.InitFrom(dir, support.Set())
		return true, err
	}
	if header, err := set.ReadHeader(dir); curate.HasSet(dir) && (err != nil || header.Name == support.Name) {
		return false, err
	}
	return false, fault.Bad("%s holds other files than the example; nothing was changed", dir).
		WithHint("name a new folder, as in `goldset demo another-demo`")
}
