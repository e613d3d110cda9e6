"""Calls a user's Python function for goldset.

The binary runs this file as a program, with whichever interpreter the project uses, so it keeps to Python 3.9 and the
standard library. The Python package imports it, to call the functions of its own process in the same way.
link.go describes the messages.
"""

from __future__ import annotations

import asyncio
import csv
import dataclasses
import enum
import importlib
import importlib.machinery
import inspect
import json
import os
import sys
import sysconfig
import threading
import traceback
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypedDict
from urllib.parse import unquote, urlparse

Message = dict[str, Any]

LARGEST_MESSAGE = 32 << 20  # bytes; a longer line would end the calls of others too


class Settings(TypedDict):
    """What the binary tells the program. See settings in start.go."""

    module: str
    name: str
    takes: str
    path: list[str]
    checkout: str
    work_tree: str


class Fields(dict[str, Any]):
    """A request or a trial, whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no {name!r}, only {', '.join(self)}") from None


class Function:
    """A callable that is given what its parameters name. It takes a "request" or, as a checker, a "trial"."""

    def __init__(self, target: Callable[..., object], takes: str = "request") -> None:
        self._target = target
        self._takes = takes
        try:
            self._signature = inspect.signature(target)
        except ValueError:  # some built-in functions have none
            self._signature = inspect.Signature()
        every = self._signature.parameters.values()
        self._parameters = [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]

    @property
    def is_async(self) -> bool:
        candidates = (self._target, type(self._target).__call__)
        return any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in candidates)

    def __call__(self, fields: Message) -> object:
        offered = {**fields, self._takes: Fields(fields)}
        first = offered["input" if self._takes == "request" else self._takes]
        if not self._parameters:
            return self._target(first)
        # LangChain's invoke(input) takes a whole mapping, which often has the key "input" too.
        spread = isinstance(first, dict) and any(p.name in first and p.name not in offered for p in self._parameters)
        if spread:
            offered.update(first)
        given = {p.name: offered[p.name] for p in self._parameters if p.name in offered}
        if self._parameters[0].name not in given:
            given[self._parameters[0].name] = first
        bound = self._signature.bind_partial()
        for parameter in self._parameters:
            has_default = parameter.default is not parameter.empty
            if parameter.name in given and not (has_default and given[parameter.name] is None):
                bound.arguments[parameter.name] = given[parameter.name]
        return self._target(*bound.args, **bound.kwargs)


class Call:
    """One call of a function. Whatever it raises, even SystemExit, is the error of this call alone."""

    def __init__(self, function: Function, fields: Message) -> None:
        self.outcome: Message = {}
        self.pending: Any = None  # what finish() has to wait for, if the function is asynchronous
        try:
            self._take(function(fields))
        except KeyboardInterrupt:  # in a notebook it is meant for the run
            raise
        except BaseException as error:
            self.outcome["error"] = describe(error)

    async def finish(self) -> None:
        try:
            while self.pending is not None:
                pending, self.pending = self.pending, None
                if inspect.isawaitable(pending):
                    self._take(await pending)
                    continue
                self.outcome["pieces"] = []
                async for piece in pending:
                    self.outcome["pieces"].append(piece)
        except BaseException as error:
            self.outcome["error"] = describe(error)

    def _take(self, value: object) -> None:
        if isinstance(value, (str, dict)):
            self.outcome["value"] = value
        elif inspect.isawaitable(value) or isinstance(value, AsyncIterable):
            self.pending = value
        elif isinstance(value, Iterator):
            self.outcome["pieces"] = []
            self.outcome["pieces"].extend(value)  # which keeps the pieces before an exception
        else:
            self.outcome["value"] = value


def describe(error: BaseException) -> str:
    """Returns the traceback, less the frames of this file and of the import system."""
    frames = error.__traceback__
    while frames and (frames.tb_frame.f_globals is globals() or "importlib" in frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    cause = traceback.format_exception_only(type(error), error)
    headline = next((line for line in cause if not line.startswith(" ")), "").strip()
    return f"{headline.splitlines()[0]}\n{''.join(traceback.format_exception(type(error), error, frames))}"


def plain(value: Any) -> object:
    """Returns an object that json cannot write as one that it can."""
    if hasattr(value, "final_output") and hasattr(value, "new_items"):  # a result of the OpenAI Agents SDK
        items = [item.raw_item for item in value.new_items]
        usage = value.context_wrapper.usage
        return {"object": "response", "output": items, "final_output": value.final_output, "usage": usage}
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if not f.name.startswith("_")}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's
        return value.tolist()
    has_text = any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])
    if has_text and not isinstance(value, Iterable):  # a date, a Decimal, a path
        return value.isoformat() if hasattr(value, "isoformat") else str(value)
    raise TypeError(f"it holds a value of type {type(value).__qualname__}")


ENCODER = json.JSONEncoder(default=plain, allow_nan=False, ensure_ascii=False)


def encode(number: int, message: Message) -> bytes:
    """Returns a message as a line, or in its place the error that keeps it from being one."""
    try:
        text = ENCODER.encode(message)
    except Exception as error:
        why = f"what the function returned cannot be read ({error}); return text, or a reply as a dict"
        text = json.dumps({"error": why})
    line = f"{number} {text}\n".encode(errors="replace")
    if len(line) > LARGEST_MESSAGE:
        return encode(number, {"error": f"the reply is over the limit of {LARGEST_MESSAGE >> 20} MiB"})
    return line


def decode(line: bytes) -> tuple[int, Message]:
    number, _, text = line.decode().partition(" ")
    return int(number), json.loads(text)


class OldVersion:
    """Keeps the imports of an old checkout away from today's code, and notices when that fails."""

    def __init__(self, checkout: str, work_tree: str) -> None:
        self._checkout = Path(checkout).resolve()
        self._work_tree = Path(work_tree).resolve()
        self._library = Path(sysconfig.get_path("stdlib")).resolve()
        self._seen = {"__main__", "__mp_main__"}
        self._installed = {path for folder in sys.path for path in self._copied_to(Path(folder))}

    def redirect(self, folder: str) -> str:
        """Returns the checkout's own copy of a folder that `pip install -e` or PYTHONPATH has put on the path."""
        path = Path(folder).resolve()
        return str(self._checkout / path.relative_to(self._work_tree)) if self._is_todays(path) else folder

    def find_outsider(self, entry: str) -> str:
        """Returns a file that was imported and should not have been, or "". The function's module is entry."""
        for name in sys.modules.copy().keys() - self._seen:
            self._seen.add(name)
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            path = Path(file).resolve() if isinstance(file, str) else None
            if name == entry and not (path and path.is_relative_to(self._checkout)):
                return str(path or name)
            if path and (self._is_todays(path) or path in self._installed):
                return str(path)
        return ""

    def _is_todays(self, path: Path) -> bool:
        elsewhere = is_installed(path) or path.is_relative_to(self._library) or path.is_relative_to(self._checkout)
        return path.is_relative_to(self._work_tree) and not elsewhere

    def _copied_to(self, folder: Path) -> Iterator[Path]:
        """Yields the files that a plain `pip install` has copied from the work tree."""
        for note in folder.glob("*.dist-info/direct_url.json"):
            origin = json.loads(note.read_bytes())
            source = unquote(urlparse(origin["url"]).path)
            source = source.lstrip("/") if os.name == "nt" else source
            copied = "dir_info" in origin and not origin["dir_info"].get("editable")
            if copied and self._is_todays(Path(source).resolve()):
                rows = csv.reader(note.with_name("RECORD").read_text("utf-8").splitlines())
                yield from ((folder / row[0]).resolve() for row in rows if row)


