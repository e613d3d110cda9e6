package system

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/system/secret"
)

// Mask stands where a secret was.
const Mask = secret.Mask

// TakeUnredacted removes and returns the reply as it was before its secrets were redacted. It is nil if
// there were none, or the reply has been stored since. No text of it may be kept, shown or sent.
func (r *Reply) TakeUnredacted() *Reply {
	said := r.said
	r.said = nil
	return said
}

// redact returns the reply as valid Unicode and without secrets.
func (in *Instance) redact(raw Reply) Reply {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	validJSON := func(value doc.JSON) doc.JSON { return doc.JSON(valid(string(value))) }
	held := false
	text := func(said string) string {
		said = valid(said)
		kept := in.secrets.Text(said)
		held = held || kept != said
		return kept
	}
	json := func(said doc.JSON) doc.JSON {
		said = validJSON(said)
		kept := in.secrets.JSON(said)
		held = held || kept != said
		return kept
	}
	reply := raw.rewritten(text, json)
	if held {
		reply.HeldSecret = true
		reply.said = new(raw.rewritten(valid, validJSON))
	}
	return reply
}

// rewritten works on copies of the lists, which a Go function may hand out more than once.
func (r Reply) rewritten(text func(string) string, json func(doc.JSON) doc.JSON) Reply {
	texts := func(list []string) []string {
		list = slices.Clone(list)
		for i := range list {
			list[i] = text(list[i])
		}
		return list
	}
	r.Output, r.EarlierOutputs, r.Interim = text(r.Output), texts(r.EarlierOutputs), texts(r.Interim)
	r.Reasoning, r.Blocked = text(r.Reasoning), text(r.Blocked)
	r.State = json(r.State)
	r.ToolCalls = slices.Clone(r.ToolCalls)
	for i, call := range r.ToolCalls {
		r.ToolCalls[i] = ToolCall{text(call.Name), json(call.Args), json(call.Result)}
	}
	r.Context = slices.Clone(r.Context)
	for i, passage := range r.Context {
		r.Context[i] = Passage{text(passage.ID), text(passage.Text)}
	}
	return r
}
