package measure

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/result"
)

// PlanMerge plans the run that joins some shards. One name alone, a system's or one
// that the shards share, means the latest of each of its shards.
func (s *Session) PlanMerge(names []string, name string) (*RunPlan, error) {
	store := s.records.Store
	shards, err := store.FindShards(names)
	if err != nil {
		return nil, err
	}
	merged, err := result.Merge(shards)
	if err != nil {
		return nil, err
	}
	merged.Name = cmp.Or(name, merged.Name)
	p := &Plan{session: s, drawer: merged.Drawer}
	p.add(merged, nil)
	lacksLog := func(shard *result.Run) bool {
		_, err := store.LogPath(shard)
		return err != nil
	}
	if slices.ContainsFunc(shards, lacksLog) {
		return &RunPlan{Plan: p, run: merged}, nil // a log of some shards would pass for the whole
	}
	p.copied = func(yield func(*result.Transcript, error) bool) {
		for _, shard := range shards {
			for t, err := range store.Transcripts(shard) {
				if !yield(t, err) {
					return
				}
			}
		}
	}
	return &RunPlan{Plan: p, run: merged}, nil
}
