package temporal

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/goldset/goldset/internal/runner"
)

// heartbeat sends an activity's heartbeats. They go through the client, because the SDK
// delays the activity's own, and ends its context when the server is merely slow.
type heartbeat struct {
	calls     context.Context // ends runner.StopGrace after the trial is cancelled or given to another worker
	inherited payload         // what an earlier attempt saved
	end       func()
	saves     chan payload
}

func startHeartbeat(ctx context.Context, connection client.Client) *heartbeat {
	calls, abandon := context.WithCancel(context.Background())
	beating, stop := context.WithCancel(context.Background())
	h := &heartbeat{calls: calls, end: func() { stop(); abandon() }, saves: make(chan payload, 1)}
	token := activity.GetInfo(ctx).TaskToken
	_ = activity.GetHeartbeatDetails(ctx, &h.inherited)
	go func() {
		saved := h.inherited // every heartbeat replaces the details of the last
		for {
			select {
			case <-beating.Done():
				return
			case saved = <-h.saves:
			case <-time.After(heartbeatEvery):
			}
			limited, cancel := context.WithTimeout(beating, heartbeatTimeout/2)
			err := connection.RecordActivityHeartbeat(limited, token, saved)
			cancel()
			if _, lost := errors.AsType[*serviceerror.NotFound](err); lost || sdk.IsCanceledError(err) {
				time.AfterFunc(runner.StopGrace, abandon)
			}
		}
	}()
	return h
}

// save leaves a payload with Temporal for the next worker, should this one be lost.
func (h *heartbeat) save(saved payload) {
	select {
	case h.saves <- saved:
	default:
	}
}
