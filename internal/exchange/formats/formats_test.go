package formats

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// example is a small file, and each of its records as input | history | origin | must.
type example struct {
	name, format, text string
	want               []string
}

func attribute(key, value string) string {
	return fmt.Sprintf(`{"key":%q,"value":{"stringValue":%s}}`, key, doc.Quote(value))
}

// otlp returns a line with one span, started some seconds into 2 January 2026.
func otlp(trace, parent string, second int, rest string, attributes ...string) string {
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":%q,"spanId":"s","parentSpanId":%q,`+
		`"startTimeUnixNano":"%d000000000",%s"attributes":[%s]}]}]}]}`+"\n",
		trace, parent, 1767312000+second, rest, strings.Join(attributes, ","))
}

func logRecord(span string, second int, role, content string) string {
	return fmt.Sprintf(`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"t","spanId":%q,`+
		`"timeUnixNano":"%d000000000","eventName":"gen_ai.%s.message",`+
		`"body":{"kvlistValue":{"values":[%s]}}}]}]}]}`+"\n", span, 1767312000+second, role, attribute("content", content))
}

func indexedMessages(count int) (attributes []string) {
	for i := count - 1; i >= 0; i-- {
		attributes = append(attributes,
			attribute(fmt.Sprintf("gen_ai.prompt.%d.role", i), []string{"user", "assistant"}[i%2]),
			attribute(fmt.Sprintf("gen_ai.prompt.%d.content", i), fmt.Sprint(i)))
	}
	return attributes
}

