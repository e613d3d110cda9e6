package system

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aws/smithy-go/eventstream"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/testkit"
)

// wireCase is one way to reach a model. Its exported fields are a job of testdata/sdks.py.
type wireCase struct {
	API    string `json:"api"`
	Model  string `json:"model"`
	Vertex bool   `json:"vertex"`
	Stream bool   `json:"stream"`
	URL    string `json:"url"`
	Key    string `json:"key"`
	Sent   sent   `json:"sent"`

	keys string // of the definition
}

// sent is a request as a server got it.
type sent struct {
	URI    string      `json:"uri"`
	Header http.Header `json:"header"`
	Body   string      `json:"body"`
}

// credential leaves out a signature. Anthropic takes a key in either of two headers.
func (s sent) credential() string {
	if key := s.Header.Get("X-Api-Key"); key != "" {
		return "Bearer " + key
	}
	unsigned, _, _ := strings.Cut(s.Header.Get("Authorization"), "/20")
	return unsigned + s.Header.Get("X-Goog-Api-Key")
}

const awsKeys = "env: {AWS_ACCESS_KEY_ID: AKIDEXAMPLE, AWS_SECRET_ACCESS_KEY: '${TEST_KEY}'}"

func wireCases() (all []wireCase) {
	const key = "api_key_env: TEST_KEY, "
	// Anthropic's SDK has one version of the API, so goldset is told to use that.
	const inHeader = "headers: {anthropic-version: '2026-10-21'}"
	const inParams = "params: {max_tokens: 50, anthropic_version: '2026-10-21'}"
	const profile = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.m-v1:0"
	for _, c := range []wireCase{
		{API: "chat", Model: "m", keys: key + "type: openai, params: {max_completion_tokens: 50}"},
		{API: "responses", Model: "m", keys: key + "type: openai, api: responses, params: {max_output_tokens: 50}"},
		{API: "anthropic", Model: "m", keys: key + "type: anthropic, params: {max_tokens: 50}, " + inHeader},
		{API: "anthropic", Model: "m@2025", Vertex: true, keys: "type: anthropic, " + inParams},
		{API: "gemini", Model: "m", keys: key + "type: gemini, params: {maxOutputTokens: 50}"},
		{API: "gemini", Model: "m", Vertex: true, keys: "type: gemini, params: {maxOutputTokens: 50}"},
		{API: "bedrock", Model: profile, keys: "type: bedrock, region: us-east-1, params: {max_tokens: 50}, " + awsKeys},
	} {
		all = append(all, c)
		c.Stream = true
		all = append(all, c)
	}
	return all
}

func (c wireCase) String() string {
	return fmt.Sprintf("%s vertex=%t stream=%t", c.API, c.Vertex, c.Stream)
}

func (c wireCase) open(tb testing.TB, url, more string) *Instance {
	if c.Vertex {
		c.keys += ", " + onVertex(tb, listen(tb, grantToken))
	}
	return bot(tb, "{%s, model: '%s', base_url: '%s', stream: %t, %s}", c.keys, c.Model, url, c.Stream, more)
}

func grantToken(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, testKey)
}

var privateKey = sync.OnceValue(func() []byte {
	key, _ := rsa.GenerateKey(rand.Reader, 1024)
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
})

// onVertex returns the keys of a definition whose service account gets its tokens at that address.
func onVertex(tb testing.TB, tokenURL string) string {
	account := fmt.Sprintf(`{"type":"service_account","client_email":"bot@p.example","private_key":%q,"token_uri":%q}`,
		privateKey(), tokenURL)
	file := filepath.Join(testkit.Tree(tb, "-- account.json --\n"+account), "account.json")
	return "vertex: {project: p, location: us-east5}, env: {GOOGLE_APPLICATION_CREDENTIALS: '" + file + "'}"
}

// response returns the body of the API's "call" or "answer", and its type.
func (c wireCase) response(tb testing.TB, name string) (body []byte, contentType string) {
	archive, err := txtar.ParseFile("testdata/wire.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	name = c.API + " " + name
	if c.Stream {
		name += " stream"
	}
	for _, file := range archive.Files {
		if file.Name == name {
			return c.framed(tb, file.Data)
		}
	}
	tb.Fatal("there is no " + name)
	return nil, ""
}

func (c wireCase) framed(tb testing.TB, text []byte) (body []byte, contentType string) {
	switch {
	case !c.Stream:
		return text, "application/json"
	case c.API != "bedrock":
		return text, "text/event-stream"
	}
	var frames bytes.Buffer
	for event := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		name, data, _ := strings.Cut(strings.TrimPrefix(event, "event: "), "\ndata: ")
		kind := "event"
		if strings.HasSuffix(name, "Exception") {
			kind = "exception"
		}
		message := eventstream.Message{Payload: []byte(data)}
		message.Headers.Set(":message-type", eventstream.StringValue(kind))
		message.Headers.Set(":"+kind+"-type", eventstream.StringValue(name))
		if err := eventstream.NewEncoder().Encode(&frames, message); err != nil {
			tb.Fatal(err)
		}
	}
	return frames.Bytes(), "application/vnd.amazon.eventstream"
}

// record starts a server that asks for a tool and then answers, and returns what it has been sent.
func (c wireCase) record(t *testing.T) (url string, requests func() []sent) {
	call, contentType := c.response(t, "call")
	answer, _ := c.response(t, "answer")
	var mu sync.Mutex
	var all []sent
	url = listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, sent{r.RequestURI, r.Header, string(body)})
		w.Header().Set("Content-Type", contentType)
		if len(all) == 1 {
			_, _ = w.Write(call)
		} else {
			_, _ = w.Write(answer)
		}
	})
	return url, func() []sent {
		mu.Lock()
		defer mu.Unlock()
		return all
	}
}

