package set

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
)

// Drawer is the folder that holds a case.
type Drawer string

// The three drawers, and the inbox, which is never run.
const (
	Inbox   Drawer = "inbox"
	Dev     Drawer = "dev"
	Heldout Drawer = "heldout"
	Sealed  Drawer = "sealed"
)

// Drawers returns the inbox and the drawers.
func Drawers() []Drawer { return []Drawer{Inbox, Dev, Heldout, Sealed} }

// Protected reports whether looking at the drawer's cases spends them.
func (d Drawer) Protected() bool { return d == Heldout || d == Sealed }

// Distance is how far from dev a drawer is. The inbox is furthest: a case can be dealt anywhere from there.
func (d Drawer) Distance() int { return slices.Index([]Drawer{Dev, Heldout, Sealed, Inbox}, d) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Drawer) UnmarshalText(text []byte) error {
	return oneOf(d, []byte(strings.ReplaceAll(string(text), "-", "")), Drawers()...)
}

// Status says how a case counts.
type Status string

// The statuses.
const (
	Active    Status = ""
	Ambiguous Status = "ambiguous" // runs, stays out of the headline, never blocks
	Smoke     Status = "smoke"     // runs, stays out of the headline; a regression blocks
	Retired   Status = "retired"   // not run
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Status) UnmarshalText(text []byte) error {
	err := oneOf(s, text, "active", Ambiguous, Smoke, Retired)
	if *s == "active" {
		*s = Active
	}
	return err
}

// OriginKind is the kind of source that a case came from.
type OriginKind string

// The kinds of origin.
const (
	Traffic    OriginKind = "traffic"
	Incident   OriginKind = "incident"
	Hypothesis OriginKind = "hypothesis"
	Benchmark  OriginKind = "benchmark"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *OriginKind) UnmarshalText(text []byte) error {
	return oneOf(k, text, Traffic, Incident, Hypothesis, Benchmark)
}

// TestType tells plain cases, variants and contrasts apart.
type TestType string

// The test types.
const (
	Functionality TestType = "functionality"
	Invariance    TestType = "invariance"
	Directional   TestType = "directional"
)

// Role is who sent a message.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Role) UnmarshalText(text []byte) error {
	return oneOf(r, text, RoleUser, RoleAssistant, RoleSystem)
}

// Part is what a person does in the team.
type Part string

// The parts.
const (
	Domain  Part = "domain"  // knows what is correct
	Builder Part = "builder" // builds the system
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Part) UnmarshalText(text []byte) error { return oneOf(p, text, Domain, Builder) }

// oneOf reads one of the choices, in any letter case, or nothing.
func oneOf[T ~string](target *T, text []byte, choices ...T) error {
	value := T(strings.ToLower(strings.TrimSpace(string(text))))
	if value == "" || slices.Contains(choices, value) {
		*target = value
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%.40q is not known; %s", text, fault.Suggest(string(value), names))
}
