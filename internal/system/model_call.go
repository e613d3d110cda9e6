package system

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/system/remote"
)

// step is one response of a model, and how long it took.
type step struct {
	provider.Step
	latencyMS    float64
	firstTokenMS float64 // 0 unless it was streamed
}

// call sends a chat, with a schema for the answer unless that is "".
func (m *model) call(ctx context.Context, c chat, schema doc.JSON) (s step, err error) {
	if schema == "" {
		return m.tryDefaults(ctx, c, "")
	}
	first := false
	m.firstSchema.Do(func() { // the other calls wait for this one, so that none of them is refused too
		first = true
		s, err = m.trySchema(ctx, c, schema)
	})
	if first {
		return s, err
	}
	return m.trySchema(ctx, c, schema)
}

// trySchema does without the schema if the server refuses it. Servers word that in too many
// ways to list, so an error counts as a refusal if the same request then succeeds without.
func (m *model) trySchema(ctx context.Context, c chat, schema doc.JSON) (step, error) {
	if !m.refusesSchema.Load() {
		s, err := m.tryDefaults(ctx, c, schema)
		if err == nil && s.Ending != provider.Blocked {
			m.takesSchema.Store(true)
		}
		if m.takesSchema.Load() || !mayRefuseSchema(err) {
			return s, err
		}
	}
	s, err := m.tryDefaults(ctx, c, "")
	if err == nil {
		m.refusesSchema.Store(true)
	}
	return s, err
}

func mayRefuseSchema(err error) bool {
	failure, ok := errors.AsType[*remote.Failure](err)
	return ok && failure.Says("response_format", "json_schema") || hasStatus(err,
		http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusNotImplemented)
}

// tryDefaults does without a setting that goldset added by itself, if the server names it in a refusal.
func (m *model) tryDefaults(ctx context.Context, c chat, schema doc.JSON) (step, error) {
	api := m.apiFor(c, schema, m.refusesDefaults.Load())
	s, err := m.post(ctx, api, c)
	failure, ok := errors.AsType[*remote.Failure](err)
	if !ok || !isInvalidRequest(failure) || !failure.Says(api.Defaults()...) {
		return s, err
	}
	s, err = m.post(ctx, m.apiFor(c, schema, true), c)
	if err == nil && !isTooLong(failure) { // one long case says nothing of the others
		m.refusesDefaults.Store(true)
	}
	return s, err
}

func (m *model) apiFor(c chat, schema doc.JSON, minimal bool) provider.API {
	if schema == "" && !minimal && c.tools == nil {
		return m.api
	}
	config := m.config
	config.Schema, config.Minimal = schema, minimal
	if c.tools != nil {
		config.Tools = c.tools
	}
	return m.provider.New(config)
}

// post makes one request, with its retries. A prompt that a content filter blocks has been answered.
func (m *model) post(ctx context.Context, api provider.API, c chat) (s step, err error) {
	var spent Reply // on all attempts
	attempts, err := m.client.Post(ctx, api.Request(c.system, c.messages), func(response remote.Response) (err error) {
		s, err = m.read(api, response)
		spent.addSpent(s.Usage, s.Cost, m.spec.Price)
		if reported, ok := errors.AsType[*provider.Reported](err); ok {
			return m.client.Reported([]byte(reported.Body))
		}
		return err
	})
	s.latencyMS = milliseconds(attempts.Took)
	s.Usage, s.Cost = spent.Usage, spent.Cost
	if failure, ok := errors.AsType[*remote.Failure](err); ok {
		if reason := blockedFor(failure); reason != "" {
			s.Step = provider.Step{Ending: provider.Blocked, Reason: reason, Usage: s.Usage, Cost: s.Cost}
			return s, nil
		}
		err = m.classify(failure, err)
	}
	if s.Ending == provider.Unknown && isNormalEnding(s.Reason, m.spec.NormalEndings) {
		s.Ending = provider.Finished
	}
	return s, fatalIfKeyRefused(err)
}

func isNormalEnding(reason string, listed []string) bool {
	is := func(word string) bool { return strings.EqualFold(word, reason) }
	return is("eos") || is("eos_token") || slices.ContainsFunc(listed, is)
}

// read takes a stream or a plain response, whichever was asked for: gateways send the other.
func (m *model) read(api provider.API, response remote.Response) (s step, err error) {
	if events := response.Stream(); events != nil {
		stream := provider.NewStream(api)
		if response.Body, s.firstTokenMS, err = joinEvents(stream, events); err != nil {
			return step{Step: stream.Spent()}, err
		}
	}
	s.Step, err = api.Read(response.Body)
	if err != nil && !is[*provider.Reported](err) {
		err = m.client.Unusable(response, err)
	}
	return s, err
}

func isKeepAlive(event remote.Event) bool { return event.Name == "ping" || len(event.Data) == 0 }

// joinEvents returns the body that a plain request would have got.
func joinEvents(stream *provider.Stream, events *remote.Events) (body []byte, firstTokenMS float64, err error) {
	err = events.Each(func(event remote.Event) (bool, error) {
		err := stream.Add(event.Name, event.Data)
		if firstTokenMS == 0 && stream.Begun {
			firstTokenMS = milliseconds(events.Waited())
		}
		if !isKeepAlive(event) {
			events.SetWhole(stream.Whole())
		}
		return stream.Ended, err
	})
	if err == nil {
		body, err = stream.Response()
	}
	if errors.Is(err, provider.ErrBrokenOff) {
		err = remote.ErrBrokenOff
	}
	return body, firstTokenMS, err
}
