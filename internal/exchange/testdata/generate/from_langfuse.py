"""Spans as Langfuse's client exports them, and the items of a dataset as it reads them back."""

import json

from google.protobuf.json_format import MessageToDict
from langfuse import Langfuse
from langfuse.openai import openai
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import shop

client = Langfuse(base_url=shop.LOOPBACK, public_key="unused", secret_key="unused")
shop.ask_all(openai.OpenAI())
client.flush()
sent = shop.received("/api/public/otel/v1/traces")
shop.write_lines(
    "langfuse.otlp.jsonl", (MessageToDict(ExportTraceServiceRequest.FromString(bytes.fromhex(body))) for body in sent)
)

expected = {"text": shop.PROSE, "a message": {"role": "assistant", "content": shop.PROSE}, "a list": ["9", "nine"]}
items = [
    client.create_dataset_item(dataset_name="shop", input={"question": f"As {name}?"}, expected_output=value)
    for name, value in expected.items()
]
shop.write_lines("langfuse-items.jsonl", (json.loads(item.json()) for item in items))
