"""Runs as LangSmith's client sends them, and examples as it reads them back."""

import json

import openai
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage
from langchain_openai import ChatOpenAI
from langsmith import Client, tracing_context
from langsmith.wrappers import wrap_openai

import shop
from loopback import DATASET

client = Client(api_url=shop.LOOPBACK, api_key="unused", auto_batch_tracing=False, omit_traced_runtime_info=True)
with tracing_context(client=client, enabled=True):
    shop.ask_all(wrap_openai(openai.OpenAI()))
shop.write_lines("langsmith-runs.jsonl", shop.received("/runs"))

ask = [{"role": "user", "content": f"«{shop.PROSE}»"}]
completion = openai.OpenAI().chat.completions.create(model="loopback", messages=ask)
generations = ChatOpenAI(model="loopback").generate([[HumanMessage(f"«{shop.PROSE}»")]]).generations
outputs = {
    "text": {"answer": shop.PROSE},
    "message": {"output": dumpd(AIMessage(shop.PROSE))},
    "dumped message": AIMessage(shop.PROSE).model_dump(),
    "completion": completion.model_dump(mode="json"),
    "generations": {"generations": [[{"text": g.text, "message": dumpd(g.message)} for g in generations[0]]]},
    "tool call": {"output": dumpd(AIMessage("", tool_calls=[{"name": "hours", "args": {"day": 1}, "id": "1"}]))},
    "fields": {"opens": 9, "closes": 17},
}
examples = [{"inputs": {"question": f"As {name}?"}, "outputs": value} for name, value in outputs.items()]
client.create_examples(dataset_id=DATASET, examples=examples)
shop.write_lines(
    "langsmith-examples.jsonl", (json.loads(e.model_dump_json()) for e in client.list_examples(dataset_id=DATASET))
)
