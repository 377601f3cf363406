"""What holds of a resource as a whole: its type, `ignore_changes`, and what its parts may read."""

from collections.abc import Iterator
from dataclasses import replace

from tfls.cache import recent
from tfls.language import features
from tfls.language.addresses import address_of, referenced
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.scopes import addresses_read
from tfls.language.static_references import steps_of, unquoted
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.near_names import near_miss
from tfls.rule_context.structure.paths import path_flaw
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree
from tfls.versions import Version

_NOUNS = {"resource": "resource", "data": "data source", "ephemeral": "ephemeral resource", "action": "action"}
_AT_DESTROY = ("self.", "path.", "terraform.", "count.index", "each.key")
_NO_ATTRIBUTES = ("self", "var", "local", "each", "all")


def check_type(block: tree.Block, schemas: ProviderSchemas | None, schema: Schema | None) -> Iterator[Flaw]:
    """With no `schemas`, the provider is the one that is built in."""
    mode, label = block.name, block.labels[0]
    if schema:
        if schema.is_deprecated:
            yield Flaw("deprecated", label, f"`{label.name}` is deprecated")
        return
    message = f"there is no {_NOUNS[mode]} `{label.name}`"
    other, meant = _other_mode_and_near_miss(schemas, mode, label.name)
    # A provider often gains a data source for a resource that it has, and one that lists many for one that finds one.
    is_likely = (meant and not (mode == "data" and label.name == f"{meant}s")) or (other and mode == "resource")
    help_ = f"it is the type of a `{other}` block" if other else ""
    message += f"; did you mean `{meant}`?" if meant and not other else ""
    flaw = Flaw("unknown-type", label, message, help_, None if other else meant, path=(mode, label.name))
    yield replace(flaw, may_be_newer=not is_likely)


@recent
def _other_mode_and_near_miss(schemas: ProviderSchemas | None, mode: str, type_: str) -> tuple[str | None, str | None]:
    def names(mode: str) -> list[str]:
        return schemas.names(mode) if schemas else [name for its_mode, name in BUILT_IN if its_mode == mode]

    return next((other for other in RESOURCE_MODES if type_ in names(other)), None), near_miss(type_, names(mode))


def check_ignored_changes(block: tree.Block, schema: Schema) -> Iterator[Flaw]:
    for lifecycle in tree.blocks_named(block.items, "lifecycle"):
        ignored = tree.attribute_named(lifecycle.items, "ignore_changes")
        for node in ignored.value.items if ignored and isinstance(ignored.value, tree.TupleOf) else ():
            yield from _ignored_path(node, block.labels[0].name, schema)


def _ignored_path(node: tree.Node, title: str, schema: Schema) -> Iterator[Flaw]:
    steps = steps_of(unquoted(node)) or []
    if flaw := path_flaw(node, steps, title, schema.type):
        may_be_newer = flaw.may_be_newer and steps[0] not in (*_NO_ATTRIBUTES, title)
        yield replace(flaw, meant=flaw.meant if isinstance(node, tree.Variable) else None, may_be_newer=may_be_newer)
        return
    attribute = schema.attributes.get(str(steps[0])) if steps else None
    if attribute and not attribute.is_argument:
        message = f"`{steps[0]}` is decided by the provider alone, so ignoring its changes does nothing"
        yield Flaw("read-only", node, message, severity="warning")


def check_reads(block: tree.Block, version: Version) -> Iterator[Flaw]:
    provisioners = tree.blocks_named(block.items, "provisioner")
    at_destroy = [provisioner for provisioner in provisioners if _runs_at_destroy(provisioner)]
    if block.name == "removed":
        for provisioner in (provisioner for provisioner in provisioners if provisioner not in at_destroy):
            yield Flaw("meta-argument", provisioner.keyword, "a provisioner in `removed` needs `when = destroy`")
    if at_destroy and version.has(features.PROVIDER_SOURCES):
        for address, node in reads([*at_destroy, *tree.blocks_named(block.items, "connection")]):
            if not address.startswith(_AT_DESTROY):
                message = "a destroy-time provisioner can read only `self`, `count.index` and `each.key`"
                help_ = "keep the value in an argument of the resource, and read that through `self`"
                yield Flaw("not-constant", node, message, help_)
    if own := address_of(block):
        yield from _self_references(block, own)


def _self_references(block: tree.Block, own: str) -> Iterator[Flaw]:
    """`count`, `for_each` and the `input` of a `terraform_data` are left to the search for cycles."""
    apart = {"provisioner", "connection", "lifecycle", "count", "for_each", "provider", "depends_on"}
    apart |= {"input"} if own.startswith("terraform_data.") else set()
    items = [item for item in block.items if item.name not in apart]
    for lifecycle in tree.blocks_named(block.items, "lifecycle"):
        items += [item for item in lifecycle.items if item.name in ("precondition", "postcondition")]
    for address, node in reads(items) if own in addresses_read(items) else ():
        if address == own:
            yield Flaw("self-reference", node, f"`{own}` cannot read itself", "only a postcondition can, as `self`")


def reads(items: list[tree.Item]) -> Iterator[tuple[str, tree.Node]]:
    """Each address that some items read, with the place. A name that a loop binds starts none."""
    free = set(addresses_read(items))
    pending = list(reversed(items))
    while pending:
        item = pending.pop()
        if isinstance(item, tree.Block):
            pending += reversed(item.items)
        else:
            yield from (found for found in map(referenced, item.references) if found and found[0] in free)


def _runs_at_destroy(provisioner: tree.Block) -> bool:
    when = tree.attribute_named(provisioner.items, "when")
    return bool(when and tree.dotted_name(unquoted(when.value)) == "destroy")
