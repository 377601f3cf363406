"""Applies the preferred fixes of many findings, in memory."""

import functools
import os
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tfls.checking.checker import check_module
from tfls.checking.edits import edited_texts, overlap
from tfls.checking.findings import Finding
from tfls.rule_context.issues import Edit
from tfls.workspace.workspace import Workspace

_MOST_ROUNDS = 20


def fix_module(
    workspace: Workspace,
    folder: Path,
    unsafe: bool,
    may_edit: Callable[[Finding, Path], bool],
    links: "Links | None" = None,
) -> list[set[Path]]:
    """Leaves the new texts in the workspace's buffers, and returns the files of each fix that it applied.

    A fix that touches another waits for the next round, when it is worked out and proved again.
    """
    applied: list[set[Path]] = []
    for _ in range(_MOST_ROUNDS):
        findings = check_module(workspace, folder, lambda finding: finding.severity != "hint", only_evident=True)
        fixes = _compatible(
            fix.edits
            for finding in findings
            if (fix := finding.preferred_fix) and (unsafe or fix.is_safe)
            if all(may_edit(finding, edit.path) for edit in fix.edits)
        )
        fixes = links.harmless(fixes) if links else fixes
        if not fixes:
            break
        applied += ({edit.path for edit in edits} for edits in fixes)
        texts = edited_texts(workspace.files, [edit for edits in fixes for edit in edits])
        for path, text in (links.under_all_names(texts) if links else texts).items():
            workspace.files.set_buffer(path, text)
    return applied


class Links:
    """The files that several modules have through links. An edit to one is an edit to each of those modules."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def names_of(self, path: Path) -> list[Path]:
        return list(dict.fromkeys([path, *self._names.get(_identity(path), ())]))

    def under_all_names(self, texts: dict[Path, str]) -> dict[Path, str]:
        return {name: text for path, text in texts.items() for name in self.names_of(path)}

    def harmless(self, fixes: list[Sequence[Edit]]) -> list[Sequence[Edit]]:
        """Those that give none of the other modules a new finding."""
        if not self._harms_others([edit for edits in fixes for edit in edits]):
            return fixes
        return [edits for edits in fixes if not self._harms_others(edits)]

    def _harms_others(self, edits: Sequence[Edit]) -> bool:
        def tally() -> Counter[tuple[object, ...]]:
            findings = (finding for folder in others for finding in check_module(workspace, folder))
            return Counter((one.module, one.rule, one.address) for one in findings if one.severity != "hint")

        workspace = self._workspace
        others = {name.parent for path in {edit.path for edit in edits} for name in self.names_of(path)[1:]}
        if not others:
            return False
        before = tally()
        with workspace.files.overlay(self.under_all_names(edited_texts(workspace.files, edits))):
            return bool(tally() - before)

    @functools.cached_property
    def _names(self) -> dict[object, list[Path]]:
        names: dict[object, list[Path]] = {}
        for folder in self._workspace.all_modules():
            for name in self._workspace.files.names_in(folder):
                names.setdefault(_identity(folder / name), []).append(folder / name)
        return names


def _identity(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _compatible(fixes: Iterable[Sequence[Edit]]) -> list[Sequence[Edit]]:
    taken: list[Edit] = []
    kept = []
    for edits in fixes:
        positions = [bisect_left(taken, edit) for edit in edits]
        if not any(overlap([edit], taken[max(at - 1, 0) : at + 1]) for edit, at in zip(edits, positions, strict=True)):
            kept.append(edits)
            for edit in edits:
                insort(taken, edit, key=lambda edit: edit[:3])
    return kept
