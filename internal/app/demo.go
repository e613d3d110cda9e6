package app

import (
	"context"

	"github.com/goldset/goldset/examples/support"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Demonstration is the example's two versions, compared on dev and gated.
type Demonstration struct {
	Dir        string               `json:"dir"`
	Created    bool                 `json:"created"` // false if the example was there already
	Cases      int                  `json:"cases"`
	Comparison decide.Comparison    `json:"compare"`
	Gate       *Gated               `json:"gate"`
	Blocking   []decide.CaseOutputs `json:"-"`
}

// Demo writes the example to dir, unless it is there, and runs it as it stands.
func Demo(ctx context.Context, dir string, controls Controls) (d Demonstration, err error) {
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
	var runs [2]*result.Run
	for i, name := range []string{support.Baseline, support.Candidate} {
		if runs[i], err = Run(ctx, s, RunOptions{System: name, Controls: controls}); err != nil {
			return d, err
		}
	}
	records, err := OpenRecords(s)
	if err != nil {
		return d, err
	}
	if d.Comparison, err = records.Compare(runs[0], runs[1], decide.CompareOptions{}); err != nil {
		return d, err
	}
	if d.Gate, err = Gate(ctx, s, GateOptions{Baseline: support.Baseline, Candidate: support.Candidate, Controls: controls}); err != nil {
		return d, err
	}
	d.Blocking, err = records.ExplainBlockers(d.Gate)
	return d, err
}

// placeExample writes to a vacant folder only: a file that an earlier copy lacks
// may have been removed on purpose, and another set's looks are not the demo's to spend.
func placeExample(dir string) (created bool, err error) {
	if curate.Vacant(dir) {
		_, err := curate.InitFrom(dir, support.Set())
		return true, err
	}
	if header, err := set.ReadHeader(dir); curate.HasSet(dir) && (err != nil || header.Name == support.Name) {
		return false, err
	}
	return false, fault.Bad("%s holds other files than the example; nothing was changed", dir).
		WithHint("name a new folder, as in `goldset demo another-demo`")
}
