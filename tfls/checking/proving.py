"""Applies fixes in memory and infers again: each one's finding must be gone, and no new one may appear."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls import limits
from tfls.checking.drafts import Draft, Span
from tfls.checking.edits import overlap
from tfls.checking.findings import Finding
from tfls.language import file_kinds
from tfls.rule_context.issues import Fix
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
        self._rounds = 0
        self._before = {known[0].module: known}

    def passing(self, trials: Sequence[_Trial]) -> Sequence[_Trial]:
        """Tries all at once. Where trouble does not point at the fixes that caused it, only halving can tell."""
        if not trials or self._rounds >= limits.PROOF_ROUNDS:
            return []
        try:
            draft = Draft(self._files, {edit for trial in trials for edit in trial.fix.edits})
        except ValueError:
            return self._halved(trials)
        self._rounds += 1
        if not (trouble := self._trouble(trials, draft)):
            return trials
        culprits = _Culprits(trials, draft)
        blamed = {id(trial) for finding in trouble for trial in culprits.of(finding)}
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
        doubtful = [finding for finding in after if _kind(finding) in extra]
        old = {(finding.rule, draft.moved(_span(finding))) for finding in untried} if doubtful else set()
        return [finding for finding in doubtful if (finding.rule, _span(finding)) not in old] or doubtful


class _Culprits:
    """The fixes of one draft, by the places that a finding in it may point at."""

    def __init__(self, trials: Sequence[_Trial], draft: Draft) -> None:
        self._by_place: dict[object, list[_Trial]] = defaultdict(list)
        self._by_declaration: dict[object, list[tuple[Span, _Trial]]] = defaultdict(list)
        self._edited = [(draft.moved(Span(*edit[:3])), trial) for trial in trials for edit in trial.fix.edits]
        for trial in trials:
            span = draft.moved(_span(trial.finding))
            self._by_place[trial.finding.rule, span].append(trial)
            self._by_declaration[_kind(trial.finding).declaration].append((span, trial))

    def of(self, finding: Finding) -> list[_Trial]:
        """Those of the first guess that names just one set of edits."""
        return next((found for found in self._guesses(finding) if len({(*t.fix.edits,) for t in found}) == 1), [])

    def _guesses(self, finding: Finding) -> Iterator[list[_Trial]]:
        span, near = _span(finding), self._by_declaration[_kind(finding).declaration]
        yield self._by_place[finding.rule, span]
        yield [trial for place, trial in near if trial.finding.rule == finding.rule and place.meets(span)]
        yield [trial for place, trial in self._edited if place.meets(span)]
        related = [Span(*place[:3]) for place, _ in finding.related]
        yield [trial for place, trial in self._edited if any(map(place.meets, related))]
        yield [trial for _, trial in near]


def _is_harm(new: _Kind) -> bool:
    """A fix that reads one attribute in place of the whole object only shows which others were never used."""
    return new.severity != "hint" and new.rule != "unused-attribute"


def _span(finding: Finding) -> Span:
    return Span(*finding.location[:3])


def _kind(finding: Finding) -> _Kind:
    return _Kind(finding.severity, finding.rule, (finding.location.path, finding.address))


def _tally(findings: Iterable[Finding]) -> Counter[_Kind]:
    return Counter(map(_kind, findings))
