"""Names what sets a finding off, so that a baseline or an ignore can cover that and nothing else."""

import os
import posixpath
from pathlib import Path
from urllib.parse import quote

from tfls.checking.findings import Trigger
from tfls.language.file_kinds import is_configuration
from tfls.language.terragrunt import GENERATED_STACK
from tfls.rule_context.circumstances import Circumstance
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.scenarios.scenario import DEFAULTS


def triggers_of(context: RuleContext, folder: Path, issue: Issue, path: Path) -> tuple[Trigger, ...]:
    """`folder` is the one that is checked, and `path` that of the file in which the finding is shown."""
    starts = [_inputs(one, folder, path) for one in _circumstances(context, issue)]
    starts = starts or [_from(path, folder) * (is_configuration(path.name) or bool(context.terragrunt))]
    names = (posixpath.normpath(posixpath.join(start, name)) for start in starts for name in issue.names or [""])
    # The name goes into a comment, where a space, a comma or a bracket would end it.
    return tuple(Trigger(folder, "" if name == "." else quote(name, errors="replace")) for name in dict.fromkeys(names))


def environments_of(context: RuleContext, issue: Issue) -> tuple[str, ...]:
    """The phrase of each scenario that it needs. An empty one stands for the defaults, or for any inputs."""
    scenarios = [one.scenario for one in _circumstances(context, issue)] or [None]
    return tuple(dict.fromkeys(one.phrase if one and one.origin != "defaults" else "" for one in scenarios))


def _circumstances(context: RuleContext, issue: Issue) -> list[Circumstance]:
    return [issue.circumstance] if issue.circumstance else [] if issue.failure else context.circumstances_at(issue.node)


def _inputs(circumstance: Circumstance, folder: Path, path: Path) -> str:
    calls = ".".join(call.address for call in circumstance.calls)
    name = circumstance.scenario.name if circumstance.scenario else DEFAULTS
    if circumstance.scenario and circumstance.scenario.origin == "unit":
        name = name.partition(f"{GENERATED_STACK}/")[2] or "."
    if folder / name == path:
        return calls
    return posixpath.join(_from(path, folder), "" if calls and name == DEFAULTS else name, calls)


def _from(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(folder, path.parent)).as_posix()
