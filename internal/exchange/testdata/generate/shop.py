"""The requests that every tracing library is shown, so that all their files must give the same cases."""

import json
import os
import urllib.request
from collections.abc import Iterable
from pathlib import Path
from typing import Any

LOOPBACK = os.environ["LOOPBACK"]
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/gif;base64,R0lGODlhAQABAAAAACw="}}
CONVERSATIONS: list[Any] = [
    [{"role": "system", "content": "You work in a shop."}, {"role": "user", "content": "When does the café open?"}],
    [
        {"role": "user", "content": "I bought a heater."},
        {"role": "assistant", "content": "How can I help?"},
        {"role": "user", "content": 'It\'s broken; can I "return" it,\nplease?'},
    ],
    [{"role": "user", "content": [{"type": "text", "text": "What is this?"}, IMAGE]}],
]
PLAIN_INPUT = "Do you ship to Mars?"  # for the Responses API
PROSE = "The café opens at nine on weekdays, and an hour later on Saturdays."


def ask_all(client: Any) -> None:
    for messages in CONVERSATIONS:
        client.chat.completions.create(model="loopback", messages=messages)
    client.responses.create(model="loopback", instructions="You work in a shop.", input=PLAIN_INPUT)


def received(path: str) -> Any:
    """Return, and forget, what the loopback server was sent at a path."""
    with urllib.request.urlopen(LOOPBACK + "/received" + path) as reply:
        return json.load(reply)


def write_lines(name: str, values: Iterable[Any]) -> None:
    Path(name).write_text("".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values), encoding="utf-8")
