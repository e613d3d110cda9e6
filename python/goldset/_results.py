"""The binary's JSON as objects. A class names the fields that most need; all others are there too."""

from __future__ import annotations

import functools
import json
import typing
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from goldset._errors import Refused

if TYPE_CHECKING:
    import pandas

    from goldset._set import Set


class Record(dict[str, Any]):
    """A JSON object whose fields are attributes too."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        kinds = field_types(type(self))
        super().__init__({name: convert(value, kinds.get(name)) for name, value in fields.items()})

    if not TYPE_CHECKING:  # so that a type checker still finds a misspelt field

        def __getattr__(self, name: str) -> Any:
            if name in self:
                return self[name]
            raise AttributeError(f"this {type(self).__name__} has no {name!r}, only {', '.join(self)}")

        def __dir__(self) -> list[str]:
            return [*super().__dir__(), *self]


@functools.cache
def field_types(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def convert(value: Any, kind: Any) -> Any:
    """Returns a JSON value with its objects as the Records that an annotation names."""
    inner = next((k for k in reversed(typing.get_args(kind)) if k is not type(None)), None)
    if isinstance(value, list):
        return [convert(item, inner) for item in value]
    if not isinstance(value, dict):
        return value
    if typing.get_origin(kind) is dict:
        return {name: convert(item, inner) for name, item in value.items()}
    kind = inner or kind
    return kind(value) if isinstance(kind, type) and issubclass(kind, Record) else Record(value)


def data_frame(rows: Iterable[Mapping[str, Any]]) -> pandas.DataFrame:
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("to_pandas() needs pandas: pip install pandas") from error
    return pandas.DataFrame(list(rows))


def flat(fields: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Returns nested fields as columns, such as difference_low."""
    columns: dict[str, Any] = {}
    for name, value in fields.items():
        columns |= flat(value, f"{prefix}{name}_") if isinstance(value, Mapping) else {prefix + name: value}
    return columns


class Rate(Record):
    """A pass rate with its 95% interval, as fractions. n counts families."""

    n: int
    rate: float | None
    low: float | None
    high: float | None


class Difference(Record):
    """The candidate's rate less the baseline's, with its interval."""

    n: int
    estimate: float | None
    low: float | None
    high: float | None
    p: float | None


class Progress(Record):
    """How far the trials of one drawer are."""

    drawer: str
    done: int
    total: int
    errors: int
    cost: float
    text: str


class Case(Record):
    """A case, as `goldset list --json` gives it. One of a protected drawer has no text."""

    id: str
    drawer: str
    capability: str
    input: Any


class Cases(list[Case]):
    """The cases of a drawer."""

    def to_pandas(self) -> pandas.DataFrame:
        """Returns a row for each case."""
        return data_frame(self)


class Result(Record):
    """What a command found. It prints as the command does, and a notebook shows its tables."""

    def __init__(self, shown: Mapping[str, Any], exit_code: int, source: Set) -> None:
        value = shown["json"]
        super().__init__(value if isinstance(value, dict) else {"rows": value})
        self.exit_code: int = exit_code
        self.text: str = shown["text"].rstrip()
        self.markdown: str = shown["markdown"]
        self._set = source

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.markdown


class Run(Result):
    """One system on one drawer. Only a dev run has the lists of case ids."""

    run: str
    id: str
    system: str
    drawer: str
    complete: bool
    summary: str
    headline: Rate
    capabilities: dict[str, Rate]
    trials: dict[str, int]
    critical_failures: int
    cost: float | None
    failed: list[str]
    errored: list[str]

    def to_pandas(self, by: Literal["trial", "capability"] = "trial") -> pandas.DataFrame:
        """Returns a row for each trial, which is Refused on a protected drawer, or for each capability."""
        if by == "capability":
            return data_frame({"capability": name, **rate} for name, rate in self.capabilities.items())
        if by != "trial":
            raise ValueError(f"by is 'trial' or 'capability', not {by!r}")
        lines = self._set.command("export", run=self, to="jsonl").text.split("\n")
        return data_frame(json.loads(line) for line in lines if line)


class Comparison(Result):
    """Two runs on the same cases."""

    verdict: str | None
    drawer: str
    complete: bool
    summary: str
    baseline: Rate
    candidate: Rate
    difference: Difference
    improved: int
    regressed: int
    capabilities: dict[str, Record]

    def to_pandas(self) -> pandas.DataFrame:
        """Returns a row for the headline, whose capability is missing, and one for each capability that is shown."""
        if not self.get("difference"):
            raise Refused("this result has no figures", self.summary)
        whole = {name: self[name] for name in ("baseline", "candidate", "difference", "verdict")}
        rows = [(None, whole), *self.capabilities.items()]
        return data_frame({"capability": name, **flat(figures)} for name, figures in rows)


class Decision(Comparison):
    """A gate's decision. It is true only if the gate passed."""

    decision: Literal["pass", "fail", "inconclusive"]
    reasons: list[str]

    def __bool__(self) -> bool:
        return self.get("decision") == "pass"


class Ranked(Record):
    """One system of a ranking."""

    system: str
    run: str
    id: str
    headline: Rate
    cost: float | None
    could_be_best: bool


class Ranking(Result):
    """Several systems on the same cases, the best first."""

    rows: list[Ranked]
    pick: str | None
    complete: bool
    summary: str

    def to_pandas(self) -> pandas.DataFrame:
        """Returns a row for each system, with the headline as n, rate, low and high."""
        rest = ({name: value for name, value in row.items() if name != "headline"} for row in self.rows)
        rows = zip(self.rows, rest, strict=True)
        return data_frame({"system": row.system, **row.headline, **flat(others)} for row, others in rows)
