package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// inspector reads a Temporal server as any of its users can.
func inspector(t testing.TB, address string) client.Client {
	c, err := client.NewLazyClient(client.Options{HostPort: address,
		Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// workflows returns the ids of the fleet's workflows, as far as the server's index has them.
func (f *fleet) workflows(c client.Client) (ids []string) {
	list, _ := c.ListWorkflow(f.t.Context(),
		&workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = '%s/runs'", f.queue)})
	for _, info := range list.GetExecutions() {
		ids = append(ids, info.GetExecution().GetWorkflowId())
	}
	return ids
}

func (f *fleet) hasSavedReply(address string) bool {
	c := inspector(f.t, address)
	defer c.Close()
	for _, id := range f.workflows(c) {
		state, err := c.DescribeWorkflow(f.t.Context(), id, "")
		if err != nil {
			continue
		}
		for _, pending := range state.RawResponse.GetPendingActivities() {
			if pending.GetHeartbeatDetails().Size() > 1000 {
				return true
			}
		}
	}
	return false
}

// history returns every event of the fleet's workflows, once there are that many.
func (f *fleet) history(c client.Client, workflows int) (events []*history.HistoryEvent) {
	waitUntil(f.t, "the workflows are listed", func() bool { return len(f.workflows(c)) >= workflows })
	for _, id := range f.workflows(c) {
		for page := c.GetWorkflowHistory(f.t.Context(), id, "", false,
			enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); page.HasNext(); {
			event, err := page.Next()
			if err != nil {
				f.t.Fatal(err)
			}
			events = append(events, event)
		}
	}
	return events
}

var base64Field = regexp.MustCompile(`"([A-Za-z0-9+/]{16,}=*)"`)

// readable returns the events' bytes, and those of all base64 in them.
func readable(events []*history.HistoryEvent) string {
	var text strings.Builder
	for _, event := range events {
		raw, _ := event.Marshal()
		text.Write(raw)
		for _, field := range base64Field.FindAllSubmatch(raw, -1) {
			decoded, _ := base64.StdEncoding.DecodeString(string(field[1]))
			text.Write(decoded)
		}
	}
	return text.String()
}

func gateOnHeldout(t *testing.T, address string) {
	f := newFleet(t, address, "heldout", 20, endsInDigit)
	rewrite(f.user, "dev/cases.yaml", "",
		"- {id: blocker, input: marzipan 99, must: [Is polite.], capability: echo, critical: true}\n")
	identity, _ := age.GenerateX25519Identity()
	f.env = []string{"GOLDSET_IDENTITY=" + identity.String()}
	f.exits(0, "lock", "--recipient", identity.Recipient().String())
	here, w := f.machine("local-key"), f.worker(f.machine("worker-key"), 4)
	f.handle(func(c call) int { // the error's text quotes the case
		return map[bool]int{true: http.StatusServiceUnavailable, false: http.StatusOK}[c.input == "marzipan 7"]
	})
	expectSays(f.coordinate("gate", "old", "new", "--name", "release", "--margin", "0.2").exits(0),
		"2 trials ended in an error")
	f.handle(nil)
	remote := f.coordinate("gate", "--resume", "release", "--json").exits(0)
	f.expectLooks(1)
	f.expectCalls(1+40+2, 1)
	expectSameFigures(remote, here.exits(0, "gate", "old", "new", "--name", "release", "--margin", "0.2", "--json"))

	c := inspector(t, address)
	defer c.Close()
	events := f.history(c, 3+1+40+2)
	stored := readable(events) + w.stderr.String()
	if !strings.Contains(stored, `"drawer":"heldout"`) {
		t.Fatal("the payloads were not read")
	}
	for _, secret := range []string{"marzipan", "walrus", "[1-9]$", "verdict", `"fail"`, "worker-key", "AGE-SECRET"} {
		if strings.Contains(stored, secret) {
			t.Errorf("Temporal's history or the worker's log holds %q", secret)
		}
	}
	sizes := map[int]bool{}
	for _, event := range events {
		if done := event.GetActivityTaskCompletedEventAttributes(); done != nil {
			sizes[done.GetResult().Size()] = true
		}
	}
	if len(sizes) != 1 {
		t.Errorf("the results' sizes tell passes from failures: %v", sizes)
	}
}

// The command refuses an inline system by itself, so this order is put on the queue directly.
func forgedOrder(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 1, endsInDigit)
	w := f.worker(f.machine("worker-key"), 2)
	f.coordinate("run", "old").exits(0)
	c := inspector(t, address)
	defer c.Close()
	input := f.history(c, 1)[0].GetWorkflowExecutionStartedEventAttributes().GetInput().GetPayloads()
	forged := strings.Replace(string(input[1].GetData()), `"name":"old"`, `"name":"cmd:git --version"`, 1)
	options := client.StartWorkflowOptions{TaskQueue: f.queue + "/runs", WorkflowExecutionTimeout: time.Hour}
	if _, err := c.ExecuteWorkflow(t.Context(), options, "goldset-task", json.RawMessage(input[0].GetData()),
		json.RawMessage(forged)); err != nil {
		t.Fatal(err)
	}
	f.hold(func(call) bool { return true }) // the run stays, and hosts the workflow
	f.coordinate("run", "old")
	if !w.says("Refused a run on dev: workers run only the systems that goldset.yaml names") {
		t.Error(w.stderr.String())
	}
}
