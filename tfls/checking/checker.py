"""The findings of one module, after settings and ignores."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from tfls.checking.baseline import without_known
from tfls.checking.catalog import RULES
from tfls.checking.findings import Finding, Location, gravest_first
from tfls.checking.ignores import ignoring_comments
from tfls.checking.proving import proven
from tfls.language.addresses import address_of
from tfls.review.issues import Fix, Issue, Severity
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.syntax.tree import Attribute, Block, Node, enclosing
from tfls.workspace.layout import is_installed
from tfls.workspace.workspace import Workspace

_log = logging.getLogger(__name__)
_MOST_RELATED = 8


def check_module(
    workspace: Workspace, folder: Path, wants_fixes: Callable[[Finding], bool] | None = None
) -> list[Finding]:
    """The findings for which `wants_fixes` holds come with their fixes, each proved by inferring again."""
    review = Review(workspace, workspace.module(folder))
    issues = dict(_findings(review))
    findings = without_known(workspace, folder, gravest_first(list(issues)))
    if not wants_fixes:
        return findings
    # Proving a fix edits the tree, so every fix is worked out before any is proved.
    drafts = [
        replace(found, fixes=_fixes(review, issues[found])) if wants_fixes(found) else found for found in findings
    ]
    return proven(workspace, drafts, lambda module: check_module(workspace, module))


def _findings(review: Review) -> Iterator[tuple[Finding, Issue]]:
    folder = review.module.environment.folder
    settings = review.workspace.settings(folder)
    for rule in sorted(RULES.values(), key=lambda rule: rule.runs_last):
        chosen = settings.rules.get(rule.name)
        for issue in _issues(rule, review) if chosen != "off" else ():
            node, related = _placed(issue)
            if is_installed(node.path) or settings.excludes(node.path):
                continue
            severity = cast(Severity, chosen) if chosen and issue.severity != "hint" else issue.severity
            document = review.document_of(node)
            around = enclosing(document.items, node.start, node.end)
            details = _address(around), tuple(issue.notes), issue.help, related
            finding = Finding(rule.name, severity, issue.message, Location.of(node), folder, *details)
            comments = ignoring_comments(finding, document, around)
            review.used_ignores.update((node.path, offset) for offset in comments)
            if not comments and not settings.ignores(node.path, finding.rule, finding.address):
                yield finding, issue
        review.rules_run.add(rule.name)


def _placed(issue: Issue) -> tuple[Node, tuple[tuple[Location, str], ...]]:
    """A fault in a downloaded module is shown where the user's own code meets it."""
    node, related = issue.node, list(dict.fromkeys(issue.related))
    if is_installed(node.path):
        node = next((place for place, _ in related if not is_installed(place.path)), node)
        related.insert(0, (issue.node, "the cause is here"))
    return node, tuple((Location.of(place), text) for place, text in related[:_MOST_RELATED])


def _address(around: list[Node]) -> str | None:
    match around:
        case [Block(name="locals"), Attribute() as declaration, *_] | [Block() as declaration, *_]:
            return address_of(declaration)
    return None


def _issues(rule: Rule, review: Review) -> list[Issue]:
    try:
        return list(rule.check(review))
    except Exception as error:
        _report_internal_error(review, f"the rule {rule.name}", error)
        return []


def _fixes(review: Review, issue: Issue) -> tuple[Fix, ...]:
    try:
        fixes = [fix for fix in issue.fixes() if not any(is_installed(edit.path) for edit in fix.edits)]
    except Exception as error:
        _report_internal_error(review, "a fix", error)
        return ()
    is_generated = review.document_of(issue.node).is_generated
    return tuple(replace(fix, is_safe=False) if is_generated else fix for fix in fixes)


def _report_internal_error(review: Review, what: str, error: Exception) -> None:
    folder = review.module.environment.folder
    _log.exception("internal error in %s, in %s", what, folder)
    review.workspace.report(f"internal error, so {what} is left out in {folder}: {error!r}")
