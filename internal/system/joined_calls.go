package system

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/doc"
)

// joinedCalls puts tool calls together from their pieces, which tell by an id, an index or a name where they belong.
type joinedCalls struct {
	calls     []*joinedCall
	mentioned bool // there was a piece, with or without a name

	byID       map[string]*joinedCall
	byIndex    map[string]*joinedCall   // under "" is the latest
	unanswered map[string][]*joinedCall // by id, in their order
	running    map[string][]*joinedCall // by tool, those that no piece has ended by name
}

type joinedCall struct {
	name, index string
	args        []byte
	hasArgs     bool // though they may be empty
	mayHide     bool // as in mayHideArguments
	returned    bool
	result      doc.JSON
}

// callStage is how far a piece says that a call has come.
type callStage int

const (
	goesOn   callStage = iota
	ends               // its arguments are whole, or its work is done
	returned           // it has its result
)

// add takes what a piece says of one call. It may say that at its top, or one level down.
func (j *joinedCalls) add(n *doc.Node, stage callStage) {
	j.mentioned = true
	inner := n.Either("function", "custom", "data", "tool_call", "toolCall", "delta")
	find := func(keys ...string) *doc.Node { return cmp.Or(firstOf(n, keys...), firstOf(inner, keys...)) }
	id := find("toolCallId", "tool_call_id", "tool_use_id", "item_id", "id", "call_id", "run_id").AsText()
	var name string
	if named := find("toolName", "toolCallName", "tool_name", "name", "tool"); named.Is(doc.Text) {
		name = named.Text
	}
	if stage != goesOn {
		j.putFirst(name, find(argumentKeys...))
	}
	call := j.callFor(id, name, n.At("index").AsText(), stage)
	if call == nil {
		return
	}
	call.mayHide = call.mayHide || stage == goesOn && mayHideArguments(n)
	piece := cmp.Or(find("partial_json", "inputTextDelta", "argsTextDelta"), n.At("delta"))
	if piece.Is(doc.Text) && stage == goesOn {
		call.args, call.hasArgs = append(call.args, piece.Text...), true
	} else if args := find(argumentKeys...); args != nil && (stage == goesOn || len(call.args) == 0) {
		call.addArguments(args)
	}
	result := find("result", "output")
	if stage == returned {
		call.returned = true
		result = cmp.Or(result, find("content"))
	}
	if result.At("tool_call_id") != nil { // a message of LangChain's
		result = result.At("content")
	}
	call.result = cmp.Or(jsonOf(result), call.result)
	if failure := find("errorText", "error"); failure != nil && call.result == "" {
		call.result = `{"error":` + failure.JSON() + `}`
	}
}

// addLangChains takes the pieces in a chunk of LangChain's, which may be nil, and reports whether it has any.
func (j *joinedCalls) addLangChains(chunk *doc.Node) bool {
	pieces := chunk.At("tool_call_chunks").AsList()
	for i := range pieces {
		if pieces[i].Either("name") != nil { // only the first piece of a call has its name, so the id may be an old one
			delete(j.byID, pieces[i].At("id").AsText())
		}
		j.add(&pieces[i], goesOn)
	}
	return len(pieces) > 0
}

// callFor returns the call that a piece continues or begins, or nil if it names none and follows none.
// Some servers give several calls the same id.
func (j *joinedCalls) callFor(id, name, index string, stage callStage) *joinedCall {
	call := j.byID[id]
	if id != "" && call != nil && (index == "" || index == call.index) {
		if name == "" || name == call.name && (!call.returned || stage != goesOn) {
			return call
		}
	}
	if name == "" {
		return cmp.Or(j.byIndex[index], j.byIndex[""])
	}
	if call = j.byIndex[index]; id == "" && index != "" && call != nil && call.name == name && !call.hasWholeArguments() {
		return call
	}
	if waiting := j.running[name]; stage != goesOn && len(waiting) > 0 {
		j.running[name] = waiting[1:]
		return waiting[0]
	}
	call = j.begin(id, name, index)
	if stage == goesOn {
		j.running[name] = append(j.running[name], call)
	}
	return call
}

// putFirst makes the running call with these arguments the next to end. One that threw may never end.
func (j *joinedCalls) putFirst(name string, args *doc.Node) {
	const mostSearched = 64 // keeps the time linear
	waiting, wanted := j.running[name], jsonOf(args)
	same := func(call *joinedCall) bool { return string(call.args) == string(wanted) }
	if i := slices.IndexFunc(waiting[:min(len(waiting), mostSearched)], same); i > 0 && args != nil {
		waiting[0], waiting[i] = waiting[i], waiting[0]
	}
}

func (j *joinedCalls) begin(id, name, index string) *joinedCall {
	if j.byID == nil {
		j.byID, j.byIndex = map[string]*joinedCall{}, map[string]*joinedCall{}
		j.unanswered, j.running = map[string][]*joinedCall{}, map[string][]*joinedCall{}
	}
	call := &joinedCall{name: name, index: index}
	j.calls = append(j.calls, call)
	j.byID[id], j.byIndex[index], j.byIndex[""] = call, call, call
	j.unanswered[id] = append(j.unanswered[id], call)
	return call
}

// setResult gives a result to the first call with that id that has had none in this way.
func (j *joinedCalls) setResult(id, result *doc.Node) {
	if waiting := j.unanswered[id.AsText()]; id != nil && len(waiting) > 0 {
		waiting[0].result = cmp.Or(waiting[0].result, jsonOf(result))
		j.unanswered[id.Text] = waiting[1:]
	}
}

// forgetIDs is for the start of another response of the model, which may number its tool calls anew.
func (j *joinedCalls) forgetIDs() { clear(j.byID) }

func (c *joinedCall) hasWholeArguments() bool {
	return bytes.HasSuffix(c.args, []byte("}")) && doc.IsJSON(string(c.args))
}

// addArguments takes a mapping for all of the arguments, and a text for a piece unless it repeats them.
func (c *joinedCall) addArguments(args *doc.Node) {
	c.hasArgs = true
	switch {
	case args.Is(doc.Text) && (args.Text != string(c.args) || !c.hasWholeArguments()):
		c.args = append(c.args, args.Text...)
	case len(args.Items) > 0:
		c.args = []byte(args.JSON())
	}
}

// addTo adds the calls to a reply. Where the reply already has a tool's first, second or later call,
// that call only gains the arguments or the result that it lacks.
func (j *joinedCalls) addTo(r *Reply) {
	listed := map[string][]int{}
	for i, call := range r.ToolCalls {
		listed[call.Name] = append(listed[call.Name], i)
	}
	for _, call := range j.calls {
		whole := ToolCall{Name: call.name, Result: call.result}
		if call.hasArgs {
			whole.Args = unwrapArguments(doc.Quote(string(call.args)))
		}
		if places := listed[call.name]; len(places) > 0 {
			known := &r.ToolCalls[places[0]]
			known.Args, known.Result = cmp.Or(known.Args, whole.Args), cmp.Or(known.Result, whole.Result)
			listed[call.name] = places[1:]
			continue
		}
		if !call.hasArgs && call.mayHide {
			r.markUnseen(PartArguments)
		}
		r.ToolCalls = append(r.ToolCalls, whole)
	}
}
