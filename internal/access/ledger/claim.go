package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
)

const (
	systemsPerLook = 2              // a baseline and a candidate
	claimGrace     = 24 * time.Hour // lets a pipeline that began on the last day finish
)

// Reserve spends a look that names no system yet, for later requests to claim.
func (l *Ledger) Reserve(ctx context.Context, r Request) (Look, error) {
	if !r.Drawer.Protected() {
		return Look{}, fault.Bad("%s has no looks to reserve", r.Drawer).WithHint("name heldout or sealed")
	}
	r.Command = CommandReserve
	return l.Spend(ctx, r)
}

// shardOrWhole treats a whole run as the one shard of one.
func (r Request) shardOrWhole() (shard, shards int) { return max(r.Shard, 1), max(r.Shards, 1) }

func (l *Ledger) reserved(id string) (Event, bool) {
	i := slices.IndexFunc(l.events, func(e Event) bool {
		return e.ID == id && e.Kind == KindLook && e.Command == CommandReserve
	})
	if i < 0 {
		return Event{}, false
	}
	return l.events[i], true
}

func (l *Ledger) allowClaim(r Request) error {
	d := r.Drawer
	look, ok := l.reserved(r.Look)
	switch status := l.Status(d); {
	case !ok:
		return fault.Refused("the ledger has no reserved look %.40q", r.Look).
			WithHint("`goldset ledger reserve%s` prints an id; "+
				"another machine needs heldout.ledger_remote, or a copy of ledger/, to know it", drawerFlag(d))
	case look.Drawer != d:
		return fault.Refused("look %s was reserved for %s, not %s", look.ID, look.Drawer, d).
			WithHint("add --drawer %s", look.Drawer)
	case len(r.Systems) == 0 || r.Command == CommandRegrade:
		return fault.Refused("a reserved look is only for running systems").WithHint("leave --look out")
	case look.Rotation != l.Rotation(d):
		return r.needsAnotherLook("look %s was reserved in another rotation of %s", look.ID, d)
	case look.CasesDigest != l.casesDigest(d):
		return r.needsAnotherLook("look %s was reserved for other cases than %s holds here", look.ID, d)
	case status.Overdue() && calendar.Now().Sub(look.Time) > claimGrace:
		return overdue(d, status)
	}
	claims := lists.Keep(l.events, func(e Event) bool { return e.Kind == KindClaim && e.Look == look.ID })
	return r.fitsWith(claims)
}

// fitsWith checks that the request and the earlier claims add up to no more than one gate.
func (r Request) fitsWith(claims []Event) error {
	shard, shards := r.shardOrWhole()
	var names []string
	for _, claim := range claims {
		if claim.Shards != shards {
			return r.needsAnotherLook("look %s is being run in %s, not %d", r.Look, phrase.Count(claim.Shards, "shard"), shards)
		}
		for _, earlier := range claim.Systems {
			names = append(names, earlier.Name)
			switch i := slices.IndexFunc(r.Systems, func(s System) bool { return s.Name == earlier.Name }); {
			case i < 0:
			case r.Systems[i].Fingerprint != earlier.Fingerprint:
				return r.needsAnotherLook("%s has changed since it first ran under look %s (fingerprint %s, now %s)",
					earlier.Name, r.Look, earlier.Fingerprint.Short(), r.Systems[i].Fingerprint.Short())
			case claim.Shard == shard:
				return fault.Refused("look %s was already used for shard %d/%d of %s", r.Look, shard, shards, earlier.Name).
					WithHint("finish that run with --resume where it started, "+
						"or reserve another look with `goldset ledger reserve%s`", drawerFlag(r.Drawer))
			}
		}
	}
	for _, system := range r.Systems {
		names = append(names, system.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > systemsPerLook {
		return r.needsAnotherLook("a look covers a baseline and one candidate, and look %s would cover %s",
			r.Look, phrase.List(names, len(names)))
	}
	return nil
}

func (r Request) needsAnotherLook(format string, args ...any) error {
	return fault.Refused(format, args...).
		WithHint("reserve another look with `goldset ledger reserve%s`", drawerFlag(r.Drawer))
}
