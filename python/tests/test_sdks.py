"""What the real SDKs return is read with its text, tool calls and usage."""

import json

import pytest

import goldset

ASKED = [{"role": "user", "content": "Where is A-1?"}]


def order_status(order: str) -> str:
    """Looks an order up."""
    return "shipped"


def openai():
    return pytest.importorskip("openai").OpenAI()


def anthropic():
    return pytest.importorskip("anthropic").Anthropic()


def langchain(**options):
    return pytest.importorskip("langchain_openai").ChatOpenAI(model="m", **options).bind_tools([order_status])


def anthropic_helper(client):
    with client.messages.stream(model="m", max_tokens=9, messages=ASKED) as stream:
        yield from stream


def trial_of(tmp_path, function):
    golden = goldset.init(tmp_path)
    golden.import_cases([{"id": "a", "input": "x", "must": [{"contains": "."}], "capability": "c"}], drawer="dev")
    run = golden.run(goldset.System(function, version="1", price={"input": 1e6, "cached_input": 0, "output": 1e7}))
    trial = json.loads(golden.command("export", run=run, to="jsonl").text)
    return run, {**trial, "tool_calls": json.loads(trial["tool_calls"] or "[]")}


ONE_CALL = {
    "chat": (openai, lambda c: c.chat.completions.create(model="m", messages=ASKED)),
    "chat stream": (openai, lambda c: c.chat.completions.create(model="m", messages=ASKED, stream=True)),
    "responses": (openai, lambda c: c.responses.create(model="m", input=ASKED)),
    "responses stream": (openai, lambda c: c.responses.create(model="m", input=ASKED, stream=True)),
    "anthropic": (anthropic, lambda c: c.messages.create(model="m", max_tokens=9, messages=ASKED)),
    "anthropic stream": (anthropic, lambda c: c.messages.create(model="m", max_tokens=9, messages=ASKED, stream=True)),
    "anthropic helper": (anthropic, anthropic_helper),
    "langchain": (langchain, lambda c: c.invoke(ASKED)),
    "langchain stream": (langchain, lambda c: c.stream(ASKED)),
    "langchain async stream": (langchain, lambda c: c.astream(ASKED)),
    "langchain responses": (lambda: langchain(use_responses_api=True), lambda c: c.invoke(ASKED)),
}


@pytest.mark.parametrize("name", ONE_CALL)
def test_one_call(tmp_path, model, name):
    connect, ask = ONE_CALL[name]
    client = connect()
    run, trial = trial_of(tmp_path, lambda question: ask(client))
    assert trial["output"] == "Let me look.", trial["why"]
    assert [(call["name"], call["args"]) for call in trial["tool_calls"]] == [("order_status", {"order": "A-1"})]
    assert (trial["input_tokens"], trial["output_tokens"]) == (10, 3)
    assert run.cost == pytest.approx(6 * 1 + 4 * 0 + 3 * 10)


def test_a_run_of_the_agents_sdk(tmp_path, model):
    agents = pytest.importorskip("agents")
    agent = agents.Agent(name="shop", model="m", tools=[agents.function_tool(order_status)])
    _, trial = trial_of(tmp_path, lambda question: agents.Runner.run(agent, ASKED))
    assert trial["output"] == "It is shipped.", trial["why"]
    assert trial["tool_calls"] == [{"name": "order_status", "args": {"order": "A-1"}, "result": "shipped"}]
    assert (trial["input_tokens"], trial["output_tokens"]) == (20, 6)
