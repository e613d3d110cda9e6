package exchange

import (
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/exchange/chat"
)

// ToolConditions returns the conditions that all these calls are made, in any order. A call that is expected twice
// must be made twice.
func ToolConditions(calls []chat.Call) (must []condition.Condition) {
	times := map[chat.Call]int{}
	for _, call := range calls {
		times[chat.Call{Name: call.Name}]++
		if call.Args != "" {
			times[call]++
		}
	}
	add := func(call chat.Call) {
		c := condition.Condition{Kind: condition.Tool, Text: call.Name, Value: call.Args}
		if times[call] > 1 {
			c.Times.Min = times[call]
		}
		if times[call] > 0 {
			must = append(must, c)
		}
		delete(times, call)
	}
	for _, call := range calls {
		byName := chat.Call{Name: call.Name}
		if call != byName && times[call] == times[byName] { // its arguments say it all
			delete(times, byName)
		}
		add(call)
		add(byName)
	}
	return must
}
