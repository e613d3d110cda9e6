package measure

import (
	"fmt"
	"iter"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// reuse starts the plan's run with the answers that an earlier run of the same version gave to the same inputs.
func (p *Plan) reuse(name string) error {
	s, r := p.session, p.runs[0]
	if p.drawer != set.Dev {
		return fault.Refused("--reuse is for dev: a look at %s measures afresh", p.drawer)
	}
	old, err := s.records.FindOnDev(name)
	if err != nil {
		return err
	}
	if old.System.Fingerprint != r.System.Fingerprint {
		s.warn(fmt.Sprintf("nothing is reused, since %s is not the version that ran in %s", r.System.Name, old.Name))
		return nil
	}
	if _, err := s.records.Store.LogPath(old); err != nil {
		return err
	}
	if r.System.Type == string(set.HTTP) && r.System.Version == "" {
		s.warn(fmt.Sprintf("%s has no version, so nothing shows whether the service has changed since %s",
			r.System.Name, old.Date()))
	}
	asked := result.ByID(old.Rows)
	var unchanged []*set.Case
	sameUser := old.User.Fingerprint == r.User.Fingerprint
	if !sameUser && old.User.Fingerprint != "" && r.User.Fingerprint != "" {
		s.warn(fmt.Sprintf("no conversation with the simulated user is reused, since %s had another", old.Name))
	}
	for _, c := range p.cases {
		if row, ran := asked[c.ID]; ran && row.InputDigest == c.InputDigest && (sameUser || !c.HasUser()) {
			unchanged = append(unchanged, c)
		}
	}
	r.Reuses = old.ID
	p.copied = func(yield func(*result.Transcript, error) bool) {
		for t, err := range ungraded(s.records.Store.Transcripts(old), unchanged) {
			if err == nil && (t.Reply == nil || t.Repeat >= r.Repeats) {
				continue
			}
			if err == nil {
				t.Reused = true
			}
			if !yield(t, err) {
				return
			}
		}
	}
	return nil
}

type transcripts = iter.Seq2[*result.Transcript, error]

// ungraded yields the transcripts of those cases, less their grades and what judging them cost.
func ungraded(all transcripts, cases []*set.Case) transcripts {
	wanted := map[string]bool{}
	for _, c := range cases {
		wanted[c.ID] = true
	}
	return func(yield func(*result.Transcript, error) bool) {
		for t, err := range all {
			if err != nil {
				yield(nil, err)
				return
			}
			if t.Reply != nil {
				t.Grade = check.Grade{}
			}
			t.Wasted.JudgeCost, t.Wasted.JudgeTokens, t.Wasted.JudgeCalls = nil, system.Usage{}, 0
			if wanted[t.Case] && !yield(t, nil) {
				return
			}
		}
	}
}
