"""Shows the user that long work goes on, and lets them cancel it."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from lsprotocol import types as lsp

from tfls.server.server import Server

SECONDS_BEFORE_PROGRESS = 0.3
_SECONDS_BETWEEN_REPORTS = 0.1


@contextlib.contextmanager
def working(server: Server, title: str, task: asyncio.Task[Any] | None = None) -> Iterator[Callable[[str], None]]:
    """Shows progress from the first time that the function it gives is called. A `task` gets a button to cancel it."""
    token, progress = str(uuid.uuid4()), server.work_done_progress
    last, last_at = None, 0.0

    def report(message: str) -> None:
        nonlocal last, last_at
        is_soon = time.monotonic() - last_at < _SECONDS_BETWEEN_REPORTS
        if is_soon or message == last or not server.supports("window.work_done_progress"):
            return
        if last is None:
            server.window_work_done_progress_create(lsp.WorkDoneProgressCreateParams(token))
            progress.begin(token, lsp.WorkDoneProgressBegin(title, cancellable=bool(task), message=message))
            progress.tokens[token].add_done_callback(lambda _: task and task.cancel())
        else:
            progress.report(token, lsp.WorkDoneProgressReport(message=message))
        last, last_at = message, time.monotonic()

    try:
        yield report
    finally:
        if last is not None:
            progress.end(token, lsp.WorkDoneProgressEnd())
