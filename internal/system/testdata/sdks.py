"""Holds the conformance suite's conversation through each provider's own SDK.

Reads a list of jobs on standard input, and prints what the SDK found in the replies of each.
"""

import base64
import ipaddress
import json
import sys

SYSTEM, QUESTION, RESULT, THANKS = "Be brief.", "How warm is it here?", "5 °C", "Thanks."
IMAGE = b"GIF89a"
IMAGE_TEXT = base64.b64encode(IMAGE).decode()
IMAGE_URL = "data:image/gif;base64," + IMAGE_TEXT
TOOL = {"name": "weather", "description": "The weather in a city"}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}


def only_loopback(event, args):
    if event == "socket.getaddrinfo":
        assert ipaddress.ip_address(args[0]).is_loopback
    if event == "socket.connect" and isinstance(args[1], tuple):
        assert ipaddress.ip_address(args[1][0]).is_loopback


def found(name, args, text, output_tokens):
    return {"name": name, "args": args, "text": text, "output_tokens": output_tokens}


def openai_client(job):
    import openai

    return openai.OpenAI(base_url=job["url"] + "/v1", api_key=job["key"], _strict_response_validation=True)


def chat(job):
    api = openai_client(job).chat.completions
    content = [{"type": "text", "text": QUESTION}, {"type": "image_url", "image_url": {"url": IMAGE_URL}}]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": content}]
    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]

    def ask():
        request = {"model": job["model"], "messages": messages, "tools": tools, "max_completion_tokens": 50}
        if job["stream"]:
            with api.stream(**request, stream_options={"include_usage": True}) as stream:
                completion = stream.get_final_completion()
        else:
            completion = api.create(**request)
        message = completion.choices[0].message
        messages.append(message.model_dump(exclude_none=True, exclude={"tool_calls": {"__all__": {"index"}}}))
        return message, completion.usage

    call = ask()[0].tool_calls[0]
    messages.append({"role": "tool", "tool_call_id": call.id, "content": RESULT})
    answer, usage = ask()
    messages.append({"role": "user", "content": THANKS})
    ask()
    return found(call.function.name, json.loads(call.function.arguments), answer.content, usage.completion_tokens)


def responses(job):
    api = openai_client(job).responses
    image = {"type": "input_image", "image_url": IMAGE_URL, "detail": "auto"}
    items = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": QUESTION}, image]}]
    tools = [{"type": "function", **TOOL, "parameters": SCHEMA, "strict": False}]

    def ask():
        request = {"model": job["model"], "instructions": SYSTEM, "input": items, "tools": tools}
        request |= {"max_output_tokens": 50, "store": False, "include": ["reasoning.encrypted_content"]}
        if job["stream"]:
            with api.stream(**request) as stream:
                response = stream.get_final_response()
        else:
            response = api.create(**request)
        items.extend(response.output)
        return response

    call = ask().output[-1]
    items.append({"type": "function_call_output", "call_id": call.call_id, "output": RESULT})
    answer = ask()
    items.append({"type": "message", "role": "user", "content": THANKS})
    ask()
    return found(call.name, json.loads(call.arguments), answer.output_text, answer.usage.output_tokens)


def anthropic(job):
    import anthropic

    options = {"_strict_response_validation": True}
    if job["vertex"]:
        options |= {"project_id": "p", "region": "us-east5", "access_token": job["key"]}
        api = anthropic.AnthropicVertex(base_url=job["url"] + "/v1", **options).messages
    else:
        api = anthropic.Anthropic(base_url=job["url"], api_key=job["key"], **options).messages
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": IMAGE_TEXT}}
    messages = [{"role": "user", "content": [image, {"type": "text", "text": QUESTION}]}]

    def ask():
        request = {"model": job["model"], "system": SYSTEM, "messages": messages, "max_tokens": 50}
        request["tools"] = [{**TOOL, "input_schema": SCHEMA}]
        if job["stream"]:
            with api.stream(**request) as stream:
                message = stream.get_final_message()
        else:
            message = api.create(**request)
        messages.append({"role": "assistant", "content": message.content})
        return message

    call = ask().content[-1]
    messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": RESULT}]})
    answer = ask()
    messages.append({"role": "user", "content": THANKS})
    ask()
    return found(call.name, call.input, answer.content[-1].text, answer.usage.output_tokens)


