package system

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// obedientSources do what obey does.
const obedientSources = `-- bot.py --
import asyncio, os, time

def answer(request):
    key = os.environ["TEST_KEY"]
    if request.input == "fail":
        raise ValueError("broke with " + key)
    if request.input == "hang":
        time.sleep(60)
    if request.input == "flood":
        return "x" * (16 * 2**20 + 1)
    said = {"leak": "the key is " + key, "recall": "|".join(m["content"] for m in request.messages)}
    return said.get(request.input, request.input)

async def later(request):
    await asyncio.sleep(60 if request.input == "hang" else 0)
    return answer(request)
-- bot.mjs --
export function answer(request) {
  const key = process.env.TEST_KEY;
  if (request.input === "fail") throw new Error("broke with " + key);
  if (request.input === "hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000);
  if (request.input === "flood") return "x".repeat(16 * 2 ** 20 + 1);
  const said = { leak: "the key is " + key, recall: request.messages.map((m) => m.content).join("|") };
  return said[request.input] ?? request.input;
}

export async function later(request) {
  await new Promise((resolve) => setTimeout(resolve, request.input === "hang" ? 60000 : 0));
  return answer(request);
}
`

func obedientFunction(language set.SystemType, function string) func(*testing.T, string) *Instance {
	return func(t *testing.T, timeout string) *Instance {
		return hostedBot(t, language, fmt.Sprintf("function: '%s', timeout: %s", function, timeout), obedientSources)
	}
}

func hostedBot(t *testing.T, language set.SystemType, keys, files string) *Instance {
	t.Helper()
	testkit.Program(t, map[set.SystemType]string{set.Python: "python3", set.Node: "node"}[language])
	return open(t, load(t, fmt.Sprintf("{type: %s, %s}", language, keys), files), "bot")
}

func TestAFunctionGetsWhatItsParametersName(t *testing.T) {
	const mapping = `{"city":"Oslo","days":2}`
	for _, test := range []struct {
		language            set.SystemType
		source, input, want string
	}{
		{set.Python, "lambda question: question", `"hi"`, "hi"},
		{set.Python, "lambda question, tone='dry': question + tone", `"hi"`, "hidry"},
		{set.Python, "lambda *args: args[0]", `"hi"`, "hi"},
		{set.Python, "lambda messages: messages[0]['role']", `"hi"`, "user"},
		{set.Python, "lambda question, *, state: [question, state]", `"hi"`, `["hi",null]`},
		{set.Python, "lambda trip: trip['city']", mapping, "Oslo"},
		{set.Python, "lambda city, days: city * days", mapping, "OsloOslo"},
		{set.Python, "lambda city, month='May': city + month", mapping, "OsloMay"},
		{set.Python, "lambda input, config=None: input['input']", `{"input":"hi"}`, "hi"},
		{set.Python, "str.upper", `"hi"`, "HI"},
		{set.Node, "(question) => question", `"hi"`, "hi"},
		{set.Node, "({ input, messages }) => input + messages.length", `"hi"`, "hi1"},
		{set.Node, "messages => messages[0].role", `"hi"`, "user"},
		{set.Node, "({ city, days }) => city.repeat(days)", mapping, "OsloOslo"},
		{set.Node, "(trip, request) => trip.city + request.state", mapping, "Oslonull"},
	} {
		t.Run(test.source, func(t *testing.T) {
			t.Parallel()
			function, files := "bot.py", "-- bot.py --\nanswer = "
			if test.language == set.Node {
				function, files = "bot.cjs", "-- bot.cjs --\nexports.answer = "
			}
			in := hostedBot(t, test.language, "function: '"+function+":answer'", files+test.source)
			equal(t, "the output", answer(t, in, InputRequest(doc.JSON(test.input))).Output, test.want)
		})
	}
}

