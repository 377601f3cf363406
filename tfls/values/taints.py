"""What a value has caught from the values that it was made of. `inference/flow/tainting.py` spreads it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from tfls.values.conditions import FALSE, TRUE, Condition, all_of, any_of

TaintKind = Literal["unknown", "sensitive", "ephemeral", "withheld"]


class Taint(NamedTuple):
    """`unknown` is known only after apply; for `withheld` see `secrets.py`. It holds only `when` a condition does.

    `name` is its source, such as `aws_vpc.main.id` or `uuid()`, which is part of what `folder` declares at `address`.
    Where it `is_refined`, the plan may know enough to compare the value: that it is not null, or how it starts.
    """

    kind: TaintKind
    name: str
    folder: Path
    address: str = ""
    when: Condition = TRUE
    is_refined: bool = False

    def under(self, when: Condition) -> "Taint":
        return Taint(self.kind, self.name, self.folder, self.address, when, self.is_refined)


def only_when(taints: Iterable[Taint], condition: Condition) -> list[Taint]:
    if condition is TRUE:
        return list(taints)
    return [taint.under(all_of(condition, taint.when)) for taint in taints]


def merged(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    """One of each kind, with the source of a sure one if there is one."""
    by_kind: dict[TaintKind, Taint] = {}
    for taint in taints:
        earlier = by_kind.get(taint.kind)
        if earlier and earlier.when is not TRUE:
            by_kind[taint.kind] = taint if taint.when is TRUE else earlier.under(any_of(earlier.when, taint.when))
        elif not earlier and taint.when is not FALSE:
            by_kind[taint.kind] = taint
    return tuple(by_kind.values())
