from collections.abc import Iterator

from tfls.inference.modules.units import Key
from tfls.language.addresses import address_of
from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.review.structure.module import blocks, flaws
from tfls.review.structure.resources import reads
from tfls.syntax import tree


def check(review: Review) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(review, "self-reference"))
    checks = blocks(review, "check")
    owners = {address_of(data): check for check in checks for data in tree.blocks_named(check.items, "data")}
    if not owners:
        return
    readers = review.module.graph.readers
    units = (review.module.graph.units[key] for address in owners if address for key in readers.get(Key(address), ()))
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
