"""The bodies of the requests that OpenAI's client sends, as a proxy would log them."""

import openai

import shop

shop.ask_all(openai.OpenAI())
shop.write_lines("openai-requests.jsonl", shop.received("/v1/responses") + shop.received("/v1/chat/completions"))
