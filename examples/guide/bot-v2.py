"""A library's help desk: a question on stdin, the answer on stdout."""

from __future__ import annotations

import re
import sys

NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


def fine(count: str, unit: str) -> float:
    days = int(NUMBERS.get(count.lower(), count)) * (7 if unit.lower() == "week" else 1)
    return min(0.20 * days, 5.00)


def answer(question: str) -> str:
    def says(pattern: str) -> re.Match[str] | None:
        return re.search(pattern, question, re.IGNORECASE)

    if says(r"renew|longer|extend|more time"):
        if says(r"reserv|\bhold\b"):
            return "You cannot renew what someone has reserved."
        return "You can renew a loan twice."
    if late := says(rf"\b(\d+|{'|'.join(NUMBERS)}) (day|week)s? (late|overdue)"):
        return f"The fine is {fine(late[1], late[2]):.2f}."
    if says(r"\bfine|\bfee"):
        return "Fines are 0.20 a day, up to 5.00."
    if says(r"open|close|hours|(sun|satur|wednes)day"):
        return "We are open from 9:00 to 19:00 on weekdays and from 10:00 on Saturday, and closed on Sunday."
    if says(r"card") and says(r"lost|stolen|scan"):
        return "A new card costs 2.50."
    if says(r"card|join|member|sign up|register"):
        return "Membership is free. Bring proof of address; a parent signs for a child."
    return "I will ask a librarian to help you."


if __name__ == "__main__":
    print(answer(sys.stdin.read()))
