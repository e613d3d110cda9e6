"""A callable of this process as a system, and the version that tells it from an edited one."""

from __future__ import annotations

import dis
import functools
import hashlib
import re
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePath

import goldset_host


class System:
    """A callable, with the name and version under which its runs are stored.

    Left out, the version is a digest of the callable's code and of the values that it uses, as they are at this moment.
    price is the cost of a million tokens, as in {"input": 0.15, "output": 0.6}.
    """

    def __init__(
        self,
        function: Callable[..., object],
        name: str | None = None,
        version: str | None = None,
        price: Mapping[str, float] | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"a system is a name or a callable such as chain.invoke, not a {type(function).__name__}")
        self.function = function
        self.name = name or name_of(function)
        self.version = version or digest(function, with_containers=True)
        self.price = dict(price) if price else None
        self._code = digest(function, with_containers=False)

    @property
    def label(self) -> str:
        """The system's name in results."""
        return f"{self.name}@{self.version}"

    def was_edited(self) -> bool:
        """Reports whether code or a constant has changed. A list or dict may have, since calls fill logs and caches."""
        return digest(self.function, with_containers=False) != self._code

    def __repr__(self) -> str:
        return f"<goldset.System {self.label}>"


def name_of(function: Callable[..., object]) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return re.sub(r"[^\w.-]", "", getattr(function, "__name__", type(function).__name__))


def digest(function: object, with_containers: bool) -> str:
    total = hashlib.sha256()
    seen: dict[int, object] = {}  # holding each object keeps its id from being used again
    waiting = [function]
    while waiting:
        value = waiting.pop()
        if isinstance(value, (str, bytes, int, float, PurePath, re.Pattern, types.NoneType)):
            total.update(f"{getattr(value, 'pattern', value)!r},".encode(errors="replace"))
        elif id(value) not in seen:
            seen[id(value)] = value
            total.update(f"{type(value).__qualname__},".encode())
            waiting.extend(parts_of(value, with_containers))
    return total.hexdigest()[:8]


def parts_of(value: object, with_containers: bool) -> Iterator[object]:
    """Yields what shapes a value's behaviour, as far as that can be seen."""
    if isinstance(value, types.CodeType):
        yield from (value.co_code, value.co_names, value.co_varnames, value.co_consts)
    elif isinstance(value, types.FunctionType):
        yield from parts_of_function(value)
    elif isinstance(value, types.MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, functools.partial):
        yield from (value.func, value.args, tuple(value.keywords.items()))
    elif isinstance(value, (types.ModuleType, type)):
        yield value.__name__
        if is_own(value.__name__ if isinstance(value, types.ModuleType) else value.__module__):
            yield tuple(member for name, member in vars(value).items() if name == "__call__" or name[:2] != "__")
            yield getattr(value, "__bases__", None)
    elif isinstance(value, tuple):
        yield from value
    elif isinstance(value, frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, (list, set, dict)):
        if with_containers:
            yield from value.items() if isinstance(value, dict) else value
    else:
        own = getattr(value, "__dict__", {})
        yield from (type(value), own.get("__wrapped__"))
        if with_containers and is_own(type(value).__module__):
            yield own
        elif with_containers:  # a library's object: its settings, or else its address, which at least tells two apart
            yield repr(value)


def parts_of_function(function: types.FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, tuple((function.__kwdefaults__ or {}).items()))
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # the variable has no value yet
            continue
    if is_own(function.__globals__.get("__name__", "")):
        yield from (function.__globals__.get(name) for name in names_in(function.__code__))
        yield from modules_imported_in(function)


def modules_imported_in(function: types.FunctionType) -> Iterator[types.ModuleType]:
    """Yields the modules that the function's body imports, if they are loaded: importing could have effects."""
    package = function.__globals__.get("__package__")
    for name in names_in(function.__code__, ("IMPORT_NAME",)):
        for whole in (name, f"{package}.{name}".rstrip(".")):
            if whole in sys.modules:
                yield sys.modules[whole]


def names_in(code: types.CodeType, steps: tuple[str, ...] = ("LOAD_GLOBAL", "LOAD_NAME")) -> Iterator[str]:
    """Yields the global names that code reads. Its co_names has attributes too, such as the run of agent.run."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in steps)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant, steps)


def is_own(module: str) -> bool:
    """Reports whether a module is the user's: a notebook, or a file that is neither Python's nor installed."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if module == "__main__" or file is None:
        return module == "__main__"
    return not goldset_host.is_installed(Path(file)) and not file.startswith(sysconfig.get_path("stdlib"))
