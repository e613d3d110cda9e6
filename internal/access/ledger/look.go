package ledger

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// The commands of a Request that the rules tell apart from run and gate.
const (
	CommandReserve = "reserve" // a look for later runs to claim
	CommandRegrade = "regrade" // sends cases to no system but the judge
)

// System is a system that is looked at.
type System struct {
	Name        string     `json:"name"`           // as the user gave it, such as bot@v1.4
	Base        string     `json:"base,omitempty"` // its name in the header
	Fingerprint set.Digest `json:"fingerprint,omitempty"`
	Commit      string     `json:"commit,omitempty"`
}

// Request asks to run a drawer.
type Request struct {
	Drawer        set.Drawer
	Command       string
	Systems       []System
	Judge         string // "" if no condition needs it
	User          string // the simulator; "" if none is called
	Reason        string
	VerdictOnly   bool
	Look          string // a reserved look's id
	Shard, Shards int    // shards count from 1; both are 0 for a whole run
	ID            string // for the event, so that runs can name their look before it is spent; random if ""
}

// Look is a look that was granted, with the drawer's status just after it.
type Look struct {
	ID          string `json:"id"`
	Rotation    string `json:"rotation"`
	VerdictOnly bool   `json:"verdict_only,omitempty"`
	Status
}

// Allow applies every rule to a request, and spends nothing.
func (l *Ledger) Allow(r Request) error {
	d := r.Drawer
	switch {
	case d == set.Dev:
		return nil
	case !d.Protected():
		return fault.Refused("the inbox is never run: conditions are written before anyone sees an output").
			WithHint("finish its cases, then deal them with `goldset split`")
	case r.Shards > 1 && r.Look == "":
		return fault.Refused("the shards of a run on %s share one look, which is reserved first", d).
			WithHint("run `goldset ledger reserve%s`, and give each shard its id with --look", drawerFlag(d))
	case len(l.set.Runnable(d)) == 0:
		return fault.Bad("%s has no cases to run", d).WithHint("deal some from the inbox with `goldset split --%s WEIGHT`", d)
	}
	if err := contradictions(l.set, l.local, d).Err(); err != nil {
		return fault.Refused("%w", err)
	}
	if r.Look != "" {
		return l.allowClaim(r)
	}
	return l.allowNewLook(r)
}

func (l *Ledger) allowNewLook(r Request) error {
	d := r.Drawer
	reason := strings.ToLower(strings.TrimSpace(r.Reason))
	if d == set.Sealed && reason != "release" && reason != "model-change" {
		return fault.Refused("sealed is opened only for a release or a change of model").
			WithHint("if this is one, add --reason release or --reason model-change")
	}
	switch status := l.Status(d); {
	case status.Left() == 0:
		return usedUp(d, "the budget of %s is spent: %d of %s used", d, status.Used, phrase.Count(status.Budget, "look"))
	case status.Overdue():
		return overdue(d, status)
	}
	return nil
}

func overdue(d set.Drawer, status Status) error {
	return usedUp(d, "%s was due for rotation on %s (rotate_on)", d, status.RotateOn)
}

func usedUp(d set.Drawer, format string, args ...any) error {
	return fault.Refused(format, args...).
		WithHint("`goldset rotate%s` brings in fresh cases; if a release cannot wait, "+
			"`goldset ledger extend%[1]s --reason TEXT` grants more, on the record", drawerFlag(d))
}

// drawerFlag returns what a hint's command needs in order to act on d.
func drawerFlag(d set.Drawer) string {
	if d == set.Heldout {
		return ""
	}
	return " --drawer " + string(d)
}

// Spend checks the request against the very latest events, and records the look,
// or the claim on a reserved one. On dev it records nothing and returns the zero Look.
func (l *Ledger) Spend(ctx context.Context, r Request) (Look, error) {
	if !r.Drawer.Protected() {
		return Look{}, l.Allow(r)
	}
	e, err := l.record(ctx, func() (Event, error) {
		if err := l.Allow(r); err != nil {
			return Event{}, err
		}
		e := l.stamp(l.eventOf(r))
		e.ID = cmp.Or(r.ID, e.ID)
		return e, nil
	})
	if err != nil {
		return Look{}, err
	}
	if l.branch == nil && inCI() {
		l.warn("this look will be lost with the CI machine unless %s is committed; "+
			"set heldout.ledger_remote to share looks through git", e.Path())
	}
	return e.look(l.Status(r.Drawer)), nil
}

// Preview returns what Spend will, unless another look comes between.
func (l *Ledger) Preview(r Request) Look {
	e := l.eventOf(r)
	e.ID = r.ID
	status := l.Status(r.Drawer)
	if e.Kind == KindLook {
		status.Used++
	}
	return e.look(status)
}

// look returns the look that an event is, or claims.
func (e Event) look(status Status) Look {
	return Look{ID: cmp.Or(e.Look, e.ID), Rotation: e.Rotation, VerdictOnly: e.VerdictOnly, Status: status}
}

// Restore records again the look that a run was made under. It applies no rule, since that look has been had.
func (l *Ledger) Restore(ctx context.Context, r *result.Run) error {
	_, err := l.record(ctx, func() (Event, error) {
		e := l.stamp(Event{
			Kind: KindLook, Drawer: r.Drawer, Rotation: cmp.Or(r.Look.Rotation, l.Rotation(r.Drawer)), CasesDigest: r.Cases,
			Command: "resume", Systems: []System{{Name: r.System.Name, Fingerprint: r.System.Fingerprint}},
			VerdictOnly: r.Look.VerdictOnly,
		})
		e.ID = r.Look.ID
		return e, nil
	})
	return err
}

// Has reports whether the event with that id is on record.
func (l *Ledger) Has(id string) bool {
	return slices.ContainsFunc(l.events, func(e Event) bool { return e.ID == id })
}

func (l *Ledger) eventOf(r Request) Event {
	e := Event{
		Kind: KindLook, Drawer: r.Drawer, Rotation: l.Rotation(r.Drawer), CasesDigest: l.casesDigest(r.Drawer),
		Command: r.Command, Systems: r.Systems, Judge: r.Judge, User: r.User,
		Reason: r.Reason, VerdictOnly: r.VerdictOnly,
	}
	if look, ok := l.reserved(r.Look); ok {
		e.Kind = KindClaim
		e.Look = look.ID
		e.VerdictOnly = look.VerdictOnly || r.VerdictOnly
		e.Shard, e.Shards = r.shardOrWhole()
	}
	return e
}

// inCI knows CI, which most services set, and the variables of those that do not.
func inCI() bool {
	names := []string{"CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"}
	return slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv(name)))
	})
}
