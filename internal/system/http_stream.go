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

// The values of stream_text.
const (
	streamPieces = "pieces" // each event has only what is new
	streamWhole  = "whole"  // the last event with any text has all of the answer
)

// serviceStream joins the events of a user's own service into a reply.
type serviceStream struct {
	service *service
	events  *remote.Events
	reply   Reply
	calls   streamedCalls
	spend   streamedSpend

	pieces   []string
	thoughts strings.Builder
	failure  error // of an ending that is no whole answer's; the usage may still follow it
	size     int
	count    int  // of events
	opened   bool // the events are of a format that marks its end
	ended    bool // that mark has come
	calling  bool // it is the end of a round of tool calls, which another round may follow
	whole    bool // it is plainly the end of the answer, and no text has followed it
	found    bool // some event has a value at the path

	awaitsTools bool // the model's latest response has asked for tools
	roundOver   bool // and has given that as its finish_reason
	done        bool // [DONE] has come since that response began
	fromModel   bool // the path has led to the chunks of LangChain's model, which those of a chain repeat

	form    string // of the event that had the last piece
	unlike  bool   // that differs from the form of the one before
	isDelta bool   // the path or some event says that a piece is only what is new
	isKnown bool   // the events are those of an API that never repeats a piece
}

func (s *service) readStream(events *remote.Events) (Reply, error) {
	stream := &serviceStream{service: s, events: events}
	stream.isDelta = slices.Contains(s.path, "delta")
	err := events.Each(stream.take)
	if err = cmp.Or(stream.failure, err); err == nil {
		err = stream.checkEnd()
	}
	if errors.Is(err, remote.ErrBrokenOff) && stream.count == 0 && events.Stray != "" {
		err = fmt.Errorf("%w: no line begins with data:, and the last is: %s", remote.ErrBrokenOff, events.Stray)
	}
	reply, unreadable := stream.finish() // also after an error, since what came before may match a never
	return reply, cmp.Or(err, unreadable)
}

func (s *serviceStream) take(event remote.Event) (last bool, _ error) {
	s.count++
	data := string(event.Data)
	// Only text is left if the data is not JSON.
	root, err := doc.ParseReplyJSON(event.Data)
	if errors.Is(err, doc.ErrTooManyValues) {
		return false, err
	}
	if err != nil {
		root = doc.Node{}
	}
	kind := strings.ToLower(cmp.Or(root.Either("type", "event").AsText(), event.Name))
	failed := event.Name == "error" || kind == "error" || kind == "run_error" || root.At("object").AsText() == "error"
	if reported := errorIn(&root); reported != "" || failed {
		s.addExtras(s.service.streamPath(), &root)
		return false, reportedError(cmp.Or(reported, data, "the stream reports an error"))
	}
	if kind == "abort" {
		return false, fmt.Errorf("%w: %s", remote.ErrBrokenOff, data)
	}
	if s.beginsModelCall(kind, &root) {
		s.spend.beginCall()
		s.calls.asked.forgetIDs()
		s.ended, s.calling, s.awaitsTools, s.roundOver, s.done = false, false, false, false, false
	}
	before := s.progress()
	s.failure = cmp.Or(s.failure, s.service.readEnding(&root, &s.reply))
	label := strings.ToLower(event.Name) + " " + kind
	switch {
	case strings.TrimSpace(data) == "[DONE]" || data == s.service.spec.StreamEnd:
	case s.fromModel && kind == "on_chain_stream":
	case !s.service.takesWhole():
		if err != nil && strings.HasPrefix(data, "{") { // a piece of the answer may be lost with it
			return false, remote.ErrBrokenOff
		}
		s.addEvent(&root, label, len(data))
	case isTextEvent(event.Name):
		s.add(data, label)
	}
	if s.size > set.MaxCaseBytes {
		return false, errTooLarge
	}
	return s.noteEnd(event.Name, kind, data, &root, before), nil
}

// addEvent adds all that an event of so many bytes has for the reply.
func (s *serviceStream) addEvent(root *doc.Node, label string, size int) {
	path, asked := s.service.streamPath(), len(s.calls.asked.calls)
	chunk := langChainChunkAt(path, root)
	if chunk != nil {
		s.fromModel = s.fromModel || strings.HasSuffix(label, "on_chat_model_stream")
		s.takeLangChains(chunk)
	}
	s.addAt(path, root, label) // before the calls are taken out, since the path may lead to one's arguments
	if s.calls.take(label, root, chunk) {
		s.size += size
	}
	s.awaitsTools = s.awaitsTools || len(s.calls.asked.calls) > asked
	s.addExtras(path, root)
}

// beginsModelCall reports whether an event that is passed on from a model is the first of a response.
func (s *serviceStream) beginsModelCall(kind string, root *doc.Node) bool {
	nextRound := s.roundOver && (addsToAnswer(root) || s.done && firstChoice(root).At("delta", "role") != nil)
	return kind == "message_start" || kind == "response.created" || nextRound
}

// takeLangChains reads a chunk's ending and usage, and makes plain text of a content that is a list of blocks.
func (s *serviceStream) takeLangChains(chunk *doc.Node) {
	s.failure = cmp.Or(s.failure, s.service.readEnding(chunk, &s.reply))
	s.spend.addPart(usageIn(chunk.At("usage_metadata")))
	path := s.service.streamPath()
	if content := chunk.At("content"); content.Is(doc.List) && path[len(path)-1] == "content" {
		var blocks sdkReply
		blocks.readBlocks(content, false)
		s.thoughts.WriteString(blocks.reasoning.String())
		s.size += blocks.reasoning.Len()
		chunk.Put([]string{"content"}, doc.Node{Kind: doc.Text, Text: blocks.text.String()})
	}
}

