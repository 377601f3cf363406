"""Applies each fix in memory and infers again: its finding must be gone, and no new one may appear."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.checking.edits import edited_texts, overlap
from tfls.checking.findings import Finding
from tfls.language import file_kinds
from tfls.review.issues import Fix
from tfls.workspace.workspace import Workspace

_Trial = tuple[Finding, Fix]
# Gives a module's findings, with the examples at and below some addresses.
_Check = Callable[[Path, Collection[str]], list[Finding]]


def proven(workspace: Workspace, findings: list[Finding], check: _Check) -> list[Finding]:
    trials = [(finding, fix) for finding in findings for fix in finding.fixes]
    if not trials:
        return findings
    prover = _Prover(workspace, check, findings)
    passed = {id(fix) for batch in _batched(trials) for _, fix in prover.passing(batch)}
    return [replace(found, fixes=tuple(fix for fix in found.fixes if id(fix) in passed)) for found in findings]


def _batched(trials: list[_Trial]) -> list[list[_Trial]]:
    """Groups fixes that touch neither the same finding nor the same text. Findings come in the order of the text."""
    batches: list[list[_Trial]] = []
    for finding, fix in trials:
        fitting = (
            batch
            for batch in batches
            # Removing an unused variable must not be tried together with a fix that starts to read it.
            if batch[0][1].is_evident == fix.is_evident
            if not any(other is finding or overlap(fix.edits, earlier.edits) for other, earlier in batch[-4:])
        )
        if (batch := next(fitting, None)) is None:
            batches.append(batch := [])
        batch.append((finding, fix))
    return batches


class _Kind(NamedTuple):
    """What is the same about a finding before and after an edit."""

    severity: str
    rule: str
    declaration: tuple[Path, str | None]


class _Prover:
    def __init__(self, workspace: Workspace, check: _Check, known: list[Finding]) -> None:
        self.workspace = workspace
        self.check = check
        self.addresses = {finding.address for finding in known if finding.fixes and finding.address}
        self.before = {known[0].module: _tally(known)}

    def passing(self, trials: Sequence[_Trial]) -> Sequence[_Trial]:
        troubled = self._troubled_declarations(trials) if trials else set()
        if not troubled or len(trials) == 1:
            return [] if troubled else trials
        # A fix that is alone in a troubled declaration is to blame. Otherwise only halving can tell.
        tried = Counter(_kind(finding).declaration for finding, _ in trials)
        blamed = {declaration for declaration in troubled if tried[declaration] == 1}
        if blamed:
            return self.passing([trial for trial in trials if _kind(trial[0]).declaration not in blamed])
        middle = len(trials) // 2
        return [*self.passing(trials[:middle]), *self.passing(trials[middle:])]

    def _troubled_declarations(self, trials: Sequence[_Trial]) -> set[tuple[Path, str | None]]:
        """Where a finding is left or a new one appears, once all these fixes are applied."""
        files, own = self.workspace.files, trials[0][0].module
        try:
            texts = edited_texts(files, [edit for _, fix in trials for edit in fix.edits])
        except ValueError:
            return {(own, None)}
        modules = {own, *(path.parent for path in texts if file_kinds.is_configuration(path.name))}
        for module in modules - self.before.keys():
            self.before[module] = _tally(self.check(module, self.addresses))
        with files.overlay(texts):
            after = {module: _tally(self.check(module, self.addresses)) for module in modules}
        left = after[own] - (self.before[own] - _tally(finding for finding, _ in trials))
        cured = {_kind(finding) for finding, _ in trials}
        new = {kind for module in modules for kind in after[module] - self.before[module] if _is_harm(kind)}
        return {kind.declaration for kind in (left.keys() & cured) | new}


def _is_harm(new: _Kind) -> bool:
    """A fix that reads one attribute in place of the whole object only shows which others were never used."""
    return new.severity != "hint" and new.rule != "unused-attribute"


def _kind(finding: Finding) -> _Kind:
    return _Kind(finding.severity, finding.rule, (finding.location.path, finding.address))


def _tally(findings: Iterable[Finding]) -> Counter[_Kind]:
    return Counter(map(_kind, findings))
