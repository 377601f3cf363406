"""Shows the user that long work goes on, and lets them cancel it."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from tfls.server.client import Client

SECONDS_BEFORE_PROGRESS = 0.3
_SECONDS_BETWEEN_REPORTS = 0.1


@contextlib.contextmanager
def working(client: Client, title: str, task: asyncio.Task[Any] | None = None) -> Iterator[Callable[[str], None]]:
    """Shows progress from the first time that the function it gives is called. A `task` gets a button to cancel it."""
    token, last, last_at = str(uuid.uuid4()), None, 0.0

    def show(**value: object) -> None:
        client.notify("$/progress", {"token": token, "value": value})

    def report(message: str) -> None:
        nonlocal last, last_at
        is_soon = time.monotonic() - last_at < _SECONDS_BETWEEN_REPORTS
        if is_soon or message == last or not client.supports("window.workDoneProgress"):
            return
        if last is None:
            client.ask("window/workDoneProgress/create", {"token": token})
            show(kind="begin", title=title, cancellable=bool(task), message=message)
            client.on_cancel[token] = lambda: task and task.cancel()
        else:
            show(kind="report", message=message)
        last, last_at = message, time.monotonic()

    try:
        yield report
    finally:
        if last is not None:
            del client.on_cancel[token]
            show(kind="end")
