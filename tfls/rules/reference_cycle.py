from collections.abc import Iterator

from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule

_MOST_NAMED = 5


def check(review: Review) -> Iterator[Issue]:
    for cycle in review.module.graph.cycles:
        first, *others = {unit.address: unit for unit in cycle}.values()
        through = ", ".join(f"`{unit.address}`" for unit in others[:_MOST_NAMED]) + ", …" * (len(others) > _MOST_NAMED)
        yield Issue(
            first.name_place,
            "error",
            f"`{first.address}` depends on itself" + (f", through {through}" if others else ""),
            related=[(unit.name_place, "part of the cycle") for unit in others[:_MOST_NAMED]],
        )


RULE = Rule(
    name="reference-cycle",
    check=check,
    summary="Values that depend on each other.",
    why="Terraform cannot order them, and fails. tfls takes their references to each other as unknown.",
    before="locals {\n  a = local.b\n  b = local.a\n}\n",
    after="locals {\n  a = local.b\n  b = 1\n}\n",
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
