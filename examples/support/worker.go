package support

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/doc"
)

// request and reply are the parts of the worker protocol that the bots use.
type request struct {
	Messages []message `json:"messages"`
	State    shopState `json:"state"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type reply struct {
	Output    string     `json:"output"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
	Context   []article  `json:"context,omitempty"`
	State     *shopState `json:"state,omitempty"`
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
	requests := jsontext.NewDecoder(in, doc.Lenient)
	replies := jsontext.NewEncoder(out, doc.V1)
	for {
		line, err := requests.ReadValue()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		if err := json.MarshalEncode(replies, b.reply(line)); err != nil {
			return err
		}
	}
}

func (b bot) reply(line []byte) reply {
	var r request
	if err := json.Unmarshal(line, &r, doc.V1); err != nil {
		return reply{Error: "the state is not one of this shop: " + err.Error()}
	}
	return b.answer(r)
}
