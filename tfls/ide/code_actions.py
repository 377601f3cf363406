"""What the light bulb offers for findings: their fixes, every safe fix at once, and ignoring one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfls.checking.bulk_fixing import fix_module
from tfls.checking.checker import check_module
from tfls.checking.edits import differences, final_edits
from tfls.checking.findings import Finding, gravest_first
from tfls.checking.ignores import ignore_edits
from tfls.rule_context.issues import Edit
from tfls.workspace.workspace import Workspace

# Each fix is proved by inferring again, which for a selection of a whole file would take too long.
_MOST_FINDINGS = 5
_NEVER_IGNORED = ("syntax-error",)


@dataclass(frozen=True)
class Action:
    title: str
    edits: Sequence[Edit]
    finding: Finding | None = None
    is_preferred: bool = False
    is_safe: bool = False


def quick_fixes(workspace: Workspace, findings: Collection[Finding]) -> list[Action]:
    """The fixes of the narrowest of these findings, which must be of the present text, then a way to ignore each."""
    narrowest = sorted(findings, key=lambda found: found.location.end - found.location.start)[:_MOST_FINDINGS]
    causes = [finding.cause for finding in narrowest]
    with_fixes = [
        finding
        for folder in dict.fromkeys(finding.module for finding in narrowest)
        for finding in check_module(workspace, folder, lambda finding: finding.cause in causes)
        if finding.cause in causes
    ]
    with_fixes = sorted(gravest_first(with_fixes), key=lambda finding: causes.index(finding.cause))
    actions = [
        Action(fix.title, finished(workspace, fix.edits), finding, fix is finding.preferred_fix, fix.is_safe)
        for finding in with_fixes
        for fix in finding.fixes
    ]
    actions += [_ignore(workspace, finding) for finding in with_fixes if finding.rule not in _NEVER_IGNORED]
    return list({(action.title, *action.edits): action for action in actions}.values())


def fix_all(workspace: Workspace, folder: Path, path: Path) -> Action | None:
    """Every fix in one file that cannot alter a working plan."""
    files = workspace.files
    before = files.read(path)
    with files.overlay():
        count = len(fix_module(workspace, folder, False, lambda _, edited: edited == path))
        after = files.read(path)
    if not count or not isinstance(before, str) or not isinstance(after, str):
        return None
    return Action("Apply every safe fix in this file", differences(path, before, after))


def finished(workspace: Workspace, edits: Sequence[Edit]) -> list[Edit]:
    return [edit for own in final_edits(workspace.files, edits).values() for edit in own]


def _ignore(workspace: Workspace, finding: Finding) -> Action:
    edits = finished(workspace, ignore_edits(workspace, [finding]))
    where = "on this line" if edits[0].path == finding.location.path else f"here, in `{edits[0].path.name}`"
    return Action(f"Ignore `{finding.rule}` {where}", edits, finding)