// langChainChunkAt returns the message of LangChain's that a path leads through, or nil.
func langChainChunkAt(path template.Path, root *doc.Node) *doc.Node {
	for depth := range len(path) {
		if n := path[:depth].Find(root); n.Get("tool_call_chunks") != nil || n.At("type").AsText() == "AIMessageChunk" {
			return n
		}
	}
	return nil
}

// addsToAnswer reports whether a chunk of a chat completion has text or a piece of a tool call.
func addsToAnswer(chunk *doc.Node) bool {
	delta := firstChoice(chunk).At("delta")
	return delta.Either("content") != nil || len(delta.At("tool_calls").AsList()) > 0
}

// isTextEvent tells the events whose whole data is part of the answer from pings, sources and the like.
func isTextEvent(name string) bool {
	switch strings.ToLower(name) {
	case "", "message", "data", "token", "text", "delta", "chunk", "content", "answer", "output":
		return true
	}
	return false
}

// addAt adds the value at the path to the answer, unless the event's label, its name and type, says it is not that.
func (s *serviceStream) addAt(path template.Path, root *doc.Node, label string) {
	switch piece := path.Find(root).At(); {
	case piece == nil, isAboutCall(label), containsAny(label, "_call_", "state_delta"):
	case containsAny(label, "reasoning", "thinking", "thought"):
		s.thoughts.WriteString(piece.AsText())
		s.size += len(piece.AsText())
	default:
		s.isDelta = s.isDelta || strings.Contains(label, "delta")
		s.isKnown = s.isKnown || len(s.pieces) == 0 && s.service.isKnownAPI(root)
		s.add(piece.AsText(), label+" "+root.At("done").AsText())
	}
}

// isKnownAPI reports whether an event and the path in it are those of Ollama, OpenAI or Gemini.
func (s *service) isKnownAPI(root *doc.Node) bool {
	switch s.spec.Output {
	case "choices[0].delta.content", "choices[0].text", "candidates[0].content.parts[0].text":
		return true
	}
	return s.hasOllamasPath() && root.At("model") != nil && root.At("done") != nil
}

// addExtras adds the parts of a reply that are beside the path's end, or above it.
func (s *serviceStream) addExtras(path template.Path, root *doc.Node) {
	var extras Reply
	for depth := range len(path) {
		extras.readExtras(path[:depth].Find(root))
	}
	switch kind := root.At("type").AsText(); { // some have their usage further down
	case strings.HasPrefix(kind, "response."):
		extras.readExtras(root.At("response"))
	case kind == "message_start":
		extras.readExtras(root.At("message"))
	case root.At("messageMetadata") != nil:
		extras.readExtras(root.At("messageMetadata"))
	}
	s.spend.add(root, extras)
	r := &s.reply
	r.ToolCalls = append(r.ToolCalls, extras.ToolCalls...)
	r.Context = append(r.Context, extras.Context...)
	r.State = cmp.Or(extras.State, r.State)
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

func (s *serviceStream) add(piece, form string) {
	s.found = true
	if piece == "" {
		return
	}
	if len(s.pieces) == 0 {
		s.reply.FirstTokenMS = milliseconds(s.events.Waited())
	}
	s.pieces = append(s.pieces, piece)
	s.form, s.unlike = form, form != s.form
	s.size += len(piece)
}

func (s *serviceStream) finish() (Reply, error) {
	reply, spent := s.reply, s.spend.total()
	reply.Usage, reply.Cost = spent.Usage, spent.Cost
	s.calls.addTo(&reply)
	reply.Reasoning = s.thoughts.String()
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
	if !s.found && len(reply.ToolCalls) == 0 && reply.Blocked == "" {
		return reply, fmt.Errorf("no event of the stream has anything at %s; set output to the path of the text in each",
			cmp.Or(s.service.spec.Output, string(PartOutput)))
	}
	reply.Output = s.joinPieces()
	return reply, nil
}

// allAre reports whether each text is JSON of that kind.
func allAre(kind doc.Kind, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		return !doc.IsJSON(text) || doc.JSON(strings.TrimSpace(text)).Kind() != kind
	})
}

// joinPieces knows the services that send all of the answer so far in each event, and those that repeat it whole
// at the end. The text alone cannot show a repeat, since the tokens 1, 0 and 10 look like one.
func (s *serviceStream) joinPieces() string {
	const longestToken = 20 // bytes
	pieces := s.pieces
	told := s.service.spec.StreamText
	if told == streamWhole && len(pieces) > 0 {
		return pieces[len(pieces)-1]
	}
	if len(pieces) < 2 || told == streamPieces || s.isKnown {
		return strings.Join(pieces, "")
	}
	earlier, last := pieces[:len(pieces)-1], pieces[len(pieces)-1]
	growing := !s.isDelta && len(pieces) > 2 && len(pieces[0]) < len(pieces[1])
	for i, piece := range earlier {
		growing = growing && strings.HasPrefix(pieces[i+1], piece)
	}
	joined := strings.Join(earlier, "")
	mayRepeat := s.unlike || !s.isDelta && len(earlier) > 1 && len(last) > longestToken
	if growing || mayRepeat && joined == last {
		return last
	}
	return joined + last
}
