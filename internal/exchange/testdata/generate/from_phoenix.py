"""Data frames of spans and of a dataset, from a Phoenix server that this script starts."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request

import openai
from openinference.instrumentation.openai import OpenAIInstrumentor
from phoenix.client import Client
from phoenix.otel import register

import shop


def free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def wait_for(address: str, server: subprocess.Popen[bytes]) -> None:
    while server.poll() is None:
        try:
            urllib.request.urlopen(address + "/healthz").close()
            return
        except OSError:
            time.sleep(1)
    sys.exit("Phoenix did not start")


def save(address: str) -> None:
    provider = register(endpoint=address + "/v1/traces", verbose=False)
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    shop.ask_all(openai.OpenAI())
    client = Client(base_url=address)
    while len(spans := client.spans.get_spans_dataframe()) <= len(shop.CONVERSATIONS):
        time.sleep(1)
    spans = spans.sort_values("start_time")
    spans.to_csv("phoenix-spans.csv")
    spans.to_json("phoenix-spans.columns.json")
    spans.to_json("phoenix-spans.records.jsonl", orient="records", lines=True)
    dataset = client.datasets.create_dataset(
        name="shop",
        inputs=[{"question": "When does the café open?"}, {"question": "How many days do I have?"}],
        outputs=[{"answer": shop.PROSE}, {"answer": 30}],
        metadata=[{"category": "hours"}, {"category": "returns"}],
    )
    dataset.to_dataframe().to_csv("phoenix-dataset.csv")
    dataset.to_dataframe().reset_index().to_json("phoenix-dataset.jsonl", orient="records", lines=True)


with tempfile.TemporaryDirectory() as folder:
    port = free_port()
    settings = {"PHOENIX_WORKING_DIR": folder, "PHOENIX_PORT": port, "PHOENIX_GRPC_PORT": free_port()}
    command = [sys.executable, "-m", "phoenix.server.main", "serve"]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(f"http://127.0.0.1:{port}", server)
            save(f"http://127.0.0.1:{port}")
        finally:
            server.terminate()
