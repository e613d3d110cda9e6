package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// earlier returns what the other stored runs of a version found. own are the runs
// that the gate decides from. Smoke cases are left out if the baseline has the same
// fingerprint, since nothing then says which side a run was of.
func (rs *Records) earlier(cand, base set.Digest, own ...*result.Run) ([]decide.Earlier, error) {
	heads, err := rs.Store.Resumable()
	if err != nil || cand == "" {
		return nil, err
	}
	isOwn := func(head *result.Run) bool {
		return slices.ContainsFunc(own, func(r *result.Run) bool { return r != nil && r.ID == head.ID })
	}
	var found []decide.Earlier
	for _, head := range heads {
		// Nobody has seen a protected run that is unfinished or a shard, and a gate must not tell how it went.
		unseen := head.Drawer.Protected() && (head.Unfinished || head.Shard != result.Shard{})
		if head.System.Fingerprint != cand || head.Source != "" || isOwn(head) || unseen {
			continue
		}
		r, err := rs.readSoFar(head)
		if err != nil {
			return nil, err
		}
		corrected := slices.ContainsFunc(heads, func(other *result.Run) bool {
			return other.Regrades == r.ID && other.Rules > r.Rules && !other.Unfinished
		})
		dev := slices.DeleteFunc(r.Today(&rs.Set.Header, rs.Set.Runnable(set.Dev)), func(row result.Row) bool {
			c := rs.Set.Case(row.ID)
			matters := row.CriticalFailures() > 0 || row.Status == set.Smoke && base != cand
			return !matters || !rs.gradedAsToday(r, c) || corrected && check.Changed(r.Rules, &rs.Set.Header, c)
		})
		found = append(found, decide.Earlier{Run: r, Dev: dev, Critical: !corrected && rs.failedWhileProtected(r)})
	}
	return found, nil
}

// readSoFar is read, also for a run that was stopped.
func (rs *Records) readSoFar(head *result.Run) (*result.Run, error) {
	if !head.Unfinished {
		return rs.read(head)
	}
	if err := rs.Store.SoFar(head); err != nil && !errors.Is(err, result.ErrNoTrials) {
		return nil, err
	}
	rs.settle(head)
	return head, nil
}

// failedWhileProtected takes a protected run whole or not at all. If one changed
// case lifted its own failure, changing cases one by one would find which it was.
func (rs *Records) failedWhileProtected(r *result.Run) bool {
	if !r.Drawer.Protected() || len(rs.changesSince(r)) > 0 {
		return false
	}
	if r.Detailed() != nil {
		return r.Totals != nil && r.Totals.CriticalFailures > 0
	}
	return slices.ContainsFunc(r.Rows, func(row result.Row) bool { return row.CriticalFailures() > 0 })
}

// gradedAsToday reports whether all outside the cases that decides their verdicts is as the run had it.
func (rs *Records) gradedAsToday(r *result.Run, cases ...*set.Case) bool {
	judge, err := rs.todaysJudge()
	return !slices.ContainsFunc(check.Parts(rs.Set, cases, judge), func(part doc.Entry[set.Digest]) bool {
		used, ok := r.GraderParts.Get(part.Name)
		return ok && used != part.Value && (part.Name != "judge" || err == nil)
	})
}

// identifyJudge opens the header's judge for its digest alone, which takes no key and calls nothing.
func identifyJudge(s *set.Set) (*system.Instance, error) {
	if s.Header.Judge == "" {
		return nil, nil
	}
	judge, err := system.Open(context.Background(), s, s.Header.Judge, system.Options{Elsewhere: true})
	if err == nil {
		judge.Close()
	}
	return judge, err
}

// triedBefore warns of a version that was measured on these cases more than once.
func triedBefore(earlier []decide.Earlier, base, cand *result.Run) []string {
	var names []string
	for _, old := range earlier {
		r := old.Run
		if r.Drawer == cand.Drawer && r.Cases == cand.Cases && r.ID != base.ID && r.ID != cand.Regrades && r.Regrades == "" && r.Gate.Is(result.Candidate) {
			names = append(names, r.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("This version was the candidate of other gates on these cases (%s). Trying until it passes voids the gate's error rates.",
		phrase.List(names, 3))}
}
