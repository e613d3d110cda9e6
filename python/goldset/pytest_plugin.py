"""Dev cases as tests. A test that takes dev_case runs once for each, as CAPABILITY/ID:

def test_bot(dev_case):
    dev_case.check(answer)
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

import goldset
from goldset._process import Process
from goldset._set import AnySystem
from goldset_host import Function, Message


class Tester:
    """Tries the cases of one set, in a process that lasts, so that a system starts once for all tests."""

    # A test's function may be new each time, so the binary knows one system that stands for them all.
    _current = goldset.System(print, "function", "test")

    def __init__(self, path: Path) -> None:
        self._path = path
        self._process: Process | None = None

    def try_case(self, system: AnySystem, case: str) -> Message:
        if self._process is None:
            self._process = Process(["try-cases", f"--dir={self._path}"], [self._current])
        process = self._process
        if not isinstance(system, str):
            function = system.function if isinstance(system, goldset.System) else system
            process.functions[self._current.label] = Function(function)
            system = self._current.label
        process.send(0, {"system": system, "case": case})
        try:
            for note in process.notes():
                if "result" in note:
                    return dict(note["result"])
            raise goldset.Error(f"goldset ended with exit code {process.wait()}")
        except BaseException:  # the answer to this case must not be taken for that to the next
            self.close()
            raise

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.close()


class DevCase:
    """One dev case. Its fields are in case."""

    def __init__(self, case: goldset.Case, tester: Tester) -> None:
        self.case = case
        self._tester = tester

    def __repr__(self) -> str:
        return f"<dev case {self.case.id}>"

    def check(self, system: AnySystem) -> str:
        """Tries the case once, fails the test unless it passes, and returns the output. Nothing is stored."""
        __tracebackhide__ = True
        try:
            shown = self._tester.try_case(system, self.case.id)
        except goldset.Error as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        trial = shown["json"]
        if trial["verdict"] == "pending":
            pytest.fail("a condition needs a judge, and the set's header names none", pytrace=False)
        if trial["verdict"] == "fail" and self.case.get("status") == "ambiguous":
            pytest.xfail("the case is ambiguous: " + "; ".join(trial["reasons"]))
        if trial["verdict"] != "pass":
            pytest.fail(shown["text"].rstrip(), pytrace=False)
        return str(trial["output"])


def pytest_configure(config: pytest.Config) -> None:
    meaning = "the set's folder, from the test's file, and which of its cases dev_case takes"
    config.addinivalue_line("markers", f"goldset(path='.', *, capability=None, tag=None): {meaning}")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "dev_case" not in metafunc.fixturenames:
        return
    path, filters = marked(metafunc.definition)
    try:
        listed = goldset.Set(path).cases("dev", **filters)
    except goldset.Error as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    cases = [case for case in listed if case.get("status") != "retired" and not case["missing"]]
    if not cases:  # pytest would skip the test, which looks like success
        pytest.fail(f"{metafunc.definition.name} has no dev cases to try", pytrace=False)
    ids = [f"{case.get('capability', '')}/{case.id}" for case in cases]
    metafunc.parametrize("dev_case", cases, ids=ids, indirect=True)


def marked(test: pytest.Item) -> tuple[Path, dict[str, Any]]:
    """Returns where the search for a test's set begins, and the marker's filters."""
    marker = test.get_closest_marker("goldset", pytest.mark.goldset.mark)
    filters = dict(marker.kwargs)
    folder = filters.pop("path", marker.args[0] if marker.args else ".")
    return (test.path.parent / folder).resolve(), filters


@pytest.fixture(scope="session")
def _goldset_testers() -> Iterator[Callable[[Path], Tester]]:
    testers: dict[Path, Tester] = {}
    yield lambda path: testers.setdefault(path, Tester(path))
    for tester in testers.values():
        tester.close()


@pytest.fixture
def dev_case(request: pytest.FixtureRequest, _goldset_testers: Callable[[Path], Tester]) -> DevCase:
    """Each dev case in turn. Call its check() with a system's name or a function."""
    path, _ = marked(request.node)
    return DevCase(request.param, _goldset_testers(path))


@pytest.fixture
def golden_set(request: pytest.FixtureRequest) -> goldset.Set:
    """The set that the command would find from the test's file, for assert_not_worse() and the rest."""
    path, _ = marked(request.node)
    return goldset.open(path, progress=False)
