"""Applies fixes in memory and infers again: each one's finding must be gone, and no new one may appear."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.checking.drafts import Draft, Span
from tfls.checking.edits import overlap
from tfls.checking.findings import Finding
from tfls.language import file_kinds
from tfls.review.issues import Fix
from tfls.workspace.workspace import Workspace

_NEIGHBOURS = 4


class _Trial(NamedTuple):
    finding: Finding
    fix: Fix


def proven(workspace: Workspace, findings: list[Finding], check: Callable[[Path], list[Finding]]) -> list[Finding]:
    """`check` gives a module's findings for the present text."""
    trials = [_Trial(finding, fix) for finding in findings for fix in finding.fixes]
    if not trials:
        return findings
    prover = _Prover(workspace, check, findings)
    passed = {id(fix) for batch in _batched(trials) for _, fix in prover.passing(batch)}
    return [replace(found, fixes=tuple(fix for fix in found.fixes if id(fix) in passed)) for found in findings]


def _batched(trials: list[_Trial]) -> list[list[_Trial]]:
    """Groups fixes that touch neither the same finding nor the same text."""
    batches: list[list[_Trial]] = []
    for trial in trials:
        if (batch := next((batch for batch in batches if _fits(trial, batch)), None)) is None:
            batches.append(batch := [])
        batch.append(trial)
    return batches


def _fits(trial: _Trial, batch: list[_Trial]) -> bool:
    """Findings come in the order of the text, so a clash is mostly with a neighbour."""
    # Removing an unused variable must not be tried together with a fix that starts to read it.
    if batch[0].fix.is_evident != trial.fix.is_evident:
        return False
    return not any(
        other.finding is trial.finding
        or (other.fix.edits != trial.fix.edits and overlap(other.fix.edits, trial.fix.edits))
        for other in batch[-_NEIGHBOURS:]
    )


class _Kind(NamedTuple):
    """What is the same about a finding before and after an edit."""

    severity: str
    rule: str
    declaration: tuple[Path, str | None]


class _Prover:
    def __init__(self, workspace: Workspace, check: Callable[[Path], list[Finding]], known: list[Finding]) -> None:
        self._files = workspace.files
        self._check = check
        self._before = {known[0].module: known}

    def passing(self, trials: Sequence[_Trial]) -> Sequence[_Trial]:
        """Tries all at once. Where trouble does not point at the fixes that caused it, only halving can tell."""
        try:
            draft = Draft(self._files, {edit for trial in trials for edit in trial.fix.edits})
        except ValueError:
            return self._halved(trials)
        if not trials or not (trouble := self._trouble(trials, draft)):
            return trials
        blamed = {id(trial) for finding in trouble for trial in _to_blame(finding, trials, draft)}
        return self.passing([trial for trial in trials if id(trial) not in blamed]) if blamed else self._halved(trials)

    def _halved(self, trials: Sequence[_Trial]) -> Sequence[_Trial]:
        middle = len(trials) // 2
        return [*self.passing(trials[:middle]), *self.passing(trials[middle:])] if middle else []

    def _trouble(self, trials: Sequence[_Trial], draft: Draft) -> list[Finding]:
        """The findings that are left, and those that are new, in the draft."""
        own = trials[0].finding.module
        modules = {own, *(path.parent for path in draft.texts if file_kinds.is_configuration(path.name))}
        for module in modules - self._before.keys():
            self._before[module] = self._check(module)
        with self._files.overlay(draft.texts):
            after = [finding for module in modules for finding in self._check(module)]
        tried = {id(trial.finding) for trial in trials}
        untried = [finding for module in modules for finding in self._before[module] if id(finding) not in tried]
        cured = {_kind(trial.finding) for trial in trials}
        extra = {kind for kind in _tally(after) - _tally(untried) if kind in cured or _is_harm(kind)}
        suspects = [finding for finding in after if _kind(finding) in extra]
        old = {(finding.rule, draft.moved(_span(finding))) for finding in untried} if suspects else set()
        return [finding for finding in suspects if (finding.rule, _span(finding)) not in old] or suspects


def _to_blame(finding: Finding, trials: Sequence[_Trial], draft: Draft) -> list[_Trial]:
    """The one fix, if any, that a finding in the draft points at."""
    span = _span(finding)
    near = [trial for trial in trials if _kind(trial.finding).declaration == _kind(finding).declaration]
    left = [one for one in near if one.finding.rule == finding.rule and draft.moved(_span(one.finding)).meets(span)]
    edited = [one for one in near if any(draft.moved(Span(*edit[:3])).meets(span) for edit in one.fix.edits)]
    exactly_left = [one for one in left if draft.moved(_span(one.finding)) == span]
    return next((found for found in (exactly_left, left, edited, near) if len(found) == 1), [])


def _is_harm(new: _Kind) -> bool:
    """A fix that reads one attribute in place of the whole object only shows which others were never used."""
    return new.severity != "hint" and new.rule != "unused-attribute"


def _span(finding: Finding) -> Span:
    return Span(*finding.location[:3])


def _kind(finding: Finding) -> _Kind:
    return _Kind(finding.severity, finding.rule, (finding.location.path, finding.address))


def _tally(findings: Iterable[Finding]) -> Counter[_Kind]:
    return Counter(map(_kind, findings))
