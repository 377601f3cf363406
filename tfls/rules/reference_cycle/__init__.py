from collections.abc import Iterator, Mapping

from tfls.inference.modules.units import Unit
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rules.reference_cycle.call_cycles import call_cycles

_MOST_NAMED = 5


def check(context: RuleContext) -> Iterator[Issue]:
    for cycle in context.graph.cycles:
        yield _issue({unit.address: unit for unit in cycle})
    if (calls := context.graph.of_kind("detached-call")) and not context.versions.in_use.is_legacy:
        yield from map(_issue, call_cycles(context.module_of(calls[0].declaration)))


def _issue(members: Mapping[str, Unit]) -> Issue:
    first, *others = members
    through = ", ".join(f"`{address}`" for address in others[:_MOST_NAMED]) + ", …" * (len(others) > _MOST_NAMED)
    return Issue(
        members[first].name_place,
        "error",
        f"`{first}` depends on itself" + (f", through {through}" if others else ""),
        related=[(members[address].name_place, "part of the cycle") for address in others[:_MOST_NAMED]],
    )


RULE = Rule(
    name="reference-cycle",
    check=check,
    summary="Values that depend on each other.",
    why="Terraform cannot order them, and fails. tfls takes their references to each other as unknown. Two module "
    "calls may feed each other, unless an output leads back to an input that it needs.",
    before="locals {\n  a = local.b\n  b = local.a\n}\n",
    after="locals {\n  a = local.b\n  b = 1\n}\n",
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
