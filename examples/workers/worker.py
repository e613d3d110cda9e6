import json
import sys


def answer(request):  # call your model or framework here
    return {"output": "You said: " + request["messages"][-1]["content"]}


for line in sys.stdin.buffer:
    try:
        reply = answer(json.loads(line))
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps(reply), flush=True)
