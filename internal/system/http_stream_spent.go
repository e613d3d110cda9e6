package system

import (
	"cmp"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// streamedSpend adds up the usage and cost in a service's events. Those that it passes on from
// a model are of one call, of which a tool loop has several. Any other is the total so far.
type streamedSpend struct {
	earlier, latest Reply
}

func (s *streamedSpend) add(root *doc.Node, reported Reply) {
	if reported.Usage == (Usage{}) && reported.Cost == nil {
		return
	}
	kind := root.At("type").AsText()
	ofOneCall := root.At("choices") != nil || kind == "message_start" || kind == "message_delta" ||
		strings.HasPrefix(kind, "response.")
	if !ofOneCall {
		s.earlier, s.latest = Reply{}, s.total()
	}
	had, got := s.latest.Usage, reported.Usage
	if got.Input == 0 { // Anthropic counts the input in the first event, and the output in the last
		got.Input, got.Cached, got.CacheWritten = had.Input, had.Cached, had.CacheWritten
	}
	got.Output = cmp.Or(got.Output, had.Output)
	s.latest.Usage = got
	s.latest.Cost = cmp.Or(reported.Cost, s.latest.Cost)
}

// addPart is for LangChain, whose chunks each have a part of the usage.
func (s *streamedSpend) addPart(usage Usage) { s.latest.Usage = s.latest.Usage.Plus(usage) }

func (s *streamedSpend) beginCall() { s.earlier, s.latest = s.total(), Reply{} }

func (s *streamedSpend) total() Reply {
	return Reply{Usage: s.earlier.Usage.Plus(s.latest.Usage), Cost: plusCost(s.earlier.Cost, s.latest.Cost)}
}
