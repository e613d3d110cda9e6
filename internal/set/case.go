package set

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

// Case is one case. In a Set, a variant holds what it inherits from its anchor;
// Written returns it without that.
type Case struct {
	ID string `json:"id"`

	// What the system sees.
	Input       doc.JSON          `json:"input,omitempty"` // text, or a mapping
	History     []Message         `json:"history,omitempty"`
	Turns       []string          `json:"turns,omitempty"`
	User        *SimulatedUser    `json:"user,omitempty"`
	Files       doc.Map[string]   `json:"files,omitempty"` // paths relative to the set
	State       doc.JSON          `json:"state,omitempty"`
	ToolResults doc.Map[doc.JSON] `json:"tool_results,omitempty"`

	// What it is checked against.
	Must     []condition.Condition `json:"must,omitempty"`
	Never    []condition.Condition `json:"never,omitempty"`
	Relevant Relevant              `json:"relevant,omitempty"` // the passages to retrieve, for scores
	Solution Answer                `json:"solution,omitempty"`
	Wrong    []Answer              `json:"wrong,omitempty"`

	// Bookkeeping, which no digest covers.
	Capability   string        `json:"capability,omitempty"`
	ClassifiedBy string        `json:"classified_by,omitempty"` // the model that chose it, until confirmed
	Origin       Origin        `json:"origin,omitzero"`
	Critical     bool          `json:"critical,omitempty"`
	loadFlags    `json:"-"`    // here it fills padding, which keeps a case in a smaller size class of Go's
	Status       Status        `json:"status,omitempty"`
	StatusWas    Status        `json:"status_was,omitempty"` // what it gets back when it counts again
	Burned       *Burn         `json:"burned,omitempty"`
	AfterRun     string        `json:"after_run,omitempty"` // its author had seen an output of this run
	Waived       *Waiver       `json:"waived,omitempty"`
	VariantOf    string        `json:"variant_of,omitempty"`
	Variation    string        `json:"variation,omitempty"`
	ContrastOf   string        `json:"contrast_of,omitempty"`
	ReviewedBy   string        `json:"reviewed_by,omitempty"`
	LabelledBy   string        `json:"labelled_by,omitempty"`
	Verified     calendar.Date `json:"verified,omitempty"`
	VerifiedBy   string        `json:"verified_by,omitempty"`
	Added        calendar.Date `json:"added,omitempty"`
	Expires      calendar.Date `json:"expires,omitempty"`
	Tags         []string      `json:"tags,omitempty"`
	Todo         []string      `json:"todo,omitempty"` // what a person must settle before the case is finished
	Note         string        `json:"note,omitempty"`
	Meta         doc.JSON      `json:"meta,omitempty"`
	Locked       *Locked       `json:"locked,omitempty"`

	// Worked out on loading.
	Drawer      Drawer `json:"-"`
	File        string `json:"-"` // relative to the set, with forward slashes
	Line        int    `json:"-"`
	Family      string `json:"-"` // the id of the family's first anchor
	Digest      Digest `json:"-"`
	InputDigest Digest `json:"-"`

	written *Case // a variant as its file has it
}

// loadFlags is what loading found out about a case.
type loadFlags struct {
	decrypted        bool
	hiddenConditions bool // it inherits conditions from an anchor that is encrypted
	misread          bool // a key could not be decoded, so what it lacks may only be misspelt
}

// Message is an earlier message of a conversation.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
}

// Origin says where a case came from.
type Origin struct {
	Kind OriginKind    `json:"kind,omitempty"`
	Date calendar.Date `json:"date,omitempty"`
	Ref  string        `json:"ref,omitempty"`
	Who  string        `json:"who,omitempty"` // who suffered an incident
}

// Burn records that the system or the public has seen a case.
type Burn struct {
	Date   calendar.Date `json:"date,omitempty"`
	Reason string        `json:"reason,omitempty"`
}

// Answer is a person's answer to a case: text, a whole reply (a mapping with the
// keys of a reply), or any other JSON, which stands for an output of that JSON.
type Answer doc.JSON

// DecodeNode implements doc.Decodable.
func (a *Answer) DecodeNode(_ *doc.Decoder, n *doc.Node) { *a = Answer(textOrJSON(n)) }

