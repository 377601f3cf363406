"""The findings of one module, after settings and ignores."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from tfls.checking.findings import Finding, Location, gravest_first
from tfls.checking.ignores import is_ignored
from tfls.checking.proving import proven
from tfls.rules.catalog import RULES
from tfls.rules.review import Review
from tfls.rules.rule import Fix, Issue, Rule, Severity
from tfls.workspace.layout import is_installed
from tfls.workspace.workspace import Workspace

_log = logging.getLogger(__name__)
_MOST_RELATED = 8


def check_module(
    workspace: Workspace, folder: Path, wants_fixes: Callable[[Finding], bool] | None = None
) -> list[Finding]:
    """The findings for which `wants_fixes` holds come with their fixes, each proved by inferring again."""
    review = Review(workspace, workspace.module(folder))
    issues = {id(finding): (finding, issue) for finding, issue in _findings(review)}
    findings = gravest_first([finding for finding, _ in issues.values()])
    if not wants_fixes:
        return findings
    # Proving a fix edits the tree, so every fix is worked out before any is proved.
    drafts = [
        replace(found, fixes=_fixes(review, issues[id(found)][1])) if wants_fixes(found) else found
        for found in findings
    ]
    return proven(workspace, drafts, lambda module: check_module(workspace, module))


def _findings(review: Review) -> Iterator[tuple[Finding, Issue]]:
    folder = review.module.setting.folder
    settings = review.workspace.settings(folder)
    for rule in RULES.values():
        chosen = settings.rules.get(rule.name)
        for issue in _issues(rule, review) if chosen != "off" else ():
            # A fault in a downloaded module is shown where the user's own code meets it.
            places = [(issue.node, "the cause is here"), *issue.related]
            node = next((place for place, _ in places if not is_installed(place.path)), None)
            if not node or settings.excludes(node.path) or is_ignored(review, settings, node, rule.name):
                continue
            related = dict.fromkeys(
                (Location.of(place), text) for place, text in places if text != places[0][1] or place is not node
            )
            severity = cast(Severity, chosen) if chosen and issue.severity != "hint" else issue.severity
            details = tuple(issue.notes), issue.help, tuple(related)[:_MOST_RELATED]
            yield Finding(rule.name, severity, issue.message, Location.of(node), folder, *details), issue


def _issues(rule: Rule, review: Review) -> list[Issue]:
    try:
        return list(rule.check(review))
    except Exception:
        _log.exception("internal error in the rule %s, in %s", rule.name, review.module.setting.folder)
        return []


def _fixes(review: Review, issue: Issue) -> tuple[Fix, ...]:
    try:
        fixes = [fix for fix in issue.fixes() if not any(is_installed(edit.path) for edit in fix.edits)]
    except Exception:
        _log.exception("internal error in a fix for: %s", issue.message)
        return ()
    is_generated = review.document_of(issue.node).is_generated
    return tuple(replace(fix, is_safe=False) if is_generated else fix for fix in fixes)
