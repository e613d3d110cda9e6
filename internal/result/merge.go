package result

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

// Holds reports whether a case falls in the shard. That depends on its id alone.
func (s Shard) Holds(caseID string) bool {
	if s.Count == 0 {
		return true
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(caseID))
	// FNV's low bits follow the last characters too closely for ids that count up.
	mixed := (hash.Sum64() ^ hash.Sum64()>>32) * 0x9e3779b97f4a7c15 >> 32
	return int(mixed%uint64(s.Count)) == s.Index-1
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	const most = 10_000
	index, count, _ := strings.Cut(text, "/")
	var s Shard
	s.Index, _ = strconv.Atoi(strings.TrimSpace(index))
	s.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s.Index < 1 || s.Index > s.Count || s.Count > most {
		return Shard{}, fault.Bad("the shard %q is not I/N, with I from 1 to N and N at most 10,000", text)
	}
	return s, nil
}

// Merge joins the shards of a run into the run that would have been made unsharded.
func Merge(shards []*Run) (*Run, error) {
	if err := checkShards(shards); err != nil {
		return nil, err
	}
	first := slices.MinFunc(shards, byAge)
	merged := *first
	fresh := New(first.System, first.Drawer)
	merged.ID, merged.Name, merged.Clock = fresh.ID, fresh.Name, fresh.Clock
	merged.Shard = Shard{}
	merged.Resumes, merged.Log = "", ""
	merged.Rows, merged.Spend = nil, Spend{}
	for _, shard := range shards {
		merged.Rows = append(merged.Rows, shard.Rows...)
		merged.Spend.Add(shard.Spend)
		merged.Rules = min(merged.Rules, shard.Rules)
	}
	slices.SortFunc(merged.Rows, byCaseID)
	merged.Criteria = mergeParts(shards, func(r *Run) Parts { return r.Criteria })
	merged.Fields = mergeParts(shards, func(r *Run) Parts { return r.Fields })
	merged.UpdateTotals()
	return &merged, nil
}

func checkShards(shards []*Run) error {
	first := shards[0]
	seen := map[int]*Run{}
	for _, shard := range shards {
		if shard.Shard.Count == 0 {
			return fault.Refused("%s is not a shard", shard.Name).WithHint("shards come from `goldset run --shard I/N`")
		}
		if what := shard.differenceFrom(first); what != "" {
			return fault.Refused("%s and %s are not shards of one run: they differ in %s", first.Name, shard.Name, what)
		}
		if other := seen[shard.Shard.Index]; other != nil {
			return fault.Refused("shard %s is there twice: %s and %s", shard.Shard, other.Name, shard.Name)
		}
		if err := shard.RequireRows(); err != nil {
			return err
		}
		seen[shard.Shard.Index] = shard
	}
	var missing []string
	for index := 1; index <= first.Shard.Count; index++ {
		if seen[index] == nil {
			missing = append(missing, Shard{index, first.Shard.Count}.String())
		}
	}
	if len(missing) > 0 {
		return fault.Refused("shards are missing: %s", phrase.List(missing, 10))
	}
	return nil
}

func (r *Run) differenceFrom(other *Run) string {
	switch {
	case r.Shard.Count != other.Shard.Count:
		return "the number of shards"
	case r.System.Fingerprint != other.System.Fingerprint:
		return "the system's version"
	case r.Drawer != other.Drawer || r.Cases != other.Cases || !reflect.DeepEqual(r.Filter, other.Filter):
		return "their cases"
	case r.User.Fingerprint != other.User.Fingerprint:
		return "the simulated user"
	case r.Grader != other.Grader:
		return "the grader"
	case !r.SameScores(other):
		return "their scores"
	case r.Repeats != other.Repeats:
		return "repeats"
	case !r.SameLook(other) || r.VerdictOnly() != other.VerdictOnly():
		return "their look"
	}
	return ""
}

// SameLook reports whether two runs were made under one look, or both under none.
func (r *Run) SameLook(other *Run) bool {
	if r.Look == nil || other.Look == nil {
		return r.Look == other.Look
	}
	return r.Look.ID == other.Look.ID
}

func byCaseID(a, b Row) int { return cmp.Compare(a.ID, b.ID) }

func mergeParts(shards []*Run, partsOf func(*Run) Parts) Parts {
	rows := map[string][]Row{}
	for _, shard := range shards {
		for _, part := range partsOf(shard) {
			rows[part.Name] = append(rows[part.Name], part.Value...)
		}
	}
	for _, part := range rows {
		slices.SortFunc(part, byCaseID)
	}
	return sortedByName(rows)
}