// MarshalJSON implements json.Marshaler.
func (a Answer) MarshalJSON() ([]byte, error) { return doc.JSON(a).MarshalJSON() }

func textOrJSON(n *doc.Node) doc.JSON {
	if n.Scalar() {
		return doc.Quote(n.Text)
	}
	return n.JSON()
}

// DecodeNode implements doc.Decodable.
func (c *Case) DecodeNode(d *doc.Decoder, n *doc.Node) {
	type fields Case
	d.Decode(n, (*fields)(c))
	c.Line = n.Line
	c.ID, c.Capability = strings.TrimSpace(c.ID), strings.TrimSpace(c.Capability)
	c.VariantOf, c.ContrastOf = strings.TrimSpace(c.VariantOf), strings.TrimSpace(c.ContrastOf)
	switch input := n.Get("input"); {
	case input == nil:
	case input.Kind == doc.List:
		d.Fail(input, "input must be text or a mapping of named values; earlier messages go under history")
	case input.Scalar() && input.Text == "" && input.Kind == doc.Null:
	default:
		c.Input = textOrJSON(input)
	}
}

// UnmarshalJSON reads a case as a line of a JSONL file is read.
func (c *Case) UnmarshalJSON(data []byte) error { return doc.Unmarshal(data, c) }

// Written returns a copy of the case as its file has it. Slices are shared.
func (c *Case) Written() Case {
	if c.written != nil {
		return *c.written
	}
	return *c
}

// placedAs returns c with the place and digests that loading worked out for another case.
func (c Case) placedAs(other *Case) Case {
	c.Drawer, c.File, c.Line, c.Family = other.Drawer, other.File, other.Line, other.Family
	c.Digest, c.InputDigest = other.Digest, other.InputDigest
	return c
}

// Encrypted reports whether the case's text is not at hand.
func (c *Case) Encrypted() bool { return c.Locked != nil && c.Input == "" && !c.decrypted }

// Missing names what the case lacks to be finished.
func (c *Case) Missing() []string {
	var missing []string
	if c.Encrypted() {
		missing = slices.Clone(c.Locked.Missing)
	} else {
		missing = c.missingContent()
	}
	if c.Capability == "" {
		missing = append(missing, "a capability")
	}
	return missing
}

// missingContent is the part of Missing that encryption hides.
func (c *Case) missingContent() []string {
	var missing []string
	if c.Input == "" {
		missing = append(missing, "an input")
	}
	if len(c.Must)+len(c.Never) == 0 && !c.hiddenConditions {
		missing = append(missing, "a condition")
	}
	if len(c.Todo) > 0 {
		missing = append(missing, "its todo settled")
	}
	return missing
}

// Finished reports whether the case has all that it needs to be run.
func (c *Case) Finished() bool { return len(c.Missing()) == 0 }

// AwaitsReview reports whether the case is a variant that nobody has accepted.
func (c *Case) AwaitsReview() bool { return c.VariantOf != "" && c.ReviewedBy == "" }

// Expired reports whether the case's last day is before today.
func (c *Case) Expired(today calendar.Date) bool { return c.Expires != "" && c.Expires < today }

// AwaitsRenewal is Expired, less the variants that only inherit their anchor's date.
func (c *Case) AwaitsRenewal(today calendar.Date) bool {
	return c.Expired(today) && c.Written().Expires != ""
}

// Runnable reports whether a run of its drawer includes the case.
func (c *Case) Runnable() bool {
	return c.Drawer != Inbox && c.Status != Retired && !c.AwaitsReview() && c.Finished()
}

// InHeadline reports whether the case, when run, counts in the pass rate.
func (c *Case) InHeadline() bool { return c.Status == Active && c.Burned == nil }

// Anchor returns the id of the case that this one varies or contrasts with, or "".
func (c *Case) Anchor() string { return cmp.Or(c.VariantOf, c.ContrastOf) }

// TestType returns what the case tests.
func (c *Case) TestType() TestType {
	switch {
	case c.VariantOf != "":
		return Invariance
	case c.ContrastOf != "":
		return Directional
	}
	return Functionality
}
