"""A golden set. Each method is one command of the binary, and its keywords are that command's flags."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from goldset._errors import BadInput, Error, Interrupted, Refused
from goldset._process import Process
from goldset._results import Case, Cases, Comparison, Decision, Progress, Ranked, Ranking, Result, Run
from goldset._system import System
from goldset_host import Message, plain

if TYPE_CHECKING:
    import pandas

AnySystem = str | System | Callable[..., object]
AnyRun = str | Run | Ranked
Flag = str | float | bool | os.PathLike[str] | Iterable[object] | None
OnProgress = Callable[[Progress], object] | bool
R = TypeVar("R", bound=Result)


def open(path: str | os.PathLike[str] = ".", *, progress: OnProgress = True) -> Set:
    """Opens the set that the command would find from a folder.

    progress is a function to call, or True for a line on a terminal and in a notebook, or False.
    """
    found = Set(path, progress)
    found.command("list", summary=True)
    return found


def init(path: str | os.PathLike[str] = "goldset", *, progress: OnProgress = True) -> Set:
    """Makes an empty set in a folder."""
    Set(".", progress).command("init", Path(path).resolve())
    return Set(path, progress)


class Set:
    """A golden set, from goldset.open or goldset.init. It keeps nothing running between calls."""

    def __init__(self, path: str | os.PathLike[str], progress: OnProgress = True) -> None:
        self.path = Path(path).resolve()
        self.progress = progress
        self._stopped: tuple[type[Result], str, list[str | System], dict[str, Flag]] | None = None

    def __repr__(self) -> str:
        return f"<goldset.Set at {self.path}>"

    def cases(self, drawer: str = "dev", **flags: Flag) -> Cases:
        """Lists a drawer's cases."""
        return Cases(map(Case, self.command("list", drawer=drawer, **flags)["cases"]))

    def import_cases(
        self, source: pandas.DataFrame | Iterable[Mapping[str, Any]] | str | os.PathLike[str], **flags: Flag
    ) -> Result:
        """Imports a data frame, rows or a file, as `goldset import` does."""
        if isinstance(source, (str, os.PathLike)):
            return self.command("import", source, **flags)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "rows.jsonl")
            file.write_text(json_lines(source), "utf-8")
            return self.command("import", file, **flags)

    def split(self, **flags: Flag) -> Result:
        """Deals the inbox's finished cases into the drawers."""
        return self.command("split", **flags)

    def run(self, system: AnySystem, **flags: Flag) -> Run:
        """Runs a system on dev, or at the cost of a look on another drawer, and stores the run."""
        return self._measure(Run, "run", [system], flags)

    def rank(self, *systems: AnySystem | Run, **flags: Flag) -> Ranking:
        """Runs systems on dev and ranks them, or ranks stored runs."""
        return self._measure(Ranking, "rank", systems, flags)

    def gate(self, baseline: AnySystem | Run, candidate: AnySystem | Run, **flags: Flag) -> Decision:
        """Decides whether the candidate may be released. Unless both are stored runs, this spends a look."""
        if isinstance(baseline, Run) and not isinstance(candidate, Run):
            return self._measure(Decision, "gate", [candidate], {**flags, "against": baseline})
        return self._measure(Decision, "gate", [baseline, candidate], flags)

    def compare(self, baseline: AnyRun, candidate: AnyRun, **flags: Flag) -> Comparison:
        """Compares two stored runs."""
        return self._execute(Comparison, "compare", [baseline, candidate], flags)

    def show(self, run: AnyRun, **flags: Flag) -> Run:
        """Reads a stored run, by its name or its system's."""
        return self._execute(Run, "show", [run], flags)

    def resume(self, **flags: Flag) -> Result:
        """Finishes this object's latest run, ranking or gate, if that was stopped or had errors."""
        if self._stopped is None:
            raise BadInput("there is nothing to resume", "for an earlier run, use run(system, resume=NAME)")
        kind, command, systems, earlier = self._stopped
        for system in systems:
            if isinstance(system, System) and system.was_edited():
                raise Refused(f"{system.name} has changed since it was stopped", "run it anew")
        stopped = earlier.get("resume") or word(systems[-1])
        flags = {"concurrency": earlier.get("concurrency"), "resume": stopped, **flags}
        return self._measure(kind, command, systems, flags)

    def assert_not_worse(self, baseline: AnySystem | Run, candidate: AnySystem | Run, **flags: Flag) -> Comparison:
        """Runs both on dev, and fails if the candidate is shown to be worse or either run is incomplete.

        It also fails on more critical failures than the baseline has. It spends no look, so it decides no release.
        """
        __tracebackhide__ = True
        if flags.get("drawer", "dev") != "dev":
            raise BadInput("this assertion is for dev", "on a protected drawer, assert gate(baseline, candidate)")
        runs = [side if isinstance(side, Run) else self.run(side, **flags) for side in (baseline, candidate)]
        compared = self.compare(runs[0], runs[1], fail_if_worse=True)
        if compared.exit_code != 0 or runs[1].critical_failures > runs[0].critical_failures:
            raise AssertionError(compared.text)
        return compared

    def command(self, name: str, /, *arguments: object, **flags: Flag) -> Result:
        """Runs any command, as in command("lint") or command("ledger", "reserve", reason="release")."""
        return self._execute(Result, name, arguments, flags)

    def _measure(self, kind: type[R], command: str, given: Sequence[AnySystem | Run], flags: dict[str, Flag]) -> R:
        stored = [system for system in given if isinstance(system, Run)]
        if stored and len(stored) < len(given):
            raise BadInput("give either systems or stored runs, not some of each")
        if stored:
            return self._execute(kind, command, stored, {**flags, "runs": True})
        systems = [s if isinstance(s, (str, System)) else System(s) for s in given if not isinstance(s, Run)]
        functions = distinct(system for system in systems if isinstance(system, System))
        self._stopped = None
        try:
            result = self._execute(kind, command, [] if flags.get("resume") else systems, flags, functions)
        except (Interrupted, Error):
            self._stopped = (kind, command, systems, flags)
            raise
        if result.get("complete") is False:
            self._stopped = (kind, command, systems, flags)
            warnings.warn(f"goldset: the result is incomplete. {result['summary']}", stacklevel=3)
        return result

    def _execute(
        self,
        kind: type[R],
        command: str,
        arguments: Iterable[object],
        flags: Mapping[str, Flag],
        functions: Sequence[System] = (),
    ) -> R:
        words = [command, *map(word, arguments), f"--dir={self.path}", *flag_words(flags)]
        shown: Message = {"json": {}, "text": "", "markdown": ""}
        with Process(words, functions, in_threads=flags.get("concurrency") not in (None, 1)) as process:
            for note in process.notes():
                if "progress" in note:
                    self._report(Progress(note["progress"]))
                shown = note.get("result", shown)
                shown["text"] += note.get("printed", "")
            return kind(shown, process.wait(), self)

    def _report(self, progress: Progress) -> None:
        if callable(self.progress):
            self.progress(progress)
        elif self.progress and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            line = progress.text if progress.done < progress.total else ""
            print(f"\r{line:79.79}", end="" if line else "\r", file=sys.stderr, flush=True)