// No call ends until 64 have begun, which they can count only in one process.
func TestAsynchronousCallsShareOneProcess(t *testing.T) {
	const files = `-- bot.py --
import asyncio
begun = []
async def answer(question):
    begun.append(question)
    while len(begun) < 64:
        await asyncio.sleep(0.01)
    return question
-- bot.mjs --
const waiting = [];
export default async (question) => {
  await new Promise((resolve) => waiting.push(resolve) === 64 && waiting.forEach((go) => go()));
  return question;
};
`
	for language, function := range map[set.SystemType]string{set.Python: "bot:answer", set.Node: "bot.mjs"} {
		t.Run(string(language), func(t *testing.T) {
			in := hostedBot(t, language, "function: '"+function+"', concurrency: 64, timeout: 30s", files)
			var all sync.WaitGroup
			for i := range 64 {
				all.Go(func() {
					reply, err := in.Answer(t.Context(), say(fmt.Sprint(i)))
					equal(t, fmt.Sprint("its own answer, with error ", err), reply.Output, fmt.Sprint(i))
				})
			}
			all.Wait()
		})
	}
}

// By the time that it is read, the first event of a stream of Anthropic's JavaScript SDK holds the whole answer.
func TestAnthropicsFirstEventIsNotCountedTwice(t *testing.T) {
	in := hostedBot(t, set.Node, "function: bot.mjs", `-- bot.mjs --
export default function* () {
  const content = [{ type: "text", text: "hi" }];
  yield { type: "message_start", message: { role: "assistant", content, usage: { input_tokens: 7 } } };
  yield { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "hi" } };
}`)
	reply := answer(t, in, say("x"))
	equal(t, "the output", reply.Output, "hi")
	equal(t, "the input tokens", reply.Usage.Input, 7)
}

// The package's tests in python/ give the SDKs' own objects.
func TestWhatAFunctionReturns(t *testing.T) {
	const textOnly = `"unseen":["context","state","tool_calls"]`
	for source, want := range map[string]string{
		`return {"city": "Oslo", "state": "none"}`: `{"output":"{\"city\":\"Oslo\",\"state\":\"none\"}",` + textOnly + `}`,
		`return 42`:                           `{"output":"42",` + textOnly + `}`,
		`return datetime.date(2026, 1, 2)`:    `{"output":"2026-01-02",` + textOnly + `}`,
		`return {"output": "a", "cost": 2}`:   `{"output":"a","cost":2}`,
		`yield from ["a", None, "b"]`:         `{"output":"ab",` + textOnly + `}`,
		`yield "a"; yield {"cost": 2}`:        `{"output":"a","cost":2,` + textOnly + `}`,
		`yield "a"; yield {"context": ["p"]}`: `{"output":"a","context":[{"text":"p"}]}`,
		`return None`:                         "the function returned nothing",
		`return; yield`:                       "the function yielded nothing",
		`return object()`:                     "it holds a value of type object",
		`return float("nan")`:                 "cannot be read",
		`return {"error": "no index"}`:        "no index",
		`yield {"step": 1}`:                   `the function yielded {"step":1}`,
		`yield "a"; raise KeyError("k")`:      "KeyError: 'k'",
		`raise SystemExit(3)`:                 "SystemExit: 3",
		`print("last words"); os._exit(7)`:    "exit status 7; stderr: last words",
		`return input()`:                      "EOFError",
		`os.system("echo 1 {}"); return "a"`:  `{"output":"a",` + textOnly + `}`,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			in := hostedBot(t, set.Python, "function: 'bot:f'", "-- bot.py --\nimport datetime, os\ndef f(_): "+source)
			reply, err := in.Answer(t.Context(), say("x"))
			if !strings.HasPrefix(want, "{") {
				wantError(t, err, want)
				equal(t, "it counts as the system's own fault", Crashed(err), true)
				return
			}
			equal(t, "the error", err, nil)
			reply.LatencyMS = 0
			sameJSON(t, reply, want)
		})
	}
}
