package system

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/template"
)

// serviceStream joins the events of a user's own service into a reply.
type serviceStream struct {
	service *service
	events  *remote.Events
	parser  doc.JSONParser
	reply   Reply

	pieces []string
	size   int
	count  int  // of events
	opened bool // the events are of a format that marks its end
	ended  bool // that mark has come
	found  bool // some event has a value at the path
	late   bool // the last piece came with the mark of the end, or after it
}

func (s *service) readStream(events *remote.Events) (Reply, error) {
	stream := &serviceStream{service: s, events: events, parser: doc.JSONParser{Reply: true}}
	if err := events.Each(stream.take); err != nil {
		return Reply{}, err
	}
	if stream.ended {
		s.marksEnd.Store(true)
	} else if stream.count == 0 || stream.opened || s.streamEnd != "" || s.marksEnd.Load() {
		return Reply{}, remote.ErrBrokenOff
	}
	return stream.finish()
}

func (s *serviceStream) take(event remote.Event) (last bool, _ error) {
	s.count++
	data := string(event.Data)
	// Only text is left if the data is not JSON.
	root, err := s.parser.Parse(event.Data, 1)
	if errors.Is(err, doc.ErrTooManyValues) {
		return false, err
	}
	if err != nil {
		root = doc.Node{}
	}
	kind := strings.ToLower(cmp.Or(root.Either("type", "event").AsText(), event.Name))
	if reported := errorIn(&root); reported != "" || event.Name == "error" || kind == "error" || kind == "run_error" {
		return false, reportedError(cmp.Or(reported, data, "the stream reports an error"))
	}
	last = s.noteEnd(event.Name, kind, data, &root)
	switch {
	case strings.TrimSpace(data) == "[DONE]" || data == s.service.streamEnd:
	case !s.service.takesWhole():
		if err != nil && strings.HasPrefix(data, "{") { // a piece of the answer may be lost with it
			return false, remote.ErrBrokenOff
		}
		s.addAt(s.service.streamPath(), &root)
	case isTextEvent(event.Name):
		s.add(data)
	}
	if s.size > set.MaxCaseBytes {
		return false, errTooLarge
	}
	return last, nil
}

// noteEnd looks for the marks by which common formats open and end a stream. It reports
// whether nothing can follow; after most marks, sources or a usage still may.
func (s *serviceStream) noteEnd(name, kind, data string, root *doc.Node) (last bool) {
	if own := s.service.streamEnd; own != "" {
		s.ended = s.ended || name == own || strings.Contains(data, own)
		return false
	}
	choice := &doc.Node{}
	if choices := root.Either("choices", "candidates").AsList(); len(choices) > 0 {
		choice = &choices[0]
	}
	done := root.At("done").AsText()
	s.opened = s.opened || done == "false" || choice.At("delta") != nil || opensStream(kind)
	last = strings.TrimSpace(data) == "[DONE]"
	finished := choice.Either("finish_reason", "finishReason") != nil
	s.ended = s.ended || last || finished || done == "true" || endsStream(kind) || endsStream(strings.ToLower(name))
	reason := cmp.Or(choice.Either("finish_reason", "finishReason"), root.At("done_reason")).AsText()
	s.reply.Truncated = s.reply.Truncated || reason == "length" || reason == "MAX_TOKENS"
	return last
}

func opensStream(kind string) bool {
	return kind == "message_start" || kind == "response.created" || kind == "run_started"
}

func endsStream(kind string) bool {
	switch kind {
	case "done", "end", "finish", "complete", "completed", "close", "message_stop", "message_end",
		"response.completed", "run_finished":
		return true
	}
	return false
}

// isTextEvent tells the events whose whole data is part of the answer from pings, sources and the like.
func isTextEvent(name string) bool {
	switch strings.ToLower(name) {
	case "", "message", "data", "token", "text", "delta", "chunk", "content", "answer", "output":
		return true
	}
	return false
}

// addAt adds the value at the path, and the parts of a reply that are beside it or above.
func (s *serviceStream) addAt(path template.Path, root *doc.Node) {
	if piece := path.Find(root); piece != nil && piece.Kind != doc.Null {
		s.add(piece.AsText())
	}
	var extras Reply
	for depth := range len(path) {
		extras.readExtras(path[:depth].Find(root))
	}
	r := &s.reply
	r.ToolCalls = append(r.ToolCalls, extras.ToolCalls...)
	r.Context = append(r.Context, extras.Context...)
	r.State, r.Usage, r.Cost = cmp.Or(extras.State, r.State), cmp.Or(extras.Usage, r.Usage), cmp.Or(extras.Cost, r.Cost)
	for _, part := range extras.Unseen {
		r.markUnseen(part)
	}
	for _, call := range extras.ToolCalls {
		s.size += len(call.Name) + len(call.Args) + len(call.Result)
	}
	for _, passage := range extras.Context {
		s.size += len(passage.ID) + len(passage.Text)
	}
}

func (s *serviceStream) add(piece string) {
	s.found = true
	if piece == "" {
		return
	}
	if len(s.pieces) == 0 {
		s.reply.FirstTokenMS = milliseconds(s.events.Waited())
	}
	s.pieces = append(s.pieces, piece)
	s.late = s.ended
	s.size += len(piece)
}

func (s *serviceStream) finish() (Reply, error) {
	reply := s.reply
	if s.service.takesWhole() {
		reply.Unseen = textOnly("").Unseen
		switch {
		case len(s.pieces) > 1 && allAre(doc.Mapping, s.pieces):
			return Reply{}, fmt.Errorf("its events are JSON, so output must be the path of the text in each, such as %s",
				"delta or choices[0].delta.content")
		case allAre(doc.Text, s.pieces):
			s.pieces = mapped(s.pieces, func(piece string) string { return doc.JSON(strings.TrimSpace(piece)).Text() })
		}
	}
	if !s.found && len(reply.ToolCalls) == 0 {
		return Reply{}, fmt.Errorf("no event of the stream has anything at %s; set output to the path of the text in each",
			cmp.Or(s.service.output, string(PartOutput)))
	}
	reply.Output = joinPieces(s.pieces, s.late)
	return reply, nil
}

// allAre reports whether each text is JSON of that kind.
func allAre(kind doc.Kind, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		return !doc.IsJSON(text) || doc.JSON(strings.TrimSpace(text)).Kind() != kind
	})
}

// joinPieces knows the services that send all of the answer so far in each event, and
// those that repeat it whole at the end. Two pieces are too few to tell, unless the last is late.
func joinPieces(pieces []string, late bool) string {
	if len(pieces) < 2 || len(pieces) == 2 && !late {
		return strings.Join(pieces, "")
	}
	earlier, last := pieces[:len(pieces)-1], pieces[len(pieces)-1]
	growing := len(pieces) > 2 && len(pieces[0]) < len(pieces[1])
	for i, piece := range earlier {
		growing = growing && strings.HasPrefix(pieces[i+1], piece)
	}
	joined := strings.Join(earlier, "")
	if growing || joined == last {
		return last
	}
	return joined + last
}
