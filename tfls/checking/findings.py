"""A finding as plain data, which outlives the tree that it was found in."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tfls.review.issues import Fix, Severity

if TYPE_CHECKING:
    from tfls.syntax.tree import Node

_RANKS = {"error": 0, "warning": 1, "hint": 2}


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


@dataclass(frozen=True)
class Finding:
    """`module` is the folder whose check found it, which for a fault that a call causes is not the file's.

    `address` names the declaration that it is in, such as `local.ports`, and so survives edits.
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
    """One finding for each cause, in the order of the files."""
    by_cause: dict[object, Finding] = {}
    for finding in sorted(
        findings,
        key=lambda finding: (finding.cause, _RANKS[finding.severity], not finding.overlaps, not finding.example),
    ):
        by_cause.setdefault(finding.cause, finding)
    return list(by_cause.values())
