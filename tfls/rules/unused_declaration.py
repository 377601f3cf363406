from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.reads import unread
from tfls.rule_context.rule import Rule
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for address, item in (*unread(context, "local."), *unread(context, "data.")):
        place = item.key if isinstance(item, tree.Attribute) else item.labels[-1]
        # The data source of a `check` is a check in itself.
        if isinstance(item, tree.Attribute) or item in context.document_of(item).items:
            fixes = partial(bodies.removing, f"Remove `{address}`", item)
            yield Issue(place, "hint", f"`{address}` is never read", fixes=fixes)


RULE = Rule(
    name="unused-declaration",
    check=check,
    summary="A local or a data source that neither the module nor its tests read.",
    why="It is a leftover, or something else is read in its place. It is a hint, which an editor shows faded.",
    before='locals {\n  zone = "a"\n}\n\noutput "zone" {\n  value = "a"\n}\n',
    after='locals {\n  zone = "a"\n}\n\noutput "zone" {\n  value = local.zone\n}\n',
    risk="A data source may be there to fail the plan if something is absent, so only an editor offers the removal.",
    after_is_by_hand=True,
    needs_every_file=True,
)
