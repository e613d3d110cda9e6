"""One process of the binary. internal/cli/caller.go describes what the two say to each other."""

from __future__ import annotations

import contextlib
import importlib.metadata
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

from goldset._calls import Calls
from goldset._errors import BY_EXIT_CODE, Error, Interrupted
from goldset._system import System
from goldset_host import Function, Message, decode, encode


def find_binary() -> str:
    """Returns the binary that was installed with this package, whatever is on PATH."""
    if named := os.environ.get("GOLDSET_BINARY"):
        return named
    for file in importlib.metadata.files("goldset") or ():
        if file.name in ("goldset", "goldset.exe"):
            return str(file.locate())
    raise Error("this installation of goldset has no binary", "install it again, or name one in GOLDSET_BINARY")


class Process:
    """A running command, whose calls of the systems are served while notes() is read."""

    def __init__(self, arguments: Sequence[str], systems: Iterable[System] = (), in_threads: bool = False) -> None:
        by_label = {system.label: system for system in systems}
        self.functions = {label: Function(system.function) for label, system in by_label.items()}
        self.failure: Message = {}
        described = [{"name": s.name, "version": s.version, "price": s.price} for s in by_label.values()]
        self._process = subprocess.Popen(
            [find_binary(), "--caller=" + json.dumps(described), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Ctrl-C reaches this process alone, which passes it on once.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._calls = Calls(self.send, in_threads)
        # Threads do the reading and writing, so that Ctrl-C cannot tear a line.
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[tuple[bool, bytes]] = queue.SimpleQueue()
        self._open_streams = 2
        self._start(self._write, self._process.stdin)
        self._start(self._read, self._process.stdout)
        self._start(self._read, self._process.stderr)

    def send(self, number: int, message: Message) -> None:
        self._outgoing.put(encode(number, message))

    def notes(self, serve: bool = True) -> Iterator[Message]:
        """Yields the command's notes until it ends."""
        while self._open_streams:
            try:
                is_log, line = self._incoming.get(timeout=0.5)  # on Windows, Ctrl-C cannot end a wait
            except queue.Empty:
                continue
            if not line:
                self._open_streams -= 1
            elif is_log:
                print(line.decode(errors="replace"), end="", file=sys.stderr)
            elif line.endswith(b"\n"):
                number, message = decode(line)
                if number == 0:
                    self.failure = message.get("failure", self.failure)
                    yield message
                elif serve:
                    self._calls.begin(number, self.functions[message["system"]], message["fields"])

    def wait(self) -> int:
        """Returns the exit code of a command whose notes have ended, or raises its failure."""
        code = self._process.wait()
        if self.failure:
            raise BY_EXIT_CODE.get(code, Error)(self.failure["message"], self.failure["hint"])
        if code not in (0, 1, 3):
            raise Error(f"goldset ended with exit code {code}")
        return code

    def close(self) -> None:
        """Stops the command as Ctrl-C would, if it still runs, and waits until it has stopped its own children."""
        self.send(0, {})
        try:
            for _ in self.notes(serve=False):
                pass
        finally:
            self._outgoing.put(b"")
            self._calls.cancel()
        self._process.wait()

    def __enter__(self) -> Process:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.close()
        if isinstance(error, KeyboardInterrupt):
            raise Interrupted("finished trials are kept, and the set's resume() goes on with the rest") from None

    def _start(self, work: Callable[[IO[bytes]], None], stream: IO[bytes] | None) -> None:
        threading.Thread(target=work, args=(stream,), daemon=True).start()

    def _read(self, stream: IO[bytes]) -> None:
        is_log = stream is self._process.stderr
        with stream:
            for line in stream:
                self._incoming.put((is_log, line))
        self._incoming.put((is_log, b""))

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:  # how the command has ended says more than a broken pipe
            while line := self._outgoing.get():
                stream.write(line)
                stream.flush()
