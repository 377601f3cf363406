"""Cuts a module's declarations into units: what is inferred, remembered and invalidated as one."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from tfls.language.addresses import address_of
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.instances import ANY_KEY, Leg
from tfls.language.providers import provider_name
from tfls.language.scopes import addresses_read, is_dynamic
from tfls.syntax.tree import Attribute, Block, Item, Node, attribute_named, blocks_named, dotted_name, string_of
from tfls.syntax.tree import Literal as Constant

UnitKind = Literal[
    "variable", "validation", "assignment", "local", "output", "setting",
    "repetition", "resource", "body", "call", "detached-call", "other",
]  # fmt: skip
Part = Literal["value", "instances", "body", "validation", "assignment"]

_FILE_SEARCHES = frozenset({"fileexists", "fileset"})


class Key(NamedTuple):
    """Names a unit across edits.

    `copy` tells apart what shares an address: duplicates and blocks with no name by a count, and a variable's
    assignments by their tfvars file.
    """

    address: str
    part: Part = "value"
    copy: int | Path = 0

    def of_part(self, part: Part) -> "Key":
        return Key(self.address, part, self.copy)


WORKSPACE = Key("terraform.workspace")


@dataclass(frozen=True, eq=False)
class Unit:
    """A resource's value is a unit apart from its body, so that typing in an argument does not touch its readers.
    `items` is the body with any override files applied. A detached call does without the arguments that are `waiting`.
    """

    kind: UnitKind
    key: Key
    declaration: Item
    items: tuple[Item, ...]
    reads: tuple[Key, ...]
    waiting: frozenset[str] = frozenset()

    @property
    def address(self) -> str:
        """What the unit is about, such as `aws_vpc.main`."""
        return self.key.address

    @property
    def owns_address(self) -> bool:
        """Whether this is the unit whose value a reference to the address gives."""
        return self.key.part == "value" and not self.key.copy

    @cached_property
    def instances_key(self) -> Key:
        return self.key.of_part("instances")

    @property
    def arguments_key(self) -> Key:
        """That of the unit which evaluates all the arguments of its block."""
        return self.key.of_part("body") if self.kind in ("resource", "detached-call") else self.key

    @property
    def name(self) -> str:
        return self.address.rpartition(".")[2]

    @property
    def name_place(self) -> Node:
        declaration = self.declaration
        if isinstance(declaration, Attribute):
            return declaration.key
        return declaration.labels[-1] if declaration.labels else declaration.keyword

    @cached_property
    def repetition(self) -> Attribute | None:
        return attribute_named(self.items, "for_each") or attribute_named(self.items, "count")

    @cached_property
    def enabled(self) -> Attribute | None:
        """OpenTofu's switch for a block that has no `count` or `for_each`."""
        return _enabled_in(self.items)

    @cached_property
    def deferring(self) -> list[Attribute]:
        """The arguments of a data source that are sure to put off its read if they are unknown."""
        return _deferring(self.items) if self.declaration.name == "data" else []

    @cached_property
    def provider(self) -> str:
        """The local name of a resource's provider."""
        assert isinstance(self.declaration, Block)
        return provider_name(self.declaration.labels[0].name, self.items)

    @cached_property
    def is_unlike_in_scenarios(self) -> bool:
        """Whether a scenario may infer it otherwise than the generic instance does, whatever the variables are."""
        return self.kind in ("call", "repetition") or _looks_for_files(self.items)

    def leg(self, key: str | int | None) -> Leg:
        """For one of its instances, or for any."""
        return Leg(self.address, ANY_KEY if key is None and self.repetition else key)

    def attribute(self, name: str) -> Attribute | None:
        return attribute_named(self.items, name)

    def flag(self, name: str) -> bool | None:
        """An argument that is set to a plain `true` or `false`, with or without quotes."""
        attribute = self.attribute(name)
        given = attribute.value.value if attribute and isinstance(attribute.value, Constant) else None
        return given if isinstance(given, bool) else {"true": True, "false": False}.get(str(given))


@functools.lru_cache(maxsize=4096)
def variable_key(name: str) -> Key:
    return Key(f"var.{name}")


def units_of(declaration: Item, key: Key, overrides: Sequence[Item] = ()) -> list[Unit]:
    body = _overridden(declaration, overrides)

    def unit(kind: UnitKind, part: Part, items: Sequence[Item], *also_reads: Key) -> Unit:
        return Unit(kind, key.of_part(part), declaration, body, (*reads_of(items), *also_reads))

    if isinstance(declaration, Attribute):
        return [unit("local", "value", body)]
    kind = declaration.name if address_of(declaration) else ""
    if kind == "variable":
        checks = blocks_named(body, "validation")
        return [unit("variable", "value", ()), *([unit("validation", "validation", checks)] if checks else [])]
    if kind not in (*RESOURCE_MODES, "module"):
        return [unit("output" if kind == "output" else "other", "value", body)]
    repeating = [item for item in body if item.name in ("for_each", "count") and isinstance(item, Attribute)]
    arguments = [item for item in body if item not in repeating and not _names_providers(item, kind)]
    units = [unit("repetition", "instances", repeating)] if repeating else []
    instances = [repetition.key for repetition in units]
    if kind == "module":
        return [*units, unit("call", "value", arguments, *instances)]
    handed_on = [item for item in arguments if item.name == "input" and declaration.labels[0].name == "terraform_data"]
    handed_on += filter(None, [_enabled_in(body)])
    handed_on += _deferring(arguments) if kind == "data" else []
    return [*units, unit("resource", "value", handed_on, *instances), unit("body", "body", arguments, *instances, key)]


