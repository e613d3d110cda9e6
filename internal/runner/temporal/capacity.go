package temporal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/goldset/goldset/internal/runner"
)

// slotsMark stands in a worker's identity before the number of trials that it runs at once.
const slotsMark = " slots="

// pollerLife is a little over one long poll. Temporal lists a poller for minutes after it has gone.
const pollerLife = 75 * time.Second

func workerName() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%d@%s", os.Getpid(), host)
}

// capacity returns how many trials the workers on the queue can run at once.
func capacity(ctx context.Context, connection client.Client, v runner.Endpoint) (int, error) {
	queue, err := connection.DescribeTaskQueue(ctx, checkQueue(v), enums.TASK_QUEUE_TYPE_ACTIVITY)
	total := 0
	for _, poller := range queue.GetPollers() {
		var slots int
		_, stated, _ := strings.Cut(poller.GetIdentity(), slotsMark)
		if _, err := fmt.Sscan(stated, &slots); err == nil && time.Since(poller.GetLastAccessTime().AsTime()) < pollerLife {
			total += slots
		}
	}
	return total, err
}
