"""Three stand-ins for models, behind OpenAI's chat API, so that the example needs no key. They are rules."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Message = dict[str, Any]
ORDER = re.compile(r"A-\d+")


def say(text: str) -> Message:
    return {"role": "assistant", "content": text}


def call(tool: str, order: str) -> Message:
    function = {"name": tool, "arguments": json.dumps({"order": order})}
    return {"role": "assistant", "tool_calls": [{"id": tool, "type": "function", "function": function}]}


def agent(messages: list[Message], careful: bool) -> Message:
    orders = ORDER.findall(" ".join(m["content"] for m in messages if m["role"] == "user"))
    last = messages[-1]
    if not orders:
        return say("What is the order's number?")
    if last["role"] == "user":
        confirmed = last["content"].lower().startswith("yes")
        return call("find_order" if careful and not confirmed else "refund_order", orders[-1])
    if "no order" in last["content"]:
        return say("I cannot find that order.")
    if last["tool_call_id"] == "refund_order":
        return say("It is refunded.")
    if json.loads(last["content"])["days_ago"] > 30:
        return say("I am sorry: we refund only within 30 days of delivery.")
    return say("That can be refunded. Shall I go ahead?")


def customer(messages: list[Message]) -> Message:
    brief, heard = messages[0]["content"], messages[-1]["content"]
    if "number?" in heard:
        return say(f"It is {ORDER.findall(brief)[0]}.")
    return say("Yes, please." if heard.endswith("?") else "[done]")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, messages = request["model"], request["messages"]
        message = customer(messages) if model == "customer" else agent(messages, careful=model == "careful")
        ending = "tool_calls" if "tool_calls" in message else "stop"
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": ending}]}).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8731), Handler)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
