"""A server on the loopback address that stands in for a model's API, an OTLP collector, LangSmith and Langfuse.

The model answers with the text between « and » in its prompt, or else with RECORDED. The other routes keep what a
client sends, and give it back as that service's API does. It runs the command in its arguments, with LOOPBACK set
to its address.
"""

import email.parser
import gzip
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, cast

DATASET = "00000000-0000-4000-8000-000000000001"
DAY = "2026-03-02T10:00:00Z"
received: dict[str, list[Any]] = {}


def answer(request: Any) -> str:
    prompt = request.get("messages", [{}])[-1].get("content")
    if isinstance(prompt, list):
        prompt = " ".join(part.get("text", "") for part in prompt)
    wanted = re.search("«(.*)»", prompt or "", re.DOTALL)
    return wanted[1] if wanted else "RECORDED"


def completion(request: Any) -> Any:
    message = {"role": "assistant", "content": answer(request)}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1772445600,
        "model": "loopback",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def response(request: Any) -> Any:
    text = {"type": "output_text", "text": answer(request), "annotations": []}
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1772445600,
        "model": "loopback",
        "status": "completed",
        "output": [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [text]}],
        "usage": {
            "input_tokens": 1,
            "output_tokens": 1,
            "total_tokens": 2,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def examples(content_type: str, body: bytes) -> list[Any]:
    """Put together LangSmith's examples, whose fields are the parts of a form."""
    form = email.parser.BytesParser().parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    found: dict[str, Any] = {}
    for part in list(form.walk())[1:]:
        example, _, field = str(part.get_param("name", header="content-disposition")).partition(".")
        value = json.loads(cast(bytes, part.get_payload(decode=True)))
        found.setdefault(example, {"id": example, "dataset_id": DATASET}).update({field: value} if field else value)
    return list(found.values())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path == "/info":
            self.reply({"version": "0.99.0", "instance_flags": {"dataset_examples_multipart_enabled": True}})
        elif path == "/examples":
            self.reply(received["examples"] if "offset=0" in query else [])
        else:
            self.reply(received.pop(path.removeprefix("/received"), []))

    def do_POST(self) -> None:
        body = self.read_body()
        if self.path.endswith("/examples"):
            received["examples"] = examples(self.headers["Content-Type"], body)
            self.reply({"count": len(received["examples"]), "example_ids": [e["id"] for e in received["examples"]]})
            return
        request: Any = json.loads(body) if "json" in self.headers["Content-Type"] else body.hex()
        received.setdefault(self.path, []).append(request)
        if self.path.endswith("/chat/completions"):
            self.reply(completion(request))
        elif self.path.endswith("/responses"):
            self.reply(response(request))
        elif self.path.endswith("/dataset-items"):
            stored = {"id": "item", "datasetId": DATASET, "status": "ACTIVE", "createdAt": DAY, "updatedAt": DAY}
            unset = dict.fromkeys(["metadata", "sourceTraceId", "sourceObservationId"])
            given = {key: value for key, value in request.items() if value is not None}
            self.reply(stored | {"mediaReferences": []} | unset | given)
        else:
            self.reply({})

    do_PATCH = do_POST

    def read_body(self) -> bytes:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") == "chunked":
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:size]
            if size == 0:
                break
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def reply(self, value: Any) -> None:
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    settings = {"LOOPBACK": address, "OPENAI_BASE_URL": address + "/v1", "OPENAI_API_KEY": "unused"}
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | settings))
