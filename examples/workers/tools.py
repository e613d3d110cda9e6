import json
import sys

for line in sys.stdin.buffer:
    call = json.loads(line)
    state = call["state"]
    if call["args"].get("order") == state["order"]["id"]:
        state["order"]["refunded"] = True
        reply = {"result": "refunded", "state": state}
    else:
        reply = {"error": "no such order"}
    print(json.dumps(reply), flush=True)