def gemini(job):
    from google import genai
    from google.genai import types
    from google.oauth2.credentials import Credentials

    options, version = {"api_key": job["key"]}, "v1beta"
    if job["vertex"]:
        options = {"vertexai": True, "project": "p", "location": "us-east5", "credentials": Credentials(job["key"])}
        version = "v1beta1"
    client = genai.Client(http_options={"base_url": job["url"], "api_version": version}, **options)
    tool = types.Tool(function_declarations=[types.FunctionDeclaration(**TOOL, parameters_json_schema=SCHEMA)])
    config = types.GenerateContentConfig(system_instruction=SYSTEM, tools=[tool], max_output_tokens=50)
    talk = client.chats.create(model=job["model"], config=config)

    def ask(message):
        return list(talk.send_message_stream(message)) if job["stream"] else [talk.send_message(message)]

    call = ask([types.Part.from_bytes(data=IMAGE, mime_type="image/gif"), QUESTION])[-1].function_calls[0]
    answer = ask(types.Part.from_function_response(name=call.name, response={"output": RESULT}))
    ask(THANKS)
    usage = answer[-1].usage_metadata
    text = "".join(piece.text or "" for piece in answer)
    return found(call.name, call.args, text, usage.candidates_token_count + usage.thoughts_token_count)


def join_converse_stream(events):
    """boto3 parses each event, and leaves joining them to its caller."""
    thought, text, use, usage = {"text": ""}, "", None, None
    for event in events:
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        text += delta.get("text", "")
        for key, piece in delta.get("reasoningContent", {}).items():
            thought[key] = thought.get(key, "") + piece
        if "contentBlockStart" in event:
            use = {**event["contentBlockStart"]["start"]["toolUse"], "input": ""}
        if "toolUse" in delta:
            use["input"] += delta["toolUse"]["input"]
        usage = event.get("metadata", {}).get("usage", usage)
    block = {"toolUse": {**use, "input": json.loads(use["input"])}} if use else {"text": text}
    content = [{"reasoningContent": {"reasoningText": thought}}, block]
    return {"output": {"message": {"role": "assistant", "content": content}}, "usage": usage}


def check_signature(job):
    """Signs goldset's first request again, with botocore's signer."""
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    sent = job["sent"]
    headers = {name.lower(): values[0] for name, values in sent["header"].items()}
    scope, signed, signature = (part.split("=")[1] for part in headers["authorization"].split(", "))
    assert scope.endswith("/us-east-1/bedrock/aws4_request"), scope
    covered = {name: headers[name] for name in signed.split(";")}
    request = AWSRequest("POST", job["url"] + sent["uri"], covered, sent["body"].encode())
    request.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials("AKIDEXAMPLE", job["key"]), "bedrock", "us-east-1")
    assert signature == signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


def bedrock(job):
    import boto3

    check_signature(job)
    keys = {"aws_access_key_id": "AKIDEXAMPLE", "aws_secret_access_key": job["key"]}
    api = boto3.client("bedrock-runtime", region_name="us-east-1", endpoint_url=job["url"], **keys)
    image = {"image": {"format": "gif", "source": {"bytes": IMAGE}}}
    messages = [{"role": "user", "content": [image, {"text": QUESTION}]}]

    def ask():
        request = {"modelId": job["model"], "system": [{"text": SYSTEM}], "messages": messages}
        request["inferenceConfig"] = {"maxTokens": 50}
        request["toolConfig"] = {"tools": [{"toolSpec": {**TOOL, "inputSchema": {"json": SCHEMA}}}]}
        if job["stream"]:
            response = join_converse_stream(api.converse_stream(**request)["stream"])
        else:
            response = api.converse(**request)
        messages.append(response["output"]["message"])
        return messages[-1]["content"][-1], response["usage"]

    call = ask()[0]["toolUse"]
    result = {"toolUseId": call["toolUseId"], "content": [{"text": RESULT}]}
    messages.append({"role": "user", "content": [{"toolResult": result}]})
    answer, usage = ask()
    messages.append({"role": "user", "content": [{"text": THANKS}]})
    ask()
    return found(call["name"], call["input"], answer["text"], usage["outputTokens"])


if __name__ == "__main__":
    sys.addaudithook(only_loopback)
    apis = {api.__name__: api for api in (chat, responses, anthropic, gemini, bedrock)}
    json.dump([apis[job["api"]](job) for job in json.load(sys.stdin)], sys.stdout)
