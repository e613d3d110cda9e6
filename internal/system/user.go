package system

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// userPromptVersion is part of a simulator's fingerprint. It goes up when what the simulator is told changes.
const userPromptVersion = 1

const (
	doneMark = "[done]"

	userOpening = "You are playing a person who is writing to an assistant. You are that person, never the assistant."
	userRules   = `Rules:
- Write only your next message, in one or two short sentences.
- Answer what the assistant asks. Give a fact only when it is asked for or needed, and make none up.
- Do not solve the task yourself, and do not repeat what you have said.
- When your goal is met, or clearly cannot be, reply with ` + doneMark + ` and nothing else. ` +
		`If the assistant waits for your answer, give it first.`
	// userGreeting comes first since APIs want a chat to start with the other side.
	userGreeting = "Hello. How can I help?"
)

// Simulation is the simulated user's part in a trial.
type Simulation struct {
	Messages []string `json:"messages"`          // those that the system was sent
	Ended    Ending   `json:"ended,omitempty"`   // "" if something else ended the conversation
	Parting  string   `json:"parting,omitempty"` // what the user said at the end, and the system was not sent
	Calls    int      `json:"calls,omitzero"`
	Usage    Usage    `json:"usage,omitzero"`
	Cost     *float64 `json:"cost,omitempty"` // nil if unknown
}

// Ending says why a simulated user wrote no more.
type Ending string

// The endings.
const (
	Done       Ending = "done"
	OutOfTurns Ending = "max_turns" // they would have gone on
)

// LaterMessages returns what the user said after the input: the case's turns, and then the simulator's.
func (r *Reply) LaterMessages(c *set.Case) []string {
	if r.User == nil {
		return c.Turns
	}
	return slices.Concat(c.Turns, r.User.Messages)
}

// OpenUser opens the system that the header names to play the cases' users. The caller closes it.
func OpenUser(ctx context.Context, s *set.Set, o Options) (*Instance, error) {
	if s.Header.User == "" {
		return nil, fault.Bad("some cases have a user, and no system is named to play them").
			WithHint("add user: SYSTEM to %s", set.HeaderFile)
	}
	in, err := Open(ctx, s, s.Header.User, o)
	if err != nil {
		return nil, fmt.Errorf("the simulated user: %w", err)
	}
	if in.Spec.Type == set.Replay {
		in.Close()
		return nil, fault.Bad("%s replays recorded answers, so it cannot play a user", in.Name).
			WithHint("name a model or a program, or write the messages as the case's turns")
	}
	return in, nil
}

// UserFingerprint identifies the system as a simulator. Like a judge's, it leaves out the rest
// of the repository, which changes with every version of the system under test.
func (in *Instance) UserFingerprint() set.Digest {
	return set.SumJSON([]string{fmt.Sprint(userPromptVersion), string(in.Definition), in.Spec.Version})
}

// simulate asks the simulator for the message that follows an answer. ok is false if there is none to send.
func (c *conversation) simulate(ctx context.Context, answer string) (message string, ok bool, err error) {
	r := &c.request
	if r.Simulator == nil {
		return "", false, &Fatal{errors.New("the case has a user, and no system plays them")}
	}
	seen := append(slices.Clip(r.Messages), set.Message{Role: set.RoleAssistant, Content: answer})
	reply, err := r.Simulator.Answer(ctx, userRequest(r.User, seen, c.scrub))
	c.user.Calls++
	c.user.Usage = c.user.Usage.Plus(reply.Usage)
	c.user.Cost = plusCost(c.user.Cost, reply.Cost)
	message, done := cutDone(AnswerIn(reply.Output))
	switch {
	case is[*Fatal](err):
		return "", false, err
	case err != nil: // as text alone, since a crash of the simulator is none of the system's
		return "", false, userFault(err.Error())
	case reply.Blocked != "":
		return "", false, userFault("its provider refused (" + reply.Blocked + ")")
	case reply.Truncated:
		return "", false, userFault("the token limit cut its message off")
	case done:
		c.user.Ended, c.user.Parting = Done, message
	case message == "":
		return "", false, userFault("it said nothing; " + doneMark + " ends a conversation")
	case c.turn >= r.User.TurnLimit():
		c.user.Ended, c.user.Parting = OutOfTurns, message
	default:
		c.user.Messages = append(c.user.Messages, message)
	}
	return message, c.user.Ended == "", nil
}

func userFault(why string) error { return external{errors.New("the simulated user failed: " + why)} }

// cutDone finds the mark in any case, and drops the quotes or stars that models put around it.
func cutDone(output string) (message string, done bool) {
	for i := 0; i+len(doneMark) <= len(output); i++ {
		if output[i] == '[' && strings.EqualFold(output[i:i+len(doneMark)], doneMark) {
			const wrapping = "*_`\"' \t\r\n"
			before, after := strings.TrimRight(output[:i], wrapping), strings.Trim(output[i+len(doneMark):], wrapping+".!")
			return strings.TrimSpace(before + " " + after), true
		}
	}
	return strings.TrimSpace(output), false
}

// userRequest holds all that a simulator is told. A model gets the conversation as messages, with the roles swapped,
// and a program that reads only its input gets the same as one text.
func userRequest(user *set.SimulatedUser, seen []set.Message, scrub func(string) string) Request {
	brief := userOpening + "\n\nYour goal: " + user.Goal
	if user.Knows != "" {
		brief += "\n\nWhat you know: " + user.Knows.Text()
	}
	if user.Manner != "" {
		brief += "\n\nYour manner: " + user.Manner
	}
	brief += "\n\n" + userRules
	messages := []set.Message{{Role: set.RoleSystem, Content: brief}}
	var text strings.Builder
	text.WriteString(brief + "\n\nThe conversation so far:")
	for _, m := range seen {
		switch m.Role {
		case set.RoleUser:
			if len(messages) == 1 {
				messages = append(messages, set.Message{Role: set.RoleUser, Content: userGreeting})
			}
			messages = append(messages, set.Message{Role: set.RoleAssistant, Content: m.Content})
			text.WriteString("\n\nYou: " + m.Content)
		case set.RoleAssistant:
			answer := strings.TrimSpace(scrub(AnswerIn(m.Content)))
			if answer == "" {
				answer = "(no answer)"
			}
			messages = append(messages, set.Message{Role: set.RoleUser, Content: answer})
			text.WriteString("\n\nAssistant: " + answer)
		}
	}
	text.WriteString("\n\nYour next message:")
	return Request{Input: doc.Quote(text.String()), Messages: messages, Plays: user}
}
