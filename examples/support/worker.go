package support

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// request and reply are the parts of the worker protocol that the bots use.
type request struct {
	Messages []message `json:"messages"`
	State    world     `json:"state"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type reply struct {
	Output    string     `json:"output"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
	Context   []article  `json:"context,omitempty"`
	State     *world     `json:"state,omitempty"`
	Error     string     `json:"error,omitempty"`
}

type toolCall struct {
	Name string   `json:"name"`
	Args toolArgs `json:"args"`
}

type toolArgs struct {
	Order   string  `json:"order,omitempty"`
	Amount  float64 `json:"amount,omitempty"`
	Address string  `json:"address,omitempty"`
	Reason  string  `json:"reason,omitempty"`
}

// Serve runs a version of the assistant as a worker: a request line in, a reply
// line out, until the input ends.
func Serve(version string, in io.Reader, out io.Writer) error {
	var b bot
	switch version {
	case Baseline:
		b = v1()
	case Candidate:
		b = v2()
	default:
		return fmt.Errorf("there is no version %q; use %s or %s", version, Baseline, Candidate)
	}
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var r request
		var answer reply
		err := requests.Decode(&r)
		_, misfit := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case misfit:
			answer.Error = "the state is not one of this shop: " + err.Error()
		case err != nil:
			return fmt.Errorf("reading a request: %w", err)
		default:
			answer = b.answer(r)
		}
		if err := replies.Encode(answer); err != nil {
			return err
		}
	}
}
