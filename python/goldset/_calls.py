"""Calls this process's functions when the binary asks for them."""

from __future__ import annotations

import asyncio
import functools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from goldset_host import Call, Function, Message


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    """Returns the loop of all asynchronous calls.

    A notebook's own loop is busy with the cell. This one lasts, because a client stays bound to its first loop.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="goldset", daemon=True).start()
    return loop


class Calls:
    """The calls of one command. A plain function runs on the caller's thread, unless in_threads."""

    def __init__(self, reply: Callable[[int, Message], None], in_threads: bool) -> None:
        self._reply = reply
        self._in_threads = in_threads
        self._loop = event_loop()
        self._waiting: set[Future[None]] = set()

    def begin(self, number: int, function: Function, fields: Message) -> None:
        if self._in_threads and not function.is_async:
            # Not a pool, whose threads Python waits for at its exit. The binary limits their number.
            threading.Thread(target=self._call, args=(number, function, fields), daemon=True).start()
        else:
            self._call(number, function, fields)

    def cancel(self) -> None:
        for future in self._waiting.copy():
            future.cancel()

    def _call(self, number: int, function: Function, fields: Message) -> None:
        began = time.perf_counter()
        call = Call(function, fields)

        def reply() -> None:
            self._reply(number, {**call.outcome, "seconds": time.perf_counter() - began})

        async def finish() -> None:
            await call.finish()
            reply()

        if call.pending is None:
            reply()
            return
        future = asyncio.run_coroutine_threadsafe(finish(), self._loop)
        self._waiting.add(future)
        future.add_done_callback(self._waiting.discard)
