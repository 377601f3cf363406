"""What a rule is, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from tfls.syntax.tree import Node

if TYPE_CHECKING:
    from tfls.review.review import Review

Severity = Literal["error", "warning", "hint"]


class Edit(NamedTuple):
    path: Path
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Fix:
    """A `safe` fix cannot alter a working plan. Only a fix whose meaning `is_evident` is ever applied in bulk."""

    title: str
    edits: Sequence[Edit]
    is_safe: bool = False
    is_evident: bool = True


@dataclass
class Issue:
    """A finding before it has a position. `fixes` gives the best first, and is called only when they are wanted."""

    node: Node
    severity: Severity
    message: str
    notes: list[str] = field(default_factory=list)
    help: str = ""
    related: list[tuple[Node, str]] = field(default_factory=list)
    fixes: Callable[[], Iterable[Fix]] = tuple


@dataclass(frozen=True)
class Rule:
    """The prose makes the rule's page. The tests see that `before` has the finding, and `after` none.

    `beside` holds other files that both examples need. Unless `after_is_by_hand`, `--fix --unsafe-fixes` must turn
    one example into the other.
    """

    name: str
    check: Callable[[Review], Iterable[Issue]]
    summary: str
    why: str
    before: str
    after: str
    risk: str
    version: str | None = None
    beside: Mapping[str, str] = field(default_factory=dict)
    after_is_by_hand: bool = False
