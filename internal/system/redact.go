package system

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/secret"
)

// Mask stands where a secret was.
const Mask = secret.Mask

// TakeUnredacted removes and returns the reply as it was before its secrets were redacted. It is nil
// if there were none, or the reply has been stored since. No text of it may be kept, shown or sent.
func (r *Reply) TakeUnredacted() *Reply {
	unredacted := r.unredacted
	r.unredacted = nil
	return unredacted
}

// redact returns the reply as valid Unicode and without secrets.
func (in *Instance) redact(raw Reply) Reply {
	heldSecret := false
	reply := raw.rewritten(func(text string) string {
		text = validUTF8(text)
		kept := in.secrets.Text(text)
		heldSecret = heldSecret || kept != text
		return kept
	})
	if heldSecret {
		reply.HeldSecret = true
		reply.unredacted = new(raw.rewritten(validUTF8))
	}
	return reply
}

// rewritten returns the reply with every text and JSON value in it changed. It works
// on copies of the lists, which a Go function may hand out more than once.
func (r Reply) rewritten(change func(string) string) Reply {
	r.Output = change(r.Output)
	r.Reasoning = change(r.Reasoning)
	r.Blocked = change(r.Blocked)
	r.State = rewriteJSON(r.State, change)
	r.EarlierOutputs = mapped(r.EarlierOutputs, change)
	r.Interim = mapped(r.Interim, change)
	r.ToolCalls = mapped(r.ToolCalls, func(c ToolCall) ToolCall {
		return ToolCall{Name: change(c.Name), Args: rewriteJSON(c.Args, change), Result: rewriteJSON(c.Result, change)}
	})
	r.Context = mapped(r.Context, func(p Passage) Passage { return Passage{change(p.ID), change(p.Text)} })
	r.Events = mapped(r.Events, func(e Event) Event {
		return Event{e.Kind, mapped(e.Changes, func(c Change) Change {
			return Change{change(c.Path), rewriteJSON(c.From, change), rewriteJSON(c.To, change)}
		})}
	})
	if r.User != nil {
		user := *r.User
		user.Messages, user.Parting = mapped(user.Messages, change), change(user.Parting)
		r.User = &user
	}
	return r
}

// rewriteJSON changes the text of a value. If that breaks it, the result is that text as a string.
func rewriteJSON(value doc.JSON, change func(string) string) doc.JSON {
	text := change(string(value))
	if text != string(value) && !doc.IsJSON(text) {
		return doc.Quote(text)
	}
	return doc.JSON(text)
}

// mapped returns a new list, or nil for an empty one.
func mapped[From, To any](list []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(list))
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}

func validUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (in *Instance) redactText(text string) string { return in.secrets.Text(validUTF8(text)) }

// redactError returns an error with the same kind and hint, of bounded length and without secrets.
func (in *Instance) redactError(err error) error {
	const longest = 4000
	if err == nil {
		return nil
	}
	text := in.redactText(err.Error())
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if text == err.Error() {
		return err
	}
	return fault.New(fault.KindOf(err), "%s", text).WithHint("%s", in.redactText(fault.HintOf(err)))
}
