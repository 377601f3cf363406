from collections.abc import Iterator

from tfls.inference.modules.units import Key
from tfls.language.addresses import address_of
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import blocks, flaws
from tfls.rule_context.structure.resources import reads
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(context, "self-reference"))
    checks = blocks(context, "check")
    owners = {address_of(data): check for check in checks for data in tree.blocks_named(check.items, "data")}
    if not owners:
        return
    readers = context.graph.readers
    units = (context.graph.units[key] for address in owners if address for key in readers.get(Key(address), ()))
    for unit in dict.fromkeys(units):
        for address, node in reads([unit.declaration]):
            owner = owners.get(address)
            if owner and owner is not unit.declaration and unit.declaration not in owner.items:
                message = f"`{address}` can be read only inside its `check` block"
                yield Issue(node, "error", message, related=[(owner.keyword, "which is here")])


RULE = Rule(
    name="out-of-scope",
    check=check,
    summary="A resource that reads itself, or a data source of a `check` block that is read outside it.",
    why="Terraform refuses the module.",
    before='resource "random_pet" "name" {\n  prefix = random_pet.name.id\n}\n',
    after='resource "random_pet" "name" {\n  prefix = "web"\n}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
