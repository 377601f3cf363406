"""What a rule reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tfls.rule_context.severity import Doubt, Severity

if TYPE_CHECKING:
    # A check whose results are all cached reads fixes, but never loads the inference.
    from tfls.inference.examples.search import Example
    from tfls.inference.failures import Failure
    from tfls.rule_context.circumstances import Circumstance
    from tfls.syntax.tree import Node


class Edit(NamedTuple):
    path: Path
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Fix:
    """A `safe` fix cannot alter a working plan. Only a fix whose meaning `is_evident` is ever applied in bulk.

    The edits of one that `is_withheld` may hold a secret, and are in no report.
    """

    title: str
    edits: Sequence[Edit]
    is_safe: bool = False
    is_evident: bool = True
    is_withheld: bool = False


@dataclass
class Issue:
    """A finding before it has a position. `fixes` gives the best first, and is called only when they are wanted.

    `claim` is its severity unless something is in doubt.
    `names` are the things that it lists, each of which is a fault of its own. Where it touches a secret, it is told
    in the `withheld_message`, or else by its `failure` or its rule.
    """

    node: Node
    claim: Severity
    message: str
    notes: list[str] = field(default_factory=list)
    help: str = ""
    related: list[tuple[Node, str]] = field(default_factory=list)
    fixes: Callable[[], Iterable[Fix]] = tuple
    example: Example | None = None
    doubts: list[Doubt] = field(default_factory=list)
    failure: Failure | None = None
    circumstance: Circumstance | None = None
    names: Sequence[str] = ()
    withheld_message: str = ""

    @property
    def may_have_a_fix(self) -> bool:
        return self.fixes is not tuple
