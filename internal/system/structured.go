package system

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/provider"
	"github.com/goldset/goldset/internal/system/remote"
)

// structured is what a model's calls have learnt of whether its server takes a schema.
type structured struct {
	spec set.System
	turn chan struct{} // holds a value during the first such call, so that no other is refused too

	tried, taken, refused atomic.Bool
}

// structuredStep is step with a schema for the answer, or "". Servers word a refusal in too many
// ways to list, so it counts as one if the same request then succeeds without the schema.
func (m *model) structuredStep(
	ctx context.Context, schema doc.JSON, system string, messages []doc.JSON,
) (provider.Step, float64, error) {
	if schema == "" {
		return m.step(ctx, m.api.Request(system, messages))
	}
	f := m.format
	defer f.awaitFirst(ctx)()
	if !f.refused.Load() {
		step, latencyMS, err := m.step(ctx, provider.New(f.spec, schema).Request(system, messages))
		if err == nil && step.Ending != provider.Blocked {
			f.taken.Store(true)
		}
		if f.taken.Load() || !mayRefuseSchema(err) {
			return step, latencyMS, err
		}
	}
	step, latencyMS, err := m.step(ctx, m.api.Request(system, messages))
	if err == nil {
		f.refused.Store(true)
	}
	return step, latencyMS, err
}

// awaitFirst returns at once to the first caller, who calls done afterwards, and then to the others.
func (f *structured) awaitFirst(ctx context.Context) (done func()) {
	select {
	case f.turn <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	if f.tried.Swap(true) {
		<-f.turn
		return func() {}
	}
	return func() { <-f.turn }
}

func mayRefuseSchema(err error) bool {
	failure, ok := errors.AsType[*remote.Failure](err)
	statuses := []int{
		http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusNotImplemented,
	}
	return ok && failure.Says("response_format", "json_schema") || hasStatus(err, statuses...)
}
