"""The requests that promptfoo sends for providers.yaml: from_promptfoo.py PROGRAM."""

import json
import os
import subprocess
import sys
from pathlib import Path

import shop

config = Path(__file__).with_name("providers.yaml")
anthropic = {"ANTHROPIC_BASE_URL": shop.LOOPBACK, "ANTHROPIC_API_KEY": "unused"}
command = [sys.argv[1], "eval", "-c", str(config), "--no-cache", "--no-write", "--no-table"]
subprocess.run(command, env=os.environ | anthropic, check=False)  # the loopback server has no answer for Anthropic's
paths = ("/v1/chat/completions", "/v1/responses", "/v1/messages")
requests = {json.dumps(body) for path in paths for body in shop.received(path)}
shop.write_lines("../promptfoo-requests.jsonl", map(json.loads, sorted(requests)))
