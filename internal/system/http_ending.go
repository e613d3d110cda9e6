package system

import (
	"cmp"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
)

// firstChoice returns the answer of a response or an event that is shaped as a model's, or nil.
func firstChoice(root *doc.Node) *doc.Node {
	if choices := root.Either("choices", "candidates").AsList(); len(choices) > 0 {
		return &choices[0]
	}
	return nil
}

// endingIn reads why the model behind a service stopped, where the service passes that on. Outside a choice
// the same names may hold the service's own words, so there only a known one counts.
func endingIn(root *doc.Node) (ending provider.Ending, reason string) {
	if reason = firstChoice(root).Either("finish_reason", "finishReason").AsText(); reason != "" {
		return provider.EndingOf(reason), reason
	}
	reason = cmp.Or(root.Either("done_reason", "finish_reason", "finishReason", "stop_reason"),
		root.At("delta", "stop_reason"), root.At("incomplete_details", "reason"),
		root.At("response_metadata").Either("finish_reason", "stop_reason"), // LangChain's
		root.At("response", "incomplete_details", "reason")).AsText()
	if kind := root.At("type").AsText(); kind == "response.failed" || kind == "response.incomplete" {
		reason = cmp.Or(reason, strings.TrimPrefix(kind, "response."))
	}
	if ending = provider.EndingOf(reason); ending == provider.Unknown {
		return provider.Finished, ""
	}
	return ending, reason
}

// readEnding marks a reply as cut off or blocked, and returns an error if it is no whole answer.
func (s *service) readEnding(root *doc.Node, reply *Reply) error {
	switch ending, reason := endingIn(root); {
	case ending == provider.CutOff:
		reply.Truncated = true
	case ending == provider.Blocked:
		reply.Blocked = reason
	case ending == provider.Failed:
		return reportedError(incomplete(provider.Step{Ending: ending, Reason: reason}).Error())
	case ending == provider.Unknown && !isNormalEnding(reason, s.spec.NormalEndings):
		return incomplete(provider.Step{Ending: ending, Reason: reason})
	}
	return nil
}
