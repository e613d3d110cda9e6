package system

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/remote"
)

// Fatal is an error that every further call would meet too, such as a bad key, an
// unknown model or a spent quota. It stops the run.
type Fatal struct{ Err error }

func (f *Fatal) Error() string { return f.Err.Error() }
func (f *Fatal) Unwrap() error { return f.Err }

// Discreet words the error without anything that the system said, which may quote a case.
func (f *Fatal) Discreet() string {
	if is[process.Unusable](f.Err) {
		return "a program of the system or the judge fails whatever it is asked"
	}
	if failure, ok := errors.AsType[*remote.Failure](f.Err); ok {
		return "the server of the system or the judge answered " + failure.Kind()
	}
	return "the system or the judge gave an error that every call would meet"
}

// Caused reports whether an error, which may be nil, is a *Fatal of this system.
func (in *Instance) Caused(err error) bool {
	fatal, ok := errors.AsType[*Fatal](err)
	return ok && strings.HasPrefix(fatal.Error(), in.Name+": ")
}

// Crashed reports whether an error of Instance.Answer is the system's own fault: a
// crash, a time-out, an error reply or a reply that cannot be read. A fault in transit
// or at a model's provider is not, nor is a *Fatal or the end of the context.
func Crashed(err error) bool { return is[crash](err) }

// These mark the error that they wrap.
type (
	crash    struct{ error } // Crashed is true of it
	external struct{ error } // it says nothing about the system, so it is no crash
)

func (c crash) Unwrap() error    { return c.error }
func (e external) Unwrap() error { return e.error }

// reportedError is the text of a well-formed reply {error}, or of a reply past a limit.
type reportedError string

func (e reportedError) Error() string { return string(e) }

// is reports whether there is a T in the chain of err.
func is[T error](err error) bool {
	_, found := errors.AsType[T](err)
	return found
}

// ownFault takes an adapter's error for the system's fault unless something clears it.
func ownFault(err error) bool {
	failure, answered := errors.AsType[*remote.Failure](err)
	return !is[external](err) && !is[*remote.Transit](err) && (!answered || !failure.InTransit())
}

// stopsRun reports whether every further call would meet an adapter's error too.
func stopsRun(err error) bool {
	return is[*Fatal](err) || is[*remote.Stop](err) || is[process.Unusable](err)
}

// fatalIfKeyRefused makes a *Fatal of a server's refusal of the key.
func fatalIfKeyRefused(err error) error {
	if stopsRun(err) || !hasStatus(err, http.StatusUnauthorized, http.StatusProxyAuthRequired) {
		return err
	}
	return &Fatal{fault.Bad("%w", err).WithHint("check the key: it comes from api_key_env, api_key_command " +
		"or headers, and else from the provider's usual variable")}
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*remote.Failure](err)
	return ok && slices.Contains(statuses, failure.Status)
}
