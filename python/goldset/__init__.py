"""Keep a golden set, and learn whether a release of an LLM system is really better.

    golden = goldset.open()
    run = golden.run(answer)
    run.to_pandas()

Every rule and figure comes from the goldset binary, which is installed with this package.
"""

from goldset._errors import BadInput, Error, Incomplete, Interrupted, Refused
from goldset._results import (
    Case,
    Cases,
    Comparison,
    Decision,
    Difference,
    Progress,
    Ranked,
    Ranking,
    Rate,
    Record,
    Result,
    Run,
)
from goldset._set import Set, init, open
from goldset._system import System

__all__ = [
    "BadInput",
    "Case",
    "Cases",
    "Comparison",
    "Decision",
    "Difference",
    "Error",
    "Incomplete",
    "Interrupted",
    "Progress",
    "Ranked",
    "Ranking",
    "Rate",
    "Record",
    "Refused",
    "Result",
    "Run",
    "Set",
    "System",
    "init",
    "open",
]
