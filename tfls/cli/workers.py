"""Checks many modules, on all cores when that pays."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tfls import limits
from tfls.cache import collect_garbage
from tfls.checking.checker import check_module
from tfls.checking.coverage import coverage_of
from tfls.checking.findings import Finding
from tfls.cli.batches import batches_of
from tfls.cli.reported_fixes import FixesForReports
from tfls.cli.result_cache import ModuleResult, ResultCache, WantedFixes, digests_of
from tfls.cli.setup import Setup
from tfls.runtime import prepare_interpreter, with_room_for_frames
from tfls.syntax.outlines import prepare_for_workers

_FEWEST_MODULES_FOR_WORKERS = 8


class Task(NamedTuple):
    """How every module is to be checked."""

    setup: Setup
    buffers: Mapping[Path, str]
    wants_hints: bool
    wanted_fixes: WantedFixes
    cache: ResultCache | None


class _Worker:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._workspace = task.setup.workspace(task.buffers)
        # Which units there are is worked out once, and every result rests on that.
        with self._workspace.files.noting() as asked:
            self._workspace.terragrunt.units()
        self._asked_for_units = digests_of(asked) if task.cache else {}

    def check(self, folder: Path) -> ModuleResult:
        workspace, cache = self._workspace, self._task.cache
        # Modules stay loaded for those that call them later, but not so many that memory grows with the repository.
        if workspace.loaded_characters > limits.LOADED_CHARACTERS:
            workspace.retain([])
            collect_garbage()
        wants_fixes = self._is_wanted if (fixes := self._task.wanted_fixes) != "none" else None
        with contextlib.ExitStack() as stack:
            asked = stack.enter_context(workspace.files.noting()) if cache else {}
            workspace.read_schema_files(folder)
            findings = check_module(
                workspace, folder, wants_fixes, only_evident=fixes == "evident", wants_hints=self._task.wants_hints
            )
            coverage = coverage_of(workspace, folder)
            for_a_report = FixesForReports(workspace, lists_edits=fixes == "all").applied_to
            reported = [for_a_report(finding) for finding in findings if self._is_wanted(finding)]
        result = ModuleResult(reported, list(workspace.problems), coverage)
        if cache:
            cache.store(folder, self._asked_for_units | digests_of(asked), result)
        return result

    def _is_wanted(self, finding: Finding) -> bool:
        return self._task.wants_hints or finding.severity != "hint" or finding.rule == "unused-ignore"


_worker: _Worker


def check_modules(task: Task, folders: Sequence[Path], jobs: int | None) -> list[ModuleResult]:
    jobs = min(jobs or _cores(), len(folders)) if jobs or len(folders) >= _FEWEST_MODULES_FOR_WORKERS else 1
    if jobs <= 1:
        return list(_with_progress(map(_Worker(task).check, folders), len(folders)))
    prepare_for_workers()
    with ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(task,)) as pool:
        try:
            batches = batches_of(folders, jobs)
            # `pool.map` cancels what is left when it is interrupted, which has Python 3.11 print a traceback.
            with _signals_held():
                futures = [pool.submit(_check_in_worker, batch) for batch in batches]
            checked = (result for future in futures for result in future.result())
            results = dict(zip(itertools.chain(*batches), _with_progress(checked, len(folders)), strict=True))
            return [results[folder] for folder in folders]
        finally:
            # They have nothing to save, and would be slow to finish their modules or to free their memory.
            for worker in multiprocessing.active_children():
                worker.kill()


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """Python drops an exception that is raised while it forks, and a pool that is half started cannot be shut down."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda number, _: held.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 32)


def _start_worker(task: Task) -> None:
    global _worker
    prepare_interpreter()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _worker = _Worker(task)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _check_in_worker(folders: Sequence[Path]) -> list[ModuleResult]:
    return with_room_for_frames(lambda: [_worker.check(folder) for folder in folders])


def _with_progress(results: Iterable[ModuleResult], total: int) -> Iterator[ModuleResult]:
    is_shown = sys.stderr.isatty() and total > 1
    for done, result in enumerate(results, start=1):
        if is_shown:
            line = f"Checked {done} of {total} modules"
            print(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
        yield result
