"""Waits for blocking work from async code."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")


def on_a_thread(work: Callable[..., Result], *given: Any) -> "asyncio.Future[Result]":
    """A thread of its own: calls that wait for a person must not use up a pool."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[Result] = loop.create_future()

    def settle(deliver: Callable[[Any], None], value: object) -> None:
        if not future.done():  # The caller may have cancelled it.
            deliver(value)

    def hand_back(deliver: Callable[[Any], None], value: object) -> None:
        with suppress(RuntimeError):  # The loop may have closed.
            loop.call_soon_threadsafe(settle, deliver, value)

    def run() -> None:
        try:
            hand_back(future.set_result, work(*given))
        except Exception as error:
            hand_back(future.set_exception, error)

    threading.Thread(target=run, daemon=True).start()
    return future