class Host:
    """Serves one function, on the main thread, where its module was imported."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._calls, self._replies = take_streams()
        self._old = OldVersion(settings["checkout"], settings["work_tree"]) if settings["checkout"] else None

    def serve(self) -> None:
        try:
            function = self._load()
        except BaseException as error:
            self._send(0, {"error": describe(error)})
            return
        self._send(0, {"ready": True, "shared": function.is_async})
        for line in self._calls:
            number, message = decode(line)
            call = begin_call(function, message["fields"])
            if call.pending is not None:
                self._send(0, {"shared": True})
                asyncio.run(self._serve_many(function, number, call))
                return
            self._send(number, call.outcome)

    def _load(self) -> Function:
        inherited = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
        sys.path[:] = self._settings["path"] + (list(map(self._old.redirect, inherited)) if self._old else inherited)
        del sys.argv[1:]
        target: Any = importlib.import_module(self._settings["module"])
        for attribute in self._settings["name"].split("."):
            target = getattr(target, attribute)
        if not callable(target):
            raise TypeError(f"it is a {type(target).__name__}; name a function, or a method such as chain.invoke")
        return Function(target, self._settings["takes"])

    async def _serve_many(self, function: Function, number: int, first: Call) -> None:
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[bytes] = asyncio.Queue()
        running: set[asyncio.Task[None]] = set()  # the loop itself holds tasks only weakly

        def read() -> None:
            for line in self._calls:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

        async def finish(number: int, call: Call) -> None:
            await call.finish()
            self._send(number, call.outcome)

        def begin(number: int, call: Call) -> None:
            task = loop.create_task(finish(number, call))
            running.add(task)
            task.add_done_callback(running.discard)

        threading.Thread(target=read, daemon=True).start()
        begin(number, first)
        while line := await lines.get():
            number, message = decode(line)
            begin(number, begin_call(function, message["fields"]))

    def _send(self, number: int, message: Message) -> None:
        outsider = self._old.find_outsider(self._settings["module"]) if self._old else ""
        self._replies.write(encode(number, {"outside": outsider} if outsider else message))
        self._replies.flush()


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the messages to descriptors that neither the function nor its children know."""
    calls = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    replies.write(b"\n")  # in case something has printed half a line at start-up
    return calls, replies


def begin_call(function: Function, fields: Message) -> Call:
    if fields.get("trial_dir"):  # such a call has the process to itself
        os.environ["GOLDSET_TRIAL_DIR"] = fields["trial_dir"]
    return Call(function, fields)


def distrust_bytecode() -> None:
    """Has the project's own files read from source.

    Python tells a changed file from its cached bytecode by size and whole seconds, which a quick edit escapes.
    """
    loader = importlib.machinery.SourceFileLoader
    usual = loader.path_stats
    library = sysconfig.get_path("stdlib")

    def path_stats(self: importlib.machinery.SourceFileLoader, path: str) -> Mapping[str, Any]:
        if not (path.startswith(library) or is_installed(Path(path))):
            raise OSError("no cache")  # the loader's documented way to say so
        return usual(self, path)

    loader.path_stats = path_stats  # type: ignore[method-assign]


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


if __name__ == "__main__":
    distrust_bytecode()
    Host(json.loads(sys.argv[1])).serve()
