"""A finding as plain data, which outlives the tree that it was found in."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tfls.rule_context.issues import Fix
from tfls.rule_context.severity import RANKS, Severity
from tfls.syntax.masking import Range

if TYPE_CHECKING:
    from tfls.syntax.tree import Node

_HAPPENS_WITH = "this happens with"
_MOST_NAMED = 8


class Location(NamedTuple):
    """Offsets, and lines and columns from 0, all counted in characters."""

    path: Path
    start: int
    end: int
    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, node: "Node") -> "Location":
        lines, start, end = node.anchor.file.lines, node.start, node.end
        return cls(node.path, start, end, *lines.position(start), *lines.position(end))


@dataclass(frozen=True)
class FailingInputs:
    """`variables` is a whole tfvars file as JSON, and `telling` those that matter, as HCL.

    `terraform` is a version on which they fail, if the newest is not one.
    """

    variables: str
    telling: str
    terraform: str | None


class Trigger(NamedTuple):
    """One reason for a finding: the module whose check came to it, and which inputs, call or listed name it is about.

    `name` is a path from the folder of the finding's file, such as `../live/prod.tfvars/module.network`. It is empty
    for a fault of the module's own that holds for any inputs.
    """

    module: Path
    name: str


@dataclass(frozen=True)
class Finding:
    """`module` is the folder whose check found it, which for a fault that a call causes is not the file's.

    `address` names the declaration that it is in, such as `local.ports`, and so survives edits. `secrets` are the
    ranges of its lines that must not be quoted, and `environments` the words for the scenarios that have it.
    """

    rule: str
    severity: Severity
    message: str
    location: Location
    module: Path
    address: str | None = None
    notes: tuple[str, ...] = ()
    help: str = ""
    related: tuple[tuple[Location, str], ...] = ()
    fixes: tuple[Fix, ...] = ()
    example: FailingInputs | None = None
    overlaps: str | None = None
    triggers: tuple[Trigger, ...] = ()
    secrets: tuple[Range, ...] = ()
    environments: tuple[str, ...] = ()
    may_have_a_fix: bool = False

    @property
    def preferred_fix(self) -> Fix | None:
        return next((fix for fix in self.fixes if fix.is_evident), None)

    @property
    def full_text(self) -> str:
        details = [("example", self.example.telling)] if self.example else []
        details += [*(("note", note) for note in self.notes), *([("help", self.help)] if self.help else [])]
        return "\n".join([self.message, *(f"{label}: {text}" for label, text in details)])

    @property
    def cause(self) -> tuple[Path, int, int, str]:
        return self.location.path, self.location.start, self.location.end, self.overlaps or self.rule


def gravest_first(findings: list[Finding]) -> list[Finding]:
    """One finding for each cause, in the order of the files. It takes over the triggers of those that it stands for."""
    by_cause: dict[object, list[Finding]] = {}
    for finding in in_order(findings):
        by_cause.setdefault(finding.cause, []).append(finding)
    return [_naming_environments(_for_all(alike) if alike[1:] else alike[0]) for alike in by_cause.values()]


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: (one.cause, RANKS[one.severity], not one.overlaps, not one.example))


def _for_all(alike: list[Finding]) -> Finding:
    grave = [finding for finding in alike if (finding.severity == "hint") == (alike[0].severity == "hint")]
    environments = tuple(dict.fromkeys(name for finding in grave for name in finding.environments))
    return replace(alike[0], triggers=tuple(at for one in grave for at in one.triggers), environments=environments)


def _naming_environments(finding: Finding) -> Finding:
    """In a note, unless the message has them all, or the fault needs none."""
    names = [name for name in finding.environments if name]
    if all(name in finding.message for name in names) or ("" in finding.environments and not finding.example):
        return finding
    more = [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
    *others, last = (*names[:_MOST_NAMED], *more)
    note = f"{_HAPPENS_WITH} {', '.join(others)}{' and ' * bool(others)}{last}"
    return replace(finding, notes=(*(one for one in finding.notes if not one.startswith(_HAPPENS_WITH)), note))