// converse has goldset hold the conversation of testdata/sdks.py.
func (c wireCase) converse(t *testing.T, url string) Reply {
	in := c.open(t, url, `system: Be brief., price: {input: 1000, output: 10000, cached_input: 100},
    tools: [{name: weather, description: The weather in a city,
      parameters: {type: object, properties: {city: {type: string}}}}]`)
	request := say("How warm is it here?")
	request.Files = attachments(t)[:1]
	request.Turns = []string{"Thanks."}
	request.ToolResults = doc.Map[doc.JSON]{{Name: "weather", Value: `"5 °C"`}}
	return answer(t, in, request)
}

func TestEveryAPIGivesTheSameReply(t *testing.T) {
	for _, c := range wireCases() {
		t.Run(c.String(), func(t *testing.T) {
			url, _ := c.record(t)
			reply := c.converse(t, url)
			equal(t, "a first token is timed", reply.FirstTokenMS > 0 && reply.FirstTokenMS < reply.LatencyMS, c.Stream)
			// 460 tokens at 1,000 a million, 40 at 100, and 50 at 10,000.
			equal(t, "cost", fmt.Sprintf("%.6f", *reply.Cost), "0.964000")
			reply.LatencyMS, reply.FirstTokenMS, reply.Cost = 0, 0, nil
			sameJSON(t, reply, `{"output":"It is 5 °C.","earlier_outputs":["It is 5 °C."],
				"reasoning":"Look it up.\n\nTell.\n\nTell.",
				"tool_calls":[{"name":"weather","args":{"city":"Oslo"},"result":"5 °C"}],
				"usage":{"input_tokens":500,"output_tokens":50,"cached_input_tokens":40}}`)
		})
	}
}

// The SDKs are installed by .ci/run.
func TestRequestsAgreeWithTheProvidersSDKs(t *testing.T) {
	testkit.Slow(t)
	python := testkit.Variable(t, "GOLDSET_SDK_PYTHON", "a Python that has .ci/live/requirements.txt")
	cases := wireCases()
	var ours, theirs []func() []sent
	for i := range cases {
		c := &cases[i]
		url, requests := c.record(t)
		c.converse(t, url)
		ours = append(ours, requests)
		c.Sent, c.Key = requests()[0], testKey
		c.Sent.Header.Set("Host", strings.TrimPrefix(url, "http://"))
		c.URL, requests = c.record(t)
		theirs = append(theirs, requests)
	}
	jobs, _ := json.Marshal(cases)
	sdks := exec.CommandContext(t.Context(), python, "testdata/sdks.py")
	sdks.Env = []string{"AWS_EC2_METADATA_DISABLED=true", "NO_GCE_CHECK=true", "HOME=" + t.TempDir()}
	sdks.Stdin, sdks.Stderr = bytes.NewReader(jobs), os.Stderr
	output, err := sdks.Output()
	var found []json.RawMessage
	if err != nil || json.Unmarshal(output, &found) != nil {
		t.Fatal(err, string(output))
	}
	for i, c := range cases {
		t.Run(c.String(), func(t *testing.T) {
			sameJSON(t, found[i], `{"name":"weather","args":{"city":"Oslo"},"text":"It is 5 °C.","output_tokens":20}`)
			equal(t, "requests", len(ours[i]()), len(theirs[i]()))
			for n, want := range theirs[i]() {
				got := ours[i]()[n]
				equal(t, "address", got.URI, want.URI)
				equal(t, "credential", got.credential(), want.credential())
				equal(t, "version", got.Header.Get("Anthropic-Version"), want.Header.Get("Anthropic-Version"))
				sameJSON(t, meaning(t, got.Body), string(meaning(t, want.Body)))
			}
		})
	}
}

// meaning writes in one way what the APIs take in two.
func meaning(t *testing.T, body string) doc.JSON {
	root, err := parseJSON([]byte(body))
	if err != nil {
		t.Fatal(err)
	}
	var tidy func(n *doc.Node)
	tidy = func(n *doc.Node) {
		var kept []doc.Node
		for _, item := range n.Items {
			tidy(&item)
			// Google's APIs take both spellings of a name, and ignore the role of the system text.
			item.Key = strings.NewReplacer("mime_type", "mimeType", "parameters_json_schema", "parametersJsonSchema").
				Replace(item.Key)
			ignored := item.Kind == doc.Null || n.Key == "systemInstruction" && item.Key == "role"
			if !ignored && (len(kept) == 0 || !joinGeminiPieces(&kept[len(kept)-1], item)) {
				kept = append(kept, item)
			}
		}
		n.Items = kept
	}
	tidy(&root)
	return root.JSON()
}

// joinGeminiPieces undoes that Google's SDK sends each event of a stream back as a message of its own.
func joinGeminiPieces(message *doc.Node, next doc.Node) bool {
	if message.At("role").AsText() != "model" || next.At("role").AsText() != "model" {
		return false
	}
	parts, piece := message.At("parts"), next.At("parts").Items[0]
	last := &parts.Items[len(parts.Items)-1]
	if last.At("text") != nil && piece.At("text") != nil && last.At("thought").AsText() == piece.At("thought").AsText() {
		last.At("text").Text += piece.At("text").Text
	} else {
		parts.Items = append(parts.Items, piece)
	}
	return true
}