func trafficExamples() []example {
	const day = " | traffic 2026-01-02 "
	ask := func(text string) string {
		return attribute("gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"`+text+`"}]}]`)
	}
	return []example{
		{"agent loops, mixed and out of order", "otel",
			otlp("A", "p", 5, "", ask("Observation: 3")) + otlp("b", "p", 2, "", ask("second")) +
				otlp("a", "p", 1, "", ask("first")) +
				otlp("c", "", 0, "", attribute("http.method", "GET")),
			[]string{"first | " + day + "a | ", "second | " + day + "b | "}},
		{"indexes sort as numbers", "otel", otlp("t", "", 0, "", indexedMessages(11)...),
			[]string{"10 | u:0 a:1 u:2 a:3 u:4 a:5 u:6 a:7 u:8 a:9" + day + "t | "}},
		{"a prompt in a span event", "otel",
			otlp("t", "", 0, `"events":[{"name":"gen_ai.content.prompt","attributes":[`+attribute("gen_ai.prompt",
				`[{"role":"user","content":"hi"}]`)+`]}],`),
			[]string{"hi | " + day + "t | "}},
		{"a message to a span event", "otel",
			otlp("t", "", 0, `"events":[{"name":"gen_ai.user.message","attributes":[`+attribute("content",
				"hi")+`]},{"name":"gen_ai.choice"}],`),
			[]string{"hi | " + day + "t | "}},
		{"a message to a log record", "otel",
			otlp("t", "", 0, "", attribute("gen_ai.operation.name", "chat")) + logRecord("1", 1, "system", "rules") +
				logRecord("1", 1, "user", "hi") +
				logRecord("1", 1, "assistant", "yes?") + logRecord("1", 1, "user", "help") + logRecord("2", 2, "user", "later"),
			[]string{"help | u:hi a:yes?" + day + "t | "}},
		{"the user's words, not the prompt built around them", "otel",
			otlp("t", "p", 1, "", attribute("openinference.span.kind", "LLM"),
				attribute("llm.input_messages.0.message.role", "user"),
				attribute("llm.input_messages.0.message.content", "Context: …")) +
				otlp("t", "p", 0, "", attribute("openinference.span.kind", "RETRIEVER"), attribute("input.value", "search words")) +
				otlp("t", "", 0, "", attribute("openinference.span.kind", "CHAIN"),
					attribute("input.value", `{"question":"why?"}`)),
			[]string{"why? | " + day + "t | "}},
		{"Phoenix", "otel",
			`[{"context":{"trace_id":"t","span_id":"s"},"span_kind":"LLM","start_time":"2026-01-01T23:30:00-02:00",` +
				`"attributes":{"llm":{"input_messages":[{"message":{"role":"user","content":"hi"}}]}}}]`,
			[]string{"hi | " + day + "t | "}},
		{"an id in base64", "otel", otlp("3VR1gDGasDEs7gfx3vUNrQ==", "", 0, "", ask("hi")),
			[]string{"hi | " + day + "dd547580319ab0312cee07f1def50dad | "}},
		{"a request that goes on from a stored response", "chat",
			`{"request":{"model":"m","input":"and then?","previous_response_id":"resp_1"}}`,
			[]string{"and then? |  | traffic   |  (lost)"}},
		{"observations alone", "langfuse",
			`{"data":[{"traceId":"t","type":"GENERATION","parentObservationId":"r","startTime":"2026-01-02T00:00:01Z",` +
				`"input":[{"role":"assistant","content":"hello"},{"role":"user","content":"hi"}]},` +
				`{"traceId":"t","type":"SPAN","isRootObservation":true,"startTime":"2026-01-02T00:00:00Z","input":{"args":["hi"],` +
				`"kwargs":{}}}],"meta":{}}`,
			[]string{"hi | a:hello" + day + "t | "}},
		{"a batch export as CSV", "langfuse",
			"id,timestamp,name,release,input,output\nt,2026-01-02T08:00:00.000Z,chat,,\"\"\"hi\"\"\",answer\n" +
				"u,2026-01-02T08:00:00.000Z,chat,,,\n",
			[]string{"hi | " + day + "t | ", "skipped"}},
		{"chat logs", "chat",
			`{"id":"r","created":1767312000,"messages":[{"role":"system","content":"rules"},{"role":"user","content":"hi"},` +
				`{"role":"assistant","content":"answer"}]}` + "\n" +
				`{"trace_id":"t","timestamp":1767312000000,"request":{"messages":[{"role":"user","content":[{"type":"text",` +
				`"text":"look"},{"type":"image_url"}]}]}}` + "\n" +
				`{"messages":[{"role":"user","content":"go"},{"role":"assistant","content":"on it"},` +
				`{"role":"user","content":[{"type":"tool_result","content":"3"}]}]}` + "\n" +
				`{"trace_id":"t","time":1.5,"ts":1767312009,"messages":[{"role":"user","content":"a later step"}]}` + "\n" +
				`{"messages":[]}`,
			[]string{"hi | " + day + "r | ", "go |  | traffic   | ", "skipped", "look | " + day + "t |  (lost)"}},
	}
}

func datasetExamples() []example {
	const judged = "Agrees in substance with this answer: "
	ending := func(word string) string {
		return "regex /(?i)(?:^|[^[:alnum:]])" + word + "[^[:alnum:][:^ascii:]+#]*$/"
	}
	return []example{
		{"several targets", "inspect", `{"id":7,"input":"q","target":["A.","b"]}` + "\n" +
			`{"input":"r","target":"x","setup":"rm x"}` + "\n" + `{"input":"","target":"x"}`,
			[]string{
				"q |  |    | any of (" + ending("A") + "; " + ending("b") + ")", "r |  |    | " + ending("x") + " (lost)",
				"skipped",
			}},
		{"few-shot turns", "openai-evals",
			`{"input":[{"role":"system","name":"example_user","content":"1"},` +
				`{"role":"system","name":"example_assistant","content":"2"},{"role":"user","content":"3"}],"ideal":4}` + "\n" +
				`{"input":[{"role":"system","content":"all of it"}],"ideal":"a+"}`,
			[]string{"3 | u:1 a:2 |    | regex /^4/", `all of it |  |    | regex /^a\+/`}},
		{"the API's spelling", "deepeval",
			`[{"input":"q","expectedOutput":"a","expectedTools":[{"name":"find"}]},` +
				`{"scenario":"wants a refund","expectedOutcome":"Gets one"}]`,
			[]string{"q |  |    | tool find; " + judged + "a", "Hello. |  |    | Gets one"}},
		{"examples and runs", "langsmith",
			`{"inputs":{"question":"[1]"},"outputs":{"answer":"a"}}` + "\n" + `{"inputs":{"a":1,"b":2},"outputs":null}` + "\n" +
				`{"id":"t","run_type":"chain","start_time":"2026-01-02T10:00:00","inputs":{"messages":[{"type":"human",` +
				`"content":"hi"}]},"outputs":{"answer":"recorded"}}` + "\n" +
				`{"run_type":"llm","parent_run_id":"t","inputs":{"prompt":"inner"}}`,
			[]string{"[1] |  |    | " + judged + "a", `{"a":1,"b":2} |  |    | `, "hi |  | traffic 2026-01-02 t | ", "skipped"}},
		{"a page of items", "langfuse-dataset",
			`{"data":[{"datasetName":"d","input":"\"q\"","expectedOutput":{"role":"assistant","content":"a"},` +
				`"sourceTraceId":"t","createdAt":"2026-01-02T10:00:00Z"}],"meta":{}}`,
			[]string{"q |  | traffic 2026-01-02 t | " + judged + "a"}},
		{"cells", "promptfoo", "q,__expected1,__expected2\nq,\"not-contains-any: a,b\",grade: Is kind\n" +
			"r,latency(200),fn:output\n",
			[]string{"q |  |   file | Is kind", "r |  |   file | expr latency_ms <= 200 (lost)"}},
	}
}

func summary(r exchange.Record) string {
	if r.Skip != "" {
		return "skipped"
	}
	var history, must []string
	for _, message := range r.Case.History {
		history = append(history, string(message.Role[:1])+":"+message.Content)
	}
	for _, condition := range r.Case.Must {
		must = append(must, condition.String())
	}
	o := r.Case.Origin
	text := fmt.Sprintf("%s | %s | %s %s %s | %s", r.Case.Input.Text(), strings.Join(history, " "), o.Kind, o.Date,
		o.Ref, strings.Join(must, "; "))
	if len(r.Lost) > 0 {
		text += " (lost)"
	}
	return text
}

// readText reads a file of cases, and drops the runs of a file of results.
func readText(text, from string, emit func(exchange.Record) error) (string, error) {
	format, _, err := readFile("file", text, from, emit)
	return format, err
}

func readFile(path, text, from string, emit func(exchange.Record) error) (name string, runs []*result.Run, err error) {
	src, err := exchange.NewSource(path, strings.NewReader(text), exchange.Options{})
	if err != nil {
		return "", nil, err
	}
	defer src.Close()
	format, err := Choose(from, src)
	switch {
	case err != nil:
	case format.Read == nil:
		runs, err = runsIn(format.Name, src)
	default:
		err = format.Read(src, &exchange.Output{Add: emit})
	}
	return format.Name, runs, err
}

func TestFormatsAreRecognisedAndRead(t *testing.T) {
	for _, e := range append(trafficExamples(), datasetExamples()...) {
		t.Run(e.name, func(t *testing.T) {
			var got []string
			format, err := readText(e.text, "", func(r exchange.Record) error {
				got = append(got, summary(r))
				return nil
			})
			if err != nil || format != e.format || !slices.Equal(got, e.want) {
				t.Errorf("read as %s, %v:\n%q\nwant\n%q", format, err, got, e.want)
			}
		})
	}
}

func TestPlainFilesAreLeftToThePlainReader(t *testing.T) {
	for _, text := range []string{
		"id,input,expected_output,category\n1,q,a,c\n",
		"id,question,correct,model\n1,q,yes,m\n",
		`{"id":"a","input":"q","score":1}`,
		`{"id":"a","model":"m","success":true,"request":{"text":"q"},"split":"eval","task_id":1,"run_id":2}`,
		`{"messages":[{"role":"user","content":"q"}],"expected":"a"}`,
	} {
		format, _ := readText(text, "", func(exchange.Record) error { return nil })
		if named(format).Recognise != nil {
			t.Errorf("%q is read as %s", text, format)
		}
	}
}

// A plain file's messages are read as every other format's are, whichever library names the roles.
func TestMessagesInPlainRows(t *testing.T) {
	const row = `{"expected":"apple","messages":[{"role":"developer","content":"rules"},{"type":"human","content":"hi"},` +
		`{"type":"ai","content":"yes?"},{"from":"human","value":"help"},{"from":"gpt","value":"recorded"}]}`
	var got []string
	_, err := readText(row, "", func(r exchange.Record) error {
		got = append(got, summary(r))
		return nil
	})
	if want := `help | u:hi a:yes? |    | whole_words "apple"`; err != nil || len(got) != 1 || got[0] != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestOldTracesAreClosed(t *testing.T) {
	const traces = 6000
	var log strings.Builder
	for i := range traces + 1 {
		log.WriteString(otlp(fmt.Sprint(i%traces), "", 0, "", attribute("gen_ai.prompt", fmt.Sprint("question ", i))))
	}
	count := 0
	_, err := readText(log.String(), "", func(exchange.Record) error { count++; return nil })
	if err != nil || count != traces {
		t.Errorf("%d cases of %d traces, %v", count, traces, err)
	}
}

// seeds are small files that reach every reader.
func seeds() []string {
	texts := []string{
		"system,case,pass,date\na,1,0.5,2026-01-02\na,1,error,\n",
		`{"doc_id":0,"doc":{},"resps":[],"filter":"none","metrics":["acc"],"acc":1}`,
		`{"results":{"results":[{"success":true,"testCase":{"metadata":{}},"vars":{"a":1},"provider":{"id":"p"}}]}}`,
		`{"eval":{"task_id":"","run_id":"","dataset":{"sample_ids":[2]}},"samples":[{"id":1,"input":[{"role":"user"}],` +
			`"scores":{"s":{"value":{"a":1}}}}]}`,
		`{"input":"q","target":"A","choices":["x","y"],"metadata":{"k":1}}`,
		`{"prompts":["{{a}}",{"raw":"[{\"role\":\"user\",\"content\":\"{{a}}\"}]"}],` +
			`"providers":[{"id":"openai:m","config":{"seed":1}}],` +
			`"defaultTest":{"vars":{"b":["x","y"]}},"scenarios":[{"config":[{}],"tests":[{}]}],"tests":[{"vars":{"a":"{{b}}"},` +
			`"threshold":1,"options":{},` +
			`"assert":[{"type":"regex","value":"^(?!a)[\\s-]\\u00e9(?=b)"},` +
			`{"type":"assert-set","assert":[{"$ref":"#/tests/0/assert/0"}]},` +
			`{"type":"word-count","value":{"min":2}},{"type":"contains-all","value":["a"],"weight":2},` +
			`{"type":"is-json","value":"type: object"}]}]}`,
	}
	for _, e := range append(trafficExamples(), datasetExamples()...) {
		texts = append(texts, e.text)
	}
	return texts
}

// readAnything checks that a file gives cases that can be written, or else an error.
func readAnything(t *testing.T, text, format string) string {
	format, _ = readText(text, format, func(r exchange.Record) error {
		written, err := doc.Marshal(r.Case)
		if err == nil {
			err = doc.Unmarshal([]byte(written), new(set.Case))
		}
		if r.Skip == "" && err != nil {
			t.Errorf("%v in the case made of %s", err, text)
		}
		return nil
	})
	return format
}

func TestAnyValueMayBeOfTheWrongKind(t *testing.T) {
	testkit.Slow(t)
	for _, seed := range seeds() {
		first, _, _ := strings.Cut(seed, "\n")
		root, err := doc.ParseJSON([]byte(first), 1)
		if err != nil {
			continue
		}
		format := readAnything(t, first, "")
		var visit func(n *doc.Node)
		visit = func(n *doc.Node) {
			saved := *n
			for _, wrong := range []doc.Node{
				{}, {Kind: doc.Text}, {Kind: doc.Text, Text: " "}, {Kind: doc.Number, Text: "-1"}, {Kind: doc.Mapping},
				{Kind: doc.List, Items: []doc.Node{{}}},
			} {
				*n, n.Key = wrong, saved.Key
				readAnything(t, string(root.JSON()), format)
			}
			*n = saved
			for i := range n.Items {
				visit(&n.Items[i])
			}
		}
		visit(&root)
	}
}

func FuzzReaders(f *testing.F) {
	for _, seed := range seeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { readAnything(t, text, "") })
}
