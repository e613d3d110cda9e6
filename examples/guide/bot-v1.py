"""A library's help desk: a question on stdin, the answer on stdout."""

from __future__ import annotations

import re
import sys


def answer(question: str) -> str:
    def says(pattern: str) -> re.Match[str] | None:
        return re.search(pattern, question, re.IGNORECASE)

    if says(r"renew"):
        return "You can renew a loan twice."
    if days := says(r"(\d+) days? (late|overdue)"):
        return f"The fine is {0.20 * int(days[1]):.2f}."
    if says(r"\bfine|\bfee"):
        return "Fines are 0.20 a day."
    if says(r"open|close|hours"):
        return "We are open from 9:00 to 19:00 on weekdays."
    if says(r"card|join|member"):
        return "Membership is free. Bring proof of address."
    return "I will ask a librarian to help you."


if __name__ == "__main__":
    print(answer(sys.stdin.read()))
