"""What a rule is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue


@dataclass(frozen=True)
class Rule:
    """The prose makes the rule's page. The tests see that `before` has the finding, and `after` none.

    `beside` holds the files other than `file` that both examples need.
    Unless `after_is_by_hand`, `--fix --unsafe-fixes` must turn
    one example into the other. Where a rule `overlaps` another, one place gets one finding from the two.
    One that `needs_every_file` says that something is absent, which may be wrong in a folder that is not whole.
    One that `needs_providers` finds something only in `tfls check --validate`.
    """

    name: str
    check: Callable[[RuleContext], Iterable[Issue]]
    summary: str
    why: str
    before: str
    after: str
    risk: str
    version: str | None = None
    beside: Mapping[str, str] = field(default_factory=dict)
    after_is_by_hand: bool = False
    file: str = "main.tf"
    runs_last: bool = False
    needs_every_file: bool = False
    needs_providers: bool = False
    overlaps: str | None = None
