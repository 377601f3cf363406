"""Cuts the check of a module into steps, between which the server answers requests."""

import functools
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TypeVar, cast

from tfls.workspace.workspace import Workspace

_Answer = TypeVar("_Answer")
_STEP_SECONDS = 0.005


def restarting(
    workspace: Workspace, begin: Callable[[], Generator[None, None, _Answer]]
) -> Generator[None, None, _Answer]:
    """Joins small steps into fewer, and begins again after a change, so that the answer is of the present text."""
    steps, revision = begin(), workspace.revision
    while True:
        end = time.perf_counter() + _STEP_SECONDS
        try:
            next(steps)
            while time.perf_counter() < end:
                next(steps)
        except StopIteration as done:
            return cast(_Answer, done.value)
        yield
        if workspace.revision != revision:
            steps, revision = begin(), workspace.revision


def loading_steps(workspace: Workspace, folder: Path) -> Iterator[None]:
    """Reads a module and infers those that it calls, all of which the first call would otherwise do in one step."""
    yield from workspace.pauses.steps_of(lambda: workspace.descendants(workspace.module(folder)))
    for child in reversed(workspace.descendants(workspace.module(folder))[1:]):
        for output in child.graph.of_kind("output"):
            yield from workspace.pauses.steps_of(functools.partial(child.generic.result, output.key))
