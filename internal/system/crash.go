package system

import (
	"errors"

	"github.com/goldset/goldset/internal/system/remote"
)

// Crashed reports whether an error of Instance.Answer is the system's own fault: a
// crash, a time-out, an error reply or a reply that cannot be read. A fault in transit
// or at a model's provider is not, nor is a *Fatal or the end of the context.
func Crashed(err error) bool {
	_, own := errors.AsType[crash](err)
	return own
}

// crash marks the errors that Crashed is true of.
type crash struct{ error }

func (c crash) Unwrap() error { return c.error }

// external marks an adapter's error that says nothing about the system.
type external struct{ error }

func (e external) Unwrap() error { return e.error }

// ownFault takes an adapter's error for the system's fault unless something clears it.
func ownFault(err error) bool {
	_, cleared := errors.AsType[external](err)
	_, transit := errors.AsType[*remote.Transit](err)
	failure, reported := errors.AsType[*remote.Failure](err)
	return !cleared && !transit && (!reported || !failure.InTransit())
}
