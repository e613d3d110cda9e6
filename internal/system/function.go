package system

import (
	"context"
	"errors"
	"fmt"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
)

// Wrap makes an Instance of a System written in Go. Its name and version are its
// fingerprint, and a panic is the error of that one trial.
func Wrap(name, version string, sys System, concurrency int) *Instance {
	if concurrency < 1 {
		concurrency = programConcurrency
	}
	env, _ := secret.Load(".") // only to know the secrets, so a broken .env stops nothing
	digest := declaredVersion(name, version)
	return &Instance{
		Name: name, Base: name, Spec: set.System{Version: version}, Fingerprint: digest, Definition: digest,
		Concurrency: concurrency, adapter: timed{function{system: sys}, perMinute(0)},
		env: env, secrets: secret.NewScrubber(env), slots: make(chan struct{}, concurrency),
	}
}

// function is the adapter of a System written in Go.
type function struct {
	noChecks
	system System
}

func (f function) answer(ctx context.Context, c *conversation) (reply Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			reply, err = Reply{}, fmt.Errorf("panic: %v", cause)
		}
	}()
	reply, err = f.system.Answer(ctx, c.request)
	if _, invalid := doc.Marshal(reply); invalid != nil {
		return Reply{}, errors.Join(err, fmt.Errorf("the reply cannot be stored: %w", invalid))
	}
	return reply, err
}

func (function) preview(request Request) (string, error) { return string(request.json()), nil }
