import json
import sys
from typing import Any


def answer(request: dict[str, Any]) -> dict[str, Any]:  # call your model or framework here
    return {"output": "You said: " + request["messages"][-1]["content"]}


for line in sys.stdin.buffer:
    try:
        reply = answer(json.loads(line))
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps(reply), flush=True)