def setting_unit(attribute: Attribute, blocks: Sequence[Block]) -> Unit:
    """For an argument in one of Terragrunt's files, which nothing in that file refers to."""
    return Unit("setting", setting_key(blocks, attribute.name), attribute, (attribute,), reads_of([attribute]))


def setting_key(blocks: Sequence[Block], name: str) -> Key:
    words = [word.name for block in blocks for word in (block.keyword, *block.labels)]
    return Key(".".join([*words, name]), "body")


def assignment_unit(attribute: Attribute) -> Unit:
    return Unit("assignment", assignment_key(attribute.name, attribute.path), attribute, (attribute,), ())


def assignment_key(variable: str, tfvars: Path) -> Key:
    return Key(f"var.{variable}", "assignment", tfvars)


def expression_unit(expression: Attribute) -> Unit:
    """For an expression that is no part of the module, and is read as a local of it would be."""
    return Unit("local", Key(""), expression, (expression,), reads_of([expression]))


def detached(call: Unit, waiting: frozenset[str]) -> list[Unit]:
    """For a call whose outputs lead back into some of its arguments, which Terraform allows: the two are kept apart."""
    free = [item for item in call.items if item.name not in waiting and item.name != "providers"]
    reads = tuple(key for key in call.reads if key == call.instances_key or key in reads_of(free))
    outputs = replace(call, kind="detached-call", reads=reads, waiting=waiting)
    return [outputs, replace(call, key=outputs.arguments_key)]


def reads_in_order(body: Unit) -> list[Key]:
    """What must be done before a resource. An action that it triggers only afterwards may well read it."""
    lifecycles = blocks_named(body.items, "lifecycle")
    triggers = [trigger for block in lifecycles for trigger in blocks_named(block.items, "action_trigger")]
    early = reads_of([trigger for trigger in triggers if _runs_before(trigger)])
    late = {key for key in reads_of(triggers) if key.address.startswith("action.") and key not in early}
    return [key for key in body.reads if key not in late]


def _runs_before(trigger: Block) -> bool:
    events = attribute_named(trigger.items, "events")
    names = (dotted_name(event) or string_of(event) for event in events.value.children()) if events else ()
    return any(name and name.startswith("before_") for name in names)


def reads_of(items: Sequence[Item]) -> tuple[Key, ...]:
    return tuple(map(Key, dict.fromkeys(addresses_read(items))))


def _looks_for_files(items: Sequence[Item]) -> bool:
    for item in items:
        if _looks_for_files(item.items) if isinstance(item, Block) else not _FILE_SEARCHES.isdisjoint(item.functions):
            return True
    return False


def _overridden(declaration: Item, overrides: Sequence[Item]) -> tuple[Item, ...]:
    if isinstance(declaration, Attribute):
        return (overrides[-1] if overrides else declaration,)
    body = declaration.items
    for override in overrides:
        replacing = override.items if isinstance(override, Block) else ()
        names = set(map(_overriding_name, replacing))
        kept = [item for item in body if _overriding_name(item) not in names]
        # Terraform merges a `lifecycle` into the earlier one, and replaces any other block whole.
        body = (*kept, *replacing, *blocks_named(body, "lifecycle")) if "lifecycle" in names else (*kept, *replacing)
    return body


def _overriding_name(item: Item) -> str:
    return item.labels[0].name if isinstance(item, Block) and is_dynamic(item) else item.name


def _enabled_in(items: Sequence[Item]) -> Attribute | None:
    return attribute_named([item for block in blocks_named(items, "lifecycle") for item in block.items], "enabled")


def _deferring(items: Sequence[Item]) -> list[Attribute]:
    """Not those that differ between instances, or that a `dynamic` block may leave out."""
    found: list[Attribute] = []
    for item in items:
        if isinstance(item, Block):
            found += _deferring(item.items) if item.name not in ("dynamic", "lifecycle") else []
        elif item.references and item.name not in ("count", "for_each", "provider"):
            found += [] if any(read.startswith(("each.", "count.")) for read in addresses_read([item])) else [item]
    return found


def _names_providers(item: Item, kind: str) -> bool:
    """In `provider = local.files`, `local` is the provider."""
    return item.name == ("providers" if kind == "module" else "provider")
