from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.review.issues import Fix, Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.syntax import tree


def check(review: Review) -> Iterator[Issue]:
    for failure in review.failures("removed-function"):
        call = failure.node
        assert isinstance(call, tree.Call)
        cure = "tomap({…})" if call.function == "map" else "tolist([…])"
        yield review.issue(failure, f"write `{cure}`", partial(_fixes, call, cure))


def _fixes(call: tree.Call, cure: str) -> Iterator[Fix]:
    """Edits only the punctuation, so that calls inside this one can be fixed in the same pass."""
    if call.expands or (call.function == "map" and len(call.arguments) % 2):
        return
    opening, closing = cure.split("…")
    head = call.part(0, call.text.index("(") + 1)
    space = " " * (call.function == "map" and bool(call.arguments))
    after_head, before_end = call.text[len(head.text)], call.text[-2]
    edits = [
        rewriting.replace(head, opening + space * (not after_head.isspace())),
        rewriting.replace(call.part(len(call.text) - 1, len(call.text)), space * (not before_end.isspace()) + closing),
    ]
    for key, value in zip(call.arguments[::2], call.arguments[1::2], strict=False) if call.function == "map" else ():
        edits += [] if isinstance(key, tree.Literal | tree.Template) else rewriting.wrap(key, "(", ")")
        edits.append(rewriting.replace(rewriting.between(key, value), " = "))
    yield Fix(f"Replace with `{cure}`", edits, is_safe=True)


RULE = Rule(
    name="removed-function",
    check=check,
    summary="A call of `map()` or `list()`, from Terraform 0.15 on.",
    why="Both were removed. They are often left over from working around Terraform 0.11's nested maps.",
    before='locals {\n  tags = map("team", "net")\n}\n',
    after='locals {\n  tags = tomap({ "team" = "net" })\n}\n',
    risk="Safe: the value is the one that the old function gave.",
)
