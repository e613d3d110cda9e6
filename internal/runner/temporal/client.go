// Package temporal carries out trials on other machines, through a Temporal server.
//
// Each trial is a workflow of one activity. Its history is a dozen events however
// large the run is, and its id follows from the trial, so a resumed run finds it
// again. The command that makes the run hosts the workflows, and workers only the
// activities. All that tells of a case travels encrypted: see codec.
package temporal

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc/codes"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/runner"
)

// Backend is a runner.Backend. TLS and the API key come from Temporal's own
// environment variables or profile, and so stay out of command lines.
type Backend struct{}

// checkQueue is apart from the trials', so that a worker answers there however busy it is.
func checkQueue(at runner.Endpoint) string { return at.Queue + "/checks" }

// runQueue holds the workflows' own tasks, which any run's command can do.
func runQueue(at runner.Endpoint) string { return at.Queue + "/runs" }

const dialTimeout = 30 * time.Second

// dial connects. identity is "" for the SDK's default.
func dial(ctx context.Context, at runner.Endpoint, identity string) (client.Client, error) {
	if _, _, err := net.SplitHostPort(at.Address); err != nil || strings.ContainsAny(at.Address, "@/") {
		// It may be a URL with a password, so it is not quoted.
		return nil, fault.Bad("--temporal takes HOST:PORT, such as localhost:7233").
			WithHint("TLS is turned on by TEMPORAL_TLS=true or TEMPORAL_API_KEY")
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		// The cause can quote a key from the profile.
		return nil, fault.Bad("Temporal's settings cannot be read").
			WithHint("check the TEMPORAL_TLS_* variables and the files that they name, TEMPORAL_PROFILE and temporal.toml")
	}
	options.HostPort = at.Address
	options.Identity = identity
	options.Namespace = cmp.Or(at.Namespace, options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	options.WorkerHeartbeatInterval = -1 // the SDK's reports on itself, which nothing here reads
	options.ConnectionOptions.GetSystemInfoTimeout = dialTimeout
	limited, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	connection, err := client.DialContext(limited, options)
	if err != nil {
		return nil, unreachable(at, err).
			WithHint("check the address, TEMPORAL_TLS and TEMPORAL_API_KEY; `temporal server start-dev` starts a local server")
	}
	// Dialling succeeds whatever the namespace, so a first call tests that.
	if _, err := capacity(limited, connection, at); err != nil {
		connection.Close()
		failed := unreachable(at, err)
		switch serviceerror.ToStatus(err).Code() {
		case codes.NotFound, codes.PermissionDenied, codes.Unauthenticated:
			failed.Kind = fault.BadInput
			failed.Hint = "check --temporal-namespace, and that TEMPORAL_API_KEY may use it"
		}
		return nil, failed
	}
	return connection, nil
}

func unreachable(at runner.Endpoint, err error) *fault.Error {
	return fault.New(fault.NoAnswer, "Temporal at %s: %w", at.Address, err)
}

// slotsMark stands in a worker's identity before the number of trials that it runs at once.
const slotsMark = " slots="

// capacity returns how many trials the workers on the queue can run at once.
func capacity(ctx context.Context, connection client.Client, at runner.Endpoint) (int, error) {
	// Temporal lists a worker for minutes after it has gone. This is a little over one long poll.
	const longestSilence = 75 * time.Second
	queue, err := connection.DescribeTaskQueue(ctx, checkQueue(at), enums.TASK_QUEUE_TYPE_ACTIVITY)
	total := 0
	for _, poller := range queue.GetPollers() {
		_, stated, _ := strings.Cut(poller.GetIdentity(), slotsMark)
		slots, _ := strconv.Atoi(stated)
		if time.Since(poller.GetLastAccessTime().AsTime()) < longestSilence {
			total += slots
		}
	}
	return total, err
}
