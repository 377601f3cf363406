"""Checks many modules, on all cores when that pays."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.checking.checker import check_module
from tfls.checking.coverage import Coverage, coverage_of
from tfls.checking.findings import Finding
from tfls.cli.session import Session
from tfls.runtime import prepare_interpreter
from tfls.syntax.skeleton import load_grammar

_FEWEST_MODULES_FOR_WORKERS = 8
_MOST_CHARACTERS_LOADED = 3_000_000


class Checked(NamedTuple):
    findings: list[Finding]
    problems: list[str]
    coverage: Coverage


class _Worker:
    def __init__(self, session: Session, buffers: Mapping[Path, str], wants_hints: bool) -> None:
        self.workspace = session.workspace(buffers)
        self.wants_hints = wants_hints

    def check(self, folder: Path) -> Checked:
        def is_wanted(finding: Finding) -> bool:
            return self.wants_hints or finding.severity != "hint" or finding.rule == "unused-ignore"

        # Modules stay loaded for those that call them later, but not so many that memory grows with the repository.
        if self.workspace.loaded_characters > _MOST_CHARACTERS_LOADED:
            self.workspace.retain([])
            gc.collect()
        findings = check_module(self.workspace, folder, is_wanted)
        coverage = coverage_of(self.workspace, folder)
        return Checked(list(filter(is_wanted, findings)), list(self.workspace.problems), coverage)


_worker: _Worker


def check_modules(
    session: Session, folders: Sequence[Path], buffers: Mapping[Path, str], wants_hints: bool, jobs: int | None
) -> list[Checked]:
    jobs = min(jobs or _cores(), len(folders)) if jobs or len(folders) >= _FEWEST_MODULES_FOR_WORKERS else 1
    if jobs <= 1:
        return list(_with_progress(map(_Worker(session, buffers, wants_hints).check, folders), len(folders)))
    from concurrent.futures import ProcessPoolExecutor

    load_grammar()
    with ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(session, buffers, wants_hints)) as pool:
        checked = pool.map(_check_in_worker, folders, chunksize=max(1, len(folders) // (jobs * 32)))
        return list(_with_progress(checked, len(folders)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 32)


def _start_worker(session: Session, buffers: Mapping[Path, str], wants_hints: bool) -> None:
    global _worker
    prepare_interpreter()
    _worker = _Worker(session, buffers, wants_hints)


def _check_in_worker(folder: Path) -> Checked:
    return _worker.check(folder)


def _with_progress(results: Iterable[Checked], total: int) -> Iterator[Checked]:
    is_shown = sys.stderr.isatty() and total > 1
    for done, result in enumerate(results, start=1):
        if is_shown:
            line = f"Checked {done} of {total} modules"
            print(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
        yield result
