package set

import (
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

// Format is the newest version of the header and case files that this release reads.
const Format = 1

// Header is the content of goldset.yaml.
type Header struct {
	Format       int                   `json:"format"`
	Name         string                `json:"name"`
	Version      int                   `json:"version,omitempty"` // 1 if left out
	Owner        string                `json:"owner,omitempty"`
	Reviewed     calendar.Date         `json:"reviewed,omitempty"`
	People       doc.Map[Part]         `json:"people,omitempty"`
	Capabilities doc.Map[string]       `json:"capabilities,omitempty"`
	Rubric       doc.Map[Criterion]    `json:"rubric,omitempty"`
	Must         []condition.Condition `json:"must,omitempty"`
	Never        []condition.Condition `json:"never,omitempty"`
	Prices       doc.Map[Price]        `json:"prices,omitempty"` // by model, for systems with none of their own
	Scores       doc.Map[Score]        `json:"scores,omitempty"`
	Heldout      Policy                `json:"heldout,omitzero"`
	Sealed       Policy                `json:"sealed,omitzero"`
	Gate         GateRules             `json:"gate,omitzero"`
	Judge        string                `json:"judge,omitempty"`
	JudgePrompt  JudgePrompt           `json:"judge_prompt,omitzero"`
	User         string                `json:"user,omitempty"` // the system that plays the cases' users
	Checkers     doc.Map[Argv]         `json:"checkers,omitempty"`
	Systems      doc.Map[System]       `json:"systems,omitempty"`
	Recipients   []string              `json:"recipients,omitempty"` // age public keys; a set with any is locked
	LockInbox    bool                  `json:"lock_inbox,omitempty"`
}

// JudgePrompt is a version of the words in which the judge is asked about a statement. Runs under two
// versions cannot be compared, so a set keeps the first until its header names another.
type JudgePrompt int

// The versions. The second has the judge quote the output before it decides.
const (
	FirstPrompt   JudgePrompt = 1
	QuotingPrompt JudgePrompt = 2
)

// Version fills in the default.
func (p JudgePrompt) Version() JudgePrompt { return max(p, FirstPrompt) }

// Criterion is a line of the rubric.
type Criterion struct {
	Text     string `json:"text"`
	Blocking bool   `json:"blocking,omitempty"`
}

// DecodeNode accepts plain text for a criterion that does not block.
func (c *Criterion) DecodeNode(d *doc.Decoder, n *doc.Node) {
	type fields Criterion
	c.Text = n.Text
	if !n.Scalar() {
		d.Decode(n, (*fields)(c))
	}
}

// Policy holds the rules of a protected drawer. The sealed drawer follows
// heldout's Systems unless it has its own; LedgerRemote is one for both.
type Policy struct {
	Budget       *int          `json:"budget,omitempty"`
	RotateOn     calendar.Date `json:"rotate_on,omitempty"`
	LedgerRemote string        `json:"ledger_remote,omitempty"`
	Systems      []string      `json:"systems,omitempty"`
}

// GateRules are the header's settings for the gate.
type GateRules struct {
	Margin *float64         `json:"margin,omitempty"`
	Floor  *float64         `json:"floor,omitempty"` // for the headline rate
	Floors doc.Map[float64] `json:"floors,omitempty"`

	Scores  doc.Map[float64] `json:"scores,omitempty"`  // the largest drop that may ship, in each score's units
	Cost    *float64         `json:"cost,omitempty"`    // as a multiple of the baseline's
	Latency *float64         `json:"latency,omitempty"` // likewise, at the median

	Critical CriticalRule `json:"critical,omitempty"`

	// These say how a gate measures, and bear on no decision from stored runs.
	Repeats   int  `json:"repeats,omitzero"`
	StopEarly bool `json:"stop_early,omitzero"`
}

// Policy returns a protected drawer's rules with the defaults filled in, so
// Budget is never nil.
func (h *Header) Policy(d Drawer) Policy {
	policy, budget := h.Heldout, 20
	if d == Sealed {
		policy, budget = h.Sealed, 1
		policy.LedgerRemote = h.Heldout.LedgerRemote
		if policy.Systems == nil {
			policy.Systems = h.Heldout.Systems
		}
	}
	if policy.Budget == nil {
		policy.Budget = &budget
	}
	return policy
}

// Locks reports whether the cases of a drawer are kept encrypted.
func (h *Header) Locks(d Drawer) bool {
	return len(h.Recipients) > 0 && (d.Protected() || d == Inbox && h.LockInbox)
}

// Blocking reports whether failing a condition with that criterion is critical.
func (h *Header) Blocking(criterion string) bool {
	c, _ := h.Rubric.Get(criterion)
	return c.Blocking
}
