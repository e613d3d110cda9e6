"""Stands in for a model as the guide's judge, so that the guide needs no key.

It ignores the statement, and says yes if the answer names a librarian or shares a word with the question.
"""

import json
import re
import sys


def word_stems(prompt: str, tag: str) -> set[str]:
    part = re.search(rf"<{tag}-\w+>(.*?)</{tag}-", prompt, re.DOTALL)
    if part is None:
        sys.exit(f"the prompt has no {tag}")
    return {word[:4] for word in re.findall(r"[a-z]{4,}", part[1].lower())}


prompt = sys.stdin.read()
question = word_stems(prompt, "input")
answer = word_stems(prompt, "output")
if answer & (question | {"libr"}):
    print(json.dumps({"reason": "It speaks of what was asked.", "verdict": "yes"}))
else:
    print(json.dumps({"reason": "It shares no word with the question.", "verdict": "no"}))