def distinct(systems: Iterable[System]) -> list[System]:
    """Refuses two functions under one label, of which only one would be called."""
    by_label: dict[str, System] = {}
    for system in systems:
        if by_label.setdefault(system.label, system).function != system.function:
            hint = "give them different names or versions, with goldset.System(function, name, version)"
            raise BadInput(f"two functions are both {system.label}", hint)
    return list(by_label.values())


def word(value: object) -> str:
    if isinstance(value, (Run, Ranked)):
        return value.id
    return value.label if isinstance(value, System) else str(value)


def flag_words(flags: Mapping[str, Flag]) -> Iterator[str]:
    """A list repeats its flag, and a mapping gives KEY=VALUE for each of its keys."""
    for name, value in flags.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if isinstance(value, (str, Run, Ranked)) or not isinstance(value, Iterable):
            values = [] if value is None else [word(value)]
        elif isinstance(value, Mapping):
            values = [f"{k}={','.join(map(word, v)) if isinstance(v, (list, tuple)) else v}" for k, v in value.items()]
        else:
            values = list(map(word, value))
        if value is not None and not values:  # without its filter, the command would pay for every case
            raise BadInput(f"{name} is empty")
        yield from (f"{flag}={text}" for text in values)


def json_lines(rows: Any) -> str:
    if not hasattr(rows, "to_json"):
        return "".join(json.dumps(row, default=plain) + "\n" for row in rows)
    frame = rows.reset_index() if any(rows.index.names) else rows
    # One missing value turns a column of whole numbers into floats, and so the right answer 7 into 7.0.
    return str(frame.convert_dtypes().to_json(orient="records", lines=True, date_format="iso", double_precision=15))
