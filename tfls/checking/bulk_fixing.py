"""Applies the preferred fixes of many findings, in memory."""

from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from pathlib import Path

from tfls.checking.checker import check_module
from tfls.checking.edits import edited_texts, overlap
from tfls.checking.findings import Finding
from tfls.review.issues import Edit
from tfls.workspace.workspace import Workspace

_MOST_ROUNDS = 20


def fix_module(workspace: Workspace, folder: Path, unsafe: bool, may_edit: Callable[[Finding, Path], bool]) -> int:
    """Leaves the new texts in the workspace's buffers, and returns how many fixes it applied.

    A fix that touches another waits for the next round, when it is worked out and proved again.
    """
    applied = 0
    for _ in range(_MOST_ROUNDS):
        fixes = [
            fix.edits
            for finding in check_module(workspace, folder, lambda finding: finding.severity != "hint")
            if (fix := finding.preferred_fix) and (unsafe or fix.is_safe)
            if all(may_edit(finding, edit.path) for edit in fix.edits)
        ]
        edits, count = _compatible(fixes)
        if not count:
            break
        applied += count
        for path, text in edited_texts(workspace.files, edits).items():
            workspace.files.set_buffer(path, text)
    return applied


def _compatible(fixes: list[Sequence[Edit]]) -> tuple[list[Edit], int]:
    taken: list[Edit] = []
    count = 0
    for edits in fixes:
        positions = [bisect_left(taken, edit) for edit in edits]
        if not any(overlap([edit], taken[max(at - 1, 0) : at + 1]) for edit, at in zip(edits, positions, strict=True)):
            count += 1
            for edit in edits:
                insort(taken, edit, key=lambda edit: edit[:3])
    return taken, count
