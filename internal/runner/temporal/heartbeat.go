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

// heartbeat sends an activity's heartbeats. They go through the client, because the
// activity's own are held back, and end its context when the server is merely slow.
type heartbeat struct {
	calls     context.Context // ends a grace after the trial is cancelled or given to another worker
	inherited payload         // what an earlier attempt saved
	end       func()
	saves     chan payload
}

func startHeartbeat(ctx context.Context, connection client.Client) *heartbeat {
	calls, abandon := context.WithCancel(context.Background())
	beating, stop := context.WithCancel(context.Background())
	p := &heartbeat{calls: calls, end: func() { stop(); abandon() }, saves: make(chan payload, 1)}
	token := activity.GetInfo(ctx).TaskToken
	_ = activity.GetHeartbeatDetails(ctx, &p.inherited)
	go func() {
		saved := p.inherited // every heartbeat replaces the details of the last
		for {
			select {
			case <-beating.Done():
				return
			case saved = <-p.saves:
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
	return p
}

// save leaves a payload with Temporal for the next worker, should this one be lost.
func (p *heartbeat) save(saved payload) {
	select {
	case p.saves <- saved:
	default:
	}
}
