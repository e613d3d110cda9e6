package system

import (
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
)

// Event gives one part of a reply its place in the conversation. It holds no text of that part: the
// calls are ToolCalls in turn, and what is said is the next of Interim or, if last in its turn, the answer.
type Event struct {
	Kind    EventKind `json:"kind"`
	Changes []Change  `json:"changes,omitempty"`
}

// EventKind says what happened.
type EventKind string

// The kinds of event.
const (
	Asked   EventKind = "asked" // the user's next message
	Said    EventKind = "said"
	Called  EventKind = "called"
	Changed EventKind = "changed"
)

// Change is one value of the state that changed.
type Change struct {
	Path string   `json:"path"`           // "" for the whole state
	From doc.JSON `json:"from,omitempty"` // "" if it is new
	To   doc.JSON `json:"to,omitempty"`   // "" if it is gone
}

// noteTurn gives events to the reply of a system that reports a turn as a whole.
func (r *Reply) noteTurn(stateBefore doc.JSON) {
	if len(r.Events) > 0 {
		return
	}
	r.Events = slices.Repeat([]Event{{Kind: Said}}, len(r.Interim))
	r.Events = append(r.Events, slices.Repeat([]Event{{Kind: Called}}, len(r.ToolCalls))...)
	r.Events = append(r.Events, changeEvents(stateBefore, r.State)...)
	r.Events = append(r.Events, Event{Kind: Said})
}

// endIn gives the reply the state that was read back from its world.
func (r *Reply) endIn(state, stateBefore doc.JSON) {
	if len(r.Events) > 0 {
		r.Events = append(r.Events, changeEvents(stateBefore, state)...)
	}
	r.State = state
	r.Unseen = slices.DeleteFunc(slices.Clone(r.Unseen), func(part Part) bool { return part == PartState })
}

// changeEvents returns one event, or none if the state is as it was or either is not known.
func changeEvents(before, after doc.JSON) []Event {
	if before == "" || after == "" || after == before {
		return nil
	}
	from, _ := parseJSON([]byte(before))
	to, err := parseJSON([]byte(after))
	if err != nil {
		return nil
	}
	changes := compare("", from.At(), &to)
	if len(changes) == 0 {
		return nil
	}
	return []Event{{Kind: Changed, Changes: changes}}
}

// compare lists the values that differ. One that is nil is not there.
func compare(path string, from, to *doc.Node) (changes []Change) {
	both := func(kind doc.Kind) bool { return from != nil && to != nil && from.Kind == kind && to.Kind == kind }
	switch {
	case both(doc.Mapping):
		if path != "" {
			path += "."
		}
		was, is := byKey(from), byKey(to)
		for _, member := range from.Items {
			changes = append(changes, compare(path+member.Key, was[member.Key], is[member.Key])...)
		}
		for _, member := range to.Items {
			if was[member.Key] == nil {
				changes = append(changes, Change{Path: path + member.Key, To: member.JSON()})
			}
		}
	case both(doc.List):
		changes = compareLists(path, from.Items, to.Items)
	case jsonOf(from) != jsonOf(to):
		changes = []Change{{path, jsonOf(from), jsonOf(to)}}
	}
	return changes
}

func byKey(n *doc.Node) map[string]*doc.Node {
	members := make(map[string]*doc.Node, len(n.Items))
	for i := range n.Items {
		members[n.Items[i].Key] = &n.Items[i]
	}
	return members
}

// compareLists leaves out a common end, so that one row taken from a table does not shift all after it.
func compareLists(path string, from, to []doc.Node) (changes []Change) {
	for len(from) > 0 && len(to) > 0 && from[len(from)-1].JSON() == to[len(to)-1].JSON() {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	item := func(items []doc.Node, i int) *doc.Node {
		if i < len(items) {
			return &items[i]
		}
		return nil
	}
	for i := range max(len(from), len(to)) {
		changes = append(changes, compare(path+"["+strconv.Itoa(i)+"]", item(from, i), item(to, i))...)
	}
	return changes
}
