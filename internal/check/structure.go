package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

func parse(j doc.JSON) (*doc.Node, error) {
	n, err := doc.ParseReplyJSON([]byte(j))
	return &n, err
}

func (t *trial) matchFields(c *set.Condition, s *subject) finding {
	want, err := parse(c.Value)
	if err != nil {
		return found(broken, "fields: %v", err)
	}
	got, err := s.json()
	tally := t.inclusionOf(c).tally(strings.TrimLeft(c.Path, "$."), want, got)
	f := finding{fields: tally.fields}
	switch {
	case err != nil:
		f = unreadable(err)
		f.fields = tally.fields
	case got.Kind != want.Kind:
		f.status, f.detail = absent, s.String()+" is "+got.Kind.String()+", not "+want.Kind.String()+": "+show(got)
	case tally.wrong > 0:
		f.detail = tally.detail()
	default:
		f.status, f.detail = matched, s.String()+" is "+show(got)
	}
	return f
}

func (t *trial) matchState(c *set.Condition) finding {
	want, err := parse(c.Value)
	if err != nil {
		return found(broken, "state: %v", err)
	}
	if t.finalState().Kind() == doc.Null {
		return found(absent, "neither the reply nor the case has a state")
	}
	got, err := parse(t.finalState())
	if err != nil {
		return unreadable(fmt.Errorf("the final state cannot be read (%w)", err))
	}
	if got.Kind != want.Kind {
		return found(absent, "the final state is %s, not %s: %s", got.Kind, want.Kind, show(got))
	}
	where := "in the final state"
	if t.reply.State == "" {
		where = "in the case's state (the system returned none)"
	}
	if tally := t.inclusionOf(c).tally("", want, got); tally.wrong > 0 {
		return found(unmatched, "%s, %s", where, tally.detail())
	}
	return found(matched, "it is %s: %s", where, show(got))
}

func (t *trial) matchTool(c *set.Condition) finding {
	const mostListed = 8
	want, err := parse(cmp.Or(c.Value, "{}"))
	if err != nil {
		return found(broken, "tool: %v", err)
	}
	var others []string
	var nearest *tally
	var unread *finding
	for _, call := range t.reply.ToolCalls {
		if call.Name != c.Text {
			others = append(others, call.Name)
			continue
		}
		got, err := parse(arguments(call.Args))
		if len(want.Items) == 0 || err == nil && t.inclusionOf(c).holds(want, got) {
			return found(matched, "%s was called with %s", call.Name, phrase.Clip(string(arguments(call.Args)), quoteLength))
		}
		switch tally := t.inclusionOf(c).tally("", want, got); {
		case call.Args == "":
			unread = new(found(absent, "%s was called, but the reply does not give its args", c.Text))
		case errors.Is(err, doc.ErrTooManyValues):
			unread = new(unreadable(err))
		case err != nil || got.Kind != doc.Mapping:
			args := quote(call.Args.Text())
			unread = new(found(absent, "%s was called with arguments that are no JSON mapping: %s", c.Text, args))
		case nearest == nil || tally.wrong < nearest.wrong:
			nearest = tally
		}
	}
	switch {
	case unread != nil:
		return *unread
	case nearest != nil:
		return found(unmatched, "%s was called, but %s", c.Text, nearest.detail())
	case len(others) == 0:
		return found(unmatched, "no tool was called")
	}
	slices.Sort(others)
	return found(unmatched, "called instead: %s", phrase.Clip(phrase.List(slices.Compact(others), mostListed), detailLength))
}

// arguments undoes OpenAI's habit, which recordings keep, of giving a call's
// arguments as JSON inside a string.
func arguments(args doc.JSON) doc.JSON {
	if args.Kind() == doc.Null {
		return "{}"
	}
	if args.Kind() == doc.Text {
		if inner, err := parse(doc.JSON(args.Text())); err == nil && inner.Kind == doc.Mapping {
			return inner.JSON()
		}
	}
	return args
}
