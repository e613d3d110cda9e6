// Package ledger records every look at protected cases, and holds looks to their budget.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Ledger is a set's events. It is not safe for concurrent use, but any number of
// Ledgers, in any number of processes, may share a set.
type Ledger struct {
	set      *set.Set
	local    []Event // in the set's folder, so they travel with its cases
	branch   *branch // nil if the ledger is not shared
	events   []Event // the local ones and the branch's
	fetchErr error   // why Open could not fetch the branch
	warnings []string
}

// Open reads the set's events, with those of the shared branch if it has one. If
// the remote cannot be reached, Warnings says so.
func Open(ctx context.Context, s *set.Set) (*Ledger, error) {
	l, err := OpenLocal(s)
	if err != nil || l.branch == nil {
		return l, err
	}
	if err := l.fetch(ctx); errors.Is(err, errUnreachable) && ctx.Err() == nil {
		l.fetchErr = err
		l.warn("others' latest looks may be missing from the count: %v", err)
	} else if err != nil {
		return nil, err
	}
	return l, nil
}

// OpenLocal reads only the events in the set's folder, and needs no network.
func OpenLocal(s *set.Set) (*Ledger, error) {
	l := &Ledger{set: s}
	if remote := s.Header.Heldout.LedgerRemote; remote != "" {
		l.branch = &branch{set: s, remote: remote}
	}
	if err := l.readLocal(); err != nil {
		return nil, err
	}
	return l, nil
}

// Events returns every event, oldest first.
func (l *Ledger) Events() []Event { return slices.Clone(l.events) }

// Offline reports whether Open could not reach the shared branch, which may hold more events.
func (l *Ledger) Offline() bool { return l.fetchErr != nil }

// CheckReachable returns, if the ledger is Offline, the refusal that Spend would end in.
func (l *Ledger) CheckReachable() error { return refuseUnrecorded(l.fetchErr) }

// Warnings returns all that the user should be told so far, each once.
func (l *Ledger) Warnings() []string { return slices.Clone(l.warnings) }

func (l *Ledger) warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !slices.Contains(l.warnings, message) {
		l.warnings = append(l.warnings, message)
	}
}

func (l *Ledger) readLocal() error {
	local, problems := readFolder(l.set)
	if err := problems.Err(); err != nil {
		return err
	}
	l.local = local
	l.mergeEvents()
	return nil
}

func (l *Ledger) fetch(ctx context.Context) error {
	err := l.branch.fetch(ctx)
	l.mergeEvents()
	l.warnIfBehind()
	return err
}

// mergeEvents lets the branch's copy of an event win, as a local one is easier to edit.
func (l *Ledger) mergeEvents() {
	l.events = l.local
	if l.branch != nil {
		l.events = union(l.branch.events, l.branch.remembered, l.local)
	}
}

// stamp fills in the id of a new event, and when, where and by whom it was made.
func (l *Ledger) stamp(e Event) Event {
	e.Format = Format
	e.ID = result.NewID()
	e.Time = calendar.Now().Truncate(time.Second)
	e.Serial = 1
	for _, earlier := range l.events {
		e.Serial = max(e.Serial, earlier.Serial+1)
	}
	e.Set = l.set.Header.Name
	e.Who = l.set.User()
	e.Commit = git.Head(l.set.Dir)
	return e
}

// record adds the event that compose returns, to the shared branch first. No other
// event comes between what compose sees and its own; it is called again if one does.
func (l *Ledger) record(ctx context.Context, compose func() (Event, error)) (Event, error) {
	unlock, err := set.Lock(l.set.Dir)
	if err != nil {
		return Event{}, err
	}
	defer unlock()
	if err := l.reread(); err != nil {
		return Event{}, err
	}
	e, err := l.publish(ctx, compose)
	if err != nil {
		return Event{}, err
	}
	if l.branch != nil { // it counts from now on, even if the folder cannot take it
		l.events = union(l.events, []Event{e})
	}
	return e, l.saveLocally(e)
}

// reread takes in the events of other commands, unless one of them moved cases:
// the cases in memory would then be counted against a rotation that is not theirs.
func (l *Ledger) reread() error {
	header, err := set.ReadHeader(l.set.Dir)
	if err != nil {
		return err
	}
	if header.Version != l.set.Header.Version {
		return fault.Refused("the set went from version %d to %d while this command was starting",
			l.set.Header.Version, header.Version).
			WithHint("nothing was spent; run the command again")
	}
	return l.readLocal()
}

func (l *Ledger) saveLocally(e Event) error {
	if err := disk.Write(l.set.Path(e.Path()), e.Content()); err != nil {
		return err
	}
	l.local = union(l.local, []Event{e})
	l.mergeEvents()
	return nil
}

// RecordAccess logs that a person opens a protected drawer's cases. It is no look, so it
// goes ahead even if the shared branch cannot be told yet.
func (l *Ledger) RecordAccess(ctx context.Context, d set.Drawer, purpose string) error {
	if !d.Protected() {
		return nil
	}
	e := l.stamp(Event{Kind: KindAccess, Drawer: d, Rotation: l.Rotation(d), Reason: purpose})
	if err := l.saveLocally(e); err != nil {
		return err
	}
	l.Share(ctx)
	return nil
}
