"""A model on loopback. It looks up the order that a question names, and then says what the tool said."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.calls += 1
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        last = (request.get("messages") or request["input"])[-1]
        found = last["content"] if last.get("role") == "tool" else last.get("output")
        text = f"It is {found}." if found else "Let me look."
        args = None if found else json.dumps({"order": re.search(r"A-\d+", str(last))[0]})
        api = {"completions": chat, "responses": responses, "messages": messages}[self.path.rpartition("/")[2]]
        whole, events = api(text, args)
        stream = "".join(f"event: {e.get('type', 'message')}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        self.wfile.write((stream if request.get("stream") else json.dumps(whole)).encode())

    def log_message(self, *args):
        pass


def chat(text, args):
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
    usage["prompt_tokens_details"] = {"cached_tokens": 4}
    message = {"role": "assistant", "content": text}
    deltas = [{"role": "assistant", "content": text[:4]}, {"content": text[4:]}]
    if args:
        call = {"id": "c1", "type": "function", "function": {"name": "order_status", "arguments": args}}
        message["tool_calls"] = [call]
        start = {**call, "index": 0, "function": {"name": "order_status", "arguments": args[:5]}}
        deltas += [{"tool_calls": [start]}, {"tool_calls": [{"index": 0, "function": {"arguments": args[5:]}}]}]
    head = {"id": "call" if args else "answer", "created": 1, "model": "loopback", "object": "chat.completion"}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if args else "stop"}
    chunk = {**head, "object": "chat.completion.chunk"}
    events = [{**chunk, "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    return {**head, "choices": [choice], "usage": usage}, [*events, {**chunk, "choices": [], "usage": usage}]


def responses(text, args):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    output = [{"type": "message", "id": "m1", "role": "assistant", "status": "completed", "content": content}]
    if args:
        output.append({"type": "function_call", "call_id": "c1", "name": "order_status", "arguments": args})
    usage = {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}
    usage["input_tokens_details"] = {"cached_tokens": 4, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    whole = {"id": "r1", "object": "response", "created_at": 1, "model": "loopback", "output": output, "usage": usage}
    delta = {"type": "response.output_text.delta", "sequence_number": 0, "delta": text}
    return whole, [delta, {"type": "response.completed", "sequence_number": 1, "response": whole}]


def messages(text, args):
    call = {"type": "tool_use", "id": "c1", "name": "order_status", "input": {}}
    usage = {"input_tokens": 6, "cache_read_input_tokens": 4, "output_tokens": 1}
    start = {"id": "r1", "type": "message", "role": "assistant", "model": "loopback", "content": [], "usage": usage}
    content = [{"type": "text", "text": text}, {**call, "input": json.loads(args)}]
    whole = {**start, "content": content, "stop_reason": "tool_use", "usage": {**usage, "output_tokens": 3}}
    return whole, [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": call},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": args[:5]}},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": args[5:]}},
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 3}},
        {"type": "message_stop"},
    ]
