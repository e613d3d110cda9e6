package system

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/system/remote"
)

// progress is how much of a reply has come. It differs after any event that adds to the reply.
type progress struct {
	pieces, size int
	usage        Usage
}

func (s *serviceStream) progress() progress {
	return progress{len(s.pieces), s.size, s.spend.latest.Usage}
}

// noteEnd looks for the marks that open and end a stream, in an event that has been added to the reply.
// It reports whether nothing can follow; after most marks, sources or a usage still may.
func (s *serviceStream) noteEnd(name, kind, data string, root *doc.Node, before progress) (last bool) {
	own := s.service.spec.StreamEnd
	choice := firstChoice(root)
	done := root.At("done").AsText()
	reason := choice.Either("finish_reason", "finishReason").AsText()
	opens := done == "false" || opensStream(kind)
	s.opened = s.opened || opens || choice.At("delta") != nil

	hasText := len(s.pieces) > before.pieces
	goesOn := hasText && (s.calling || done == "false" || own != "" && (!s.unlike || before.pieces == 0))
	if opensStream(kind) || goesOn { // the mark was that of a step, so another is due
		s.ended, s.calling = false, false
	}
	endsInCalls := reason == "tool_calls" || reason == "function_call"
	s.roundOver = s.roundOver || endsInCalls
	isDone := strings.TrimSpace(data) == "[DONE]"
	s.done = s.done || isDone
	var marked, sure bool
	if own != "" {
		marked = s.service.isOwnEnd(name, kind, data, root)
		sure = marked
	} else {
		last = isDone && !s.roundOver // an app may pass on the [DONE] of each round
		sure = isDone || reason != "" || endsStream(kind) || endsStream(strings.ToLower(name)) ||
			done == "true" && (kind == "" || s.opened) // else it may be a step that is done
		marked = sure || done == "true"
	}
	if marked {
		s.ended, s.calling = true, endsInCalls
	}
	if marked || !s.ended || s.progress() != before {
		s.whole = s.ended && !s.calling && (s.found || isDone) && (sure || s.whole && !hasText)
		s.events.SetWhole(s.whole)
	}
	if s.whole && own != "" && (name == own || data == own && !isWords(own)) {
		s.events.EndSoon()
	}
	return last
}

// checkEnd returns an error if a stream that has no more events has broken off.
func (s *serviceStream) checkEnd() error {
	service := s.service
	if s.done {
		service.sendsDone.Store(true)
	} else if s.awaitsTools && service.sendsDone.Load() && service.spec.StreamEnd == "" {
		return fmt.Errorf("%w: it stopped after a round of tool calls, without its usual [DONE]", remote.ErrBrokenOff)
	}
	if s.ended {
		if !service.marksEnd.Swap(true) && service.unmarked.Load() && service.spec.StreamEnd == "" {
			service.client.Warn("this service marks the end of its streams, but earlier ones had no mark and were " +
				"taken as whole; their answers may be cut short, so set stream_end and run again")
		}
		return nil
	}
	if stray := s.events.Stray; stray != "" && !endsStream(strings.ToLower(stray)) {
		return fmt.Errorf("%w: %s", remote.ErrBrokenOff, stray)
	}
	if s.count == 0 || s.opened || service.spec.StreamEnd != "" {
		return remote.ErrBrokenOff
	}
	service.unmarked.Store(true) // first, so that a stream that ends meanwhile either warns of this one or fails it
	if service.marksEnd.Load() {
		return remote.ErrBrokenOff
	}
	return nil
}

// isOwnEnd reports whether an event has the mark that stream_end names. Plain words may be in
// the answer too, so they count only outside it, and only as whole words.
func (s *service) isOwnEnd(name, kind, data string, root *doc.Node) bool {
	own := s.spec.StreamEnd
	if name == own || data == own {
		return true
	}
	if !strings.Contains(data, own) || kind == "finish-step" && !strings.Contains(own, kind) {
		return false
	}
	words := strings.Trim(own, `": `)
	switch piece := s.streamPath().Find(root); {
	case !isWords(words):
		return true
	case root.Scalar():
		isAnswer := s.takesWhole() && isTextEvent(name)
		return !isAnswer && hasWords(data, words)
	case piece.AsText() == "" && strings.Contains(kind, strings.ToLower(words)):
		return true
	case piece.Is(doc.Text):
		return mentions(root, piece, words) || piece.Text == words && words == strings.ToUpper(words)
	}
	return mentions(root, nil, words)
}

// mentions reports whether the words are in a value or its key, other than the piece of the answer or one that says no.
func mentions(n, piece *doc.Node, words string) bool {
	if n == piece || n.Kind == doc.Null || n.Scalar() && (n.Text == "" || n.Text == "false") {
		return false
	}
	for i := range n.Items {
		if mentions(&n.Items[i], piece, words) {
			return true
		}
	}
	return hasWords(n.Key, words) || hasWords(n.Text, words)
}

// isWords tells a mark that prose could hold from one such as <END> or "done": true.
func isWords(mark string) bool {
	return strings.ContainsFunc(mark, unicode.IsLetter) && !strings.ContainsAny(mark, `"<>[]{}|#*$`)
}

func hasWords(text, words string) bool {
	spaced := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), " ") + " "
	}
	return strings.Contains(text, words) && strings.Contains(spaced(text), spaced(words))
}

func opensStream(kind string) bool {
	return kind == "message_start" || kind == "response.created" || kind == "run_started" || kind == "start-step"
}

func endsStream(kind string) bool {
	switch kind {
	case "done", "end", "finish", "complete", "completed", "close", "message_stop", "message_end",
		"response.completed", "response.incomplete", "run_finished":
		return true
	}
	return false
}
