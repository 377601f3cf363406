"""Cuts a module's declarations into units: what is inferred, remembered and invalidated as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tfls.inference.references import referenced
from tfls.syntax.tree import Attribute, Block, Item, Node, attribute_named, blocks_named

UnitKind = Literal[
    "variable", "validation", "assignment", "local", "output",
    "repetition", "resource", "body", "call", "detached-call", "other",
]  # fmt: skip

RESOURCE_MODES = ("resource", "data", "ephemeral", "action")
# These arguments name things without reading their values.
STATIC_ARGUMENTS = frozenset(
    {"//", "depends_on", "provider", "providers", "ignore_changes", "replace_triggered_by", "when", "on_failure"}
    | {"iterator", "configuration_aliases", "events", "actions"}
)


@dataclass(frozen=True, eq=False)
class Unit:
    """`address` is what the unit is about, such as `aws_vpc.main`. Only one unit has that as its `key` too.

    A resource's value is a unit apart from its body, so that typing in an argument does not touch its readers.
    `items` is the body with any override files applied.
    """

    kind: UnitKind
    key: str
    address: str
    declaration: Item
    items: tuple[Item, ...]
    reads: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.address.rpartition(".")[2]

    @property
    def name_place(self) -> Node:
        declaration = self.declaration
        if isinstance(declaration, Attribute):
            return declaration.key
        return declaration.labels[-1] if declaration.labels else declaration.keyword

    @property
    def repetition(self) -> Attribute | None:
        return attribute_named(self.items, "for_each") or attribute_named(self.items, "count")

    def attribute(self, name: str) -> Attribute | None:
        return attribute_named(self.items, name)


def address_of(item: Item) -> str | None:
    """None for a block that nothing can refer to. An attribute is taken for a local."""
    if isinstance(item, Attribute):
        return f"local.{item.name}"
    labels = ".".join(label.name for label in item.labels)
    match item.name, len(item.labels):
        case "resource", 2:
            return labels
        case ("data" | "ephemeral" | "action", 2) | ("module" | "output", 1):
            return f"{item.name}.{labels}"
        case "variable", 1:
            return f"var.{labels}"
    return None


def declarations_in(items: Sequence[Item]) -> Iterator[Item]:
    for block in items:
        if isinstance(block, Attribute) or block.name in ("terraform", "moved", "removed", "language"):
            continue
        if block.name == "locals":
            yield from (item for item in block.items if isinstance(item, Attribute) and item.name != "//")
            continue
        yield block
        if block.name == "check":
            yield from blocks_named(block.items, "data")


def units_of(declaration: Item, address: str, overrides: Sequence[Item] = ()) -> list[Unit]:
    def unit(kind: UnitKind, suffix: str, items: Sequence[Item], *also_reads: str) -> Unit:
        return Unit(kind, address + suffix, address, declaration, body, (*reads_of(items), *also_reads))

    if isinstance(declaration, Attribute):
        body: tuple[Item, ...] = (overrides[-1] if overrides else declaration,)
        return [unit("local", "", body)]
    body = declaration.items
    for override in overrides:
        replacing = override.items if isinstance(override, Block) else ()
        names = {item.name for item in replacing}
        body = (*(item for item in body if item.name not in names), *replacing)
    kind = declaration.name if address_of(declaration) else ""
    if kind == "variable":
        checks = blocks_named(body, "validation")
        return [unit("variable", "", ()), *([unit("validation", "#validation", checks)] if checks else [])]
    if kind == "output":
        return [unit("output", "", body)]
    if kind not in (*RESOURCE_MODES, "module"):
        return [unit("other", "", body)]
    repeating = [item for item in body if item.name in ("for_each", "count") and isinstance(item, Attribute)]
    arguments = [item for item in body if item not in repeating]
    units = [unit("repetition", "#each", repeating)] if repeating else []
    each = [each_unit.key for each_unit in units]
    if kind == "module":
        return [*units, unit("call", "", arguments, *each)]
    passed_through = [item for item in arguments if item.name == "input" and address.startswith("terraform_data.")]
    return [*units, unit("resource", "", passed_through, *each), unit("body", "#body", arguments, *each, address)]


def assignment_unit(attribute: Attribute) -> Unit:
    address = f"var.{attribute.name}"
    return Unit("assignment", f"{address}#{attribute.path}", address, attribute, (attribute,), ())


def detached(call: Unit) -> list[Unit]:
    """For a call whose outputs lead back into its own arguments, which Terraform allows: the two are kept apart."""
    each = tuple(key for key in call.reads if key == call.address + "#each")
    return [replace(call, kind="detached-call", reads=each), replace(call, key=call.key + "#body")]


def reads_of(items: Sequence[Item]) -> list[str]:
    addresses: dict[str, None] = {}
    for item in items:
        if isinstance(item, Block):
            addresses |= dict.fromkeys(reads_of(item.items))
        else:
            addresses |= {found[0]: None for reference in item.references if (found := referenced(reference))}
    return list(addresses)
