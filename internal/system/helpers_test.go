package system

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// testKey needs escaping in JSON and in URLs.
const testKey = `sk-live/9f8e+7d6c"5b4a`

// TestMain makes the test binary the programs [goldset, fake, MODE].
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "fake" {
		fake(os.Args[2])
		return
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "AWS_", "LANG", "OTEL_", "GIT_"} {
			if strings.HasPrefix(name, prefix) {
				os.Unsetenv(name)
			}
		}
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Setenv("TEST_KEY", testKey)
	os.Exit(m.Run())
}

// obey is the behaviour of every fake system: it does what the last message says.
func obey(messages []string, wait func()) (output string, err error) {
	switch last := messages[len(messages)-1]; last {
	case "fail":
		return "", errors.New("broke with " + testKey)
	case "hang":
		wait()
		return "", nil
	case "flood":
		return strings.Repeat("x", set.MaxCaseBytes+1), nil
	case "leak":
		return "the key is " + testKey, nil
	case "recall":
		return strings.Join(messages, "|"), nil
	default:
		return last, nil
	}
}

func contents(request Request) (texts []string) {
	for _, message := range request.Messages {
		texts = append(texts, message.Content)
	}
	return texts
}

func replyLine(request Request, wait func()) []byte {
	output, err := obey(contents(request), wait)
	line, _ := json.Marshal(map[string]string{"output": output})
	if err != nil {
		line, _ = json.Marshal(map[string]string{"error": err.Error()})
	}
	return append(line, '\n')
}

func hang() { time.Sleep(time.Minute) }

func fake(mode string) {
	switch mode {
	case "command":
		var request Request
		data, _ := os.ReadFile(os.Getenv("GOLDSET_REQUEST"))
		_ = json.Unmarshal(data, &request)
		output, err := obey(contents(request), hang)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(output)
	case "worker":
		eachLine(func(line []byte) {
			var request Request
			_ = json.Unmarshal(line, &request)
			os.Stdout.Write(replyLine(request, hang))
		})
	case "counter": // a worker and a tool worker that add one to the state
		eachLine(func(line []byte) {
			var request struct{ State struct{ N int } }
			_ = json.Unmarshal(line, &request)
			n := request.State.N + 1
			fmt.Printf(`{"output":%d,"result":%[1]d,"state":{"n":%[1]d},"tool_calls":[{"name":"add"}],"cost":0.5}`+"\n", n)
		})
	case "env":
		fmt.Println(os.Getenv(os.Args[3]))
	case "beat": // a child that stays for as long as it is let
		_, _ = http.Get(os.Args[3]) //nolint:bodyclose // it is killed while it waits
	case "parent":
		_ = exec.Command(os.Args[0], "fake", "beat", os.Args[3]).Start()
		hang()
	}
}

func eachLine(do func([]byte)) {
	for in := bufio.NewReader(os.Stdin); ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		do(line)
	}
}

// load writes a set whose header has that definition of bot, and the files of a txtar archive.
func load(tb testing.TB, definition, files string) *set.Set {
	tb.Helper()
	return loadDir(tb, testkit.Tree(tb, "-- goldset.yaml --\nformat: 1\nname: t\nsystems:\n  bot: "+definition+"\n"+files))
}

func loadDir(tb testing.TB, dir string) *set.Set {
	tb.Helper()
	s, _, err := set.Load(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func open(tb testing.TB, s *set.Set, name string) *Instance {
	tb.Helper()
	in, err := Open(tb.Context(), s, name, Options{})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(in.Close)
	return in
}

func bot(tb testing.TB, definition string, args ...any) *Instance {
	tb.Helper()
	return open(tb, load(tb, fmt.Sprintf(definition, args...), ""), "bot")
}

func say(text string) Request { return InputRequest(doc.Quote(text)) }

func answer(tb testing.TB, in *Instance, request Request) Reply {
	tb.Helper()
	reply, err := in.Answer(tb.Context(), request)
	if err != nil {
		tb.Fatal(err)
	}
	return reply
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// sameJSON compares whatever the order of keys and the layout.
func sameJSON(tb testing.TB, got any, want string) {
	tb.Helper()
	if reply, ok := got.(Reply); ok {
		reply.Events = nil // see TestDialogue
		got = reply
	}
	value, err := doc.Marshal(got)
	wanted, wantErr := doc.Marshal(json.RawMessage(want))
	if err != nil || wantErr != nil || value.Canonical() != wanted.Canonical() {
		tb.Errorf("got  %s\nwant %s\n%v %v", value.Canonical(), wanted.Canonical(), err, wantErr)
	}
}

func wantError(tb testing.TB, err error, part string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		tb.Errorf("got the error %v, want one with %q", err, part)
	}
}

func isFatal(err error) bool {
	_, fatal := errors.AsType[*Fatal](err)
	return fatal
}

// server answers with its responses in turn, the last for ever, and keeps the requests.
type server struct {
	URL string

	mu       sync.Mutex
	requests []*http.Request
	bodies   []doc.JSON
}

// serve takes responses as "BODY" or "STATUS [HEADER=VALUE] BODY".
func serve(tb testing.TB, responses ...string) *server {
	s := &server{}
	s.URL = listen(tb, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		response := responses[min(len(s.requests), len(responses)-1)]
		s.requests, s.bodies = append(s.requests, r), append(s.bodies, doc.JSON(body))
		status := http.StatusOK
		if _, err := fmt.Sscanf(response, "%d ", &status); err == nil {
			response = response[4:]
			first, rest, _ := strings.Cut(response, " ")
			if name, value, ok := strings.Cut(first, "="); ok {
				w.Header().Set(name, value)
				response = rest
			}
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, response)
	})
	return s
}

func listen(tb testing.TB, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	tb.Cleanup(s.Close)
	return s.URL
}

func listenFixed(tb testing.TB, response string) string {
	return listen(tb, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, response) })
}
