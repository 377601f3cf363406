"""The uses in a block whose truth depends on other blocks or on the disk: resources, files and provider functions."""

from collections.abc import Iterator

from tfls.language.addresses import call_spelt_by, referenced, without_key
from tfls.language.scopes import addresses_read
from tfls.rule_context.structure.flaws import Flaw, Mention
from tfls.syntax import tree

_FILE_READERS = {
    "file", "templatefile", "filebase64", "filemd5", "filesha1", "filesha256", "filesha512", "filebase64sha256",
    "filebase64sha512",
}  # fmt: skip
_HAVE_NO_SCHEMA = ("var.", "local.", "each.", "count.", "path.", "terraform.", "self.")


def uses_in(block: tree.Block) -> Iterator[Mention | Flaw]:
    if not (attributes := list(_worth_a_walk(block))):
        return
    free = {address for address in addresses_read([block]) if not address.startswith(_HAVE_NO_SCHEMA)}
    files: list[Mention] = []
    inside: set[tree.Node] = set()
    tests_for_files = False
    # Each node comes with whether Terraform lets it fail.
    pending: list[tuple[tree.Node, bool]] = [(attribute.value, False) for attribute in attributes]
    while pending:
        node, is_caught = pending.pop()
        if isinstance(node, tree.GetAttr | tree.Splat) and (address := _owner(node)) in free:
            yield Mention("attribute", address or "", _first_step(node))
        elif isinstance(node, tree.Index) and (address := _call_with_two_keys(node)) in free:
            message = f"an output of `{address}` must be read with a dot, not with a constant in brackets"
            yield Flaw("address", node.key, message, "write it as in `module.name[0].output`")
        elif isinstance(node, tree.Call):
            tests_for_files |= node.function in ("fileexists", "fileset") and block.name != "locals"
            if node.name.startswith("provider::"):
                yield Mention("function", node.name, node.name_place)
            if node.function in _FILE_READERS and node.arguments and not is_caught:
                files.append(Mention("file", node.function, node.arguments[0]))
        if is_caught and node not in inside and (chain := _constant_chain(node)):
            inside.update(chain)
            found = next(filter(None, map(referenced, chain)), None)
            if found and found[0] in free and found[1] is not node:
                yield Mention("traversal", found[0], node)
        is_catching = _catches(node)
        pending += ((child, is_caught or is_catching) for child in node.children())
    yield from () if tests_for_files else files


def _worth_a_walk(block: tree.Block) -> Iterator[tree.Attribute]:
    """Most attributes read only variables and locals, and call nothing that goes outside the module."""
    for item in block.items:
        if isinstance(item, tree.Block):
            yield from _worth_a_walk(item)
        elif (item.references or item.functions) and _may_hold_a_use(item):
            yield item


def _may_hold_a_use(attribute: tree.Attribute) -> bool:
    addresses = (found[0] for found in map(referenced, attribute.references) if found)
    return any(not address.startswith(_HAVE_NO_SCHEMA) for address in addresses) or any(
        name.startswith(("file", "templatefile", "provider::")) for name in attribute.functions
    )


def _call_with_two_keys(node: tree.Index) -> str:
    owner = without_key(node.base)
    return call_spelt_by(owner) if owner is not node.base and isinstance(node.key, tree.Literal) else ""


def _catches(node: tree.Node) -> bool:
    """Whether a part of it may fail, or never be evaluated, with no harm."""
    if isinstance(node, tree.Call):
        return node.function in ("try", "can")
    return isinstance(node, tree.Conditional | tree.TemplateIf | tree.Loop) or (
        isinstance(node, tree.Binary) and node.operator in ("&&", "||")
    )


def _constant_chain(node: tree.Node) -> list[tree.Node]:
    """The steps from a node back to a bare name, if all are attributes and constant keys."""
    chain: list[tree.Node] = []
    while isinstance(node, tree.GetAttr) or (isinstance(node, tree.Index) and isinstance(node.key, tree.Literal)):
        chain.append(node)
        node = node.base
    return chain if isinstance(node, tree.Variable) else []


def _owner(node: tree.GetAttr | tree.Splat) -> str | None:
    """The address of the resource or the call whose attribute this reads, with or without a key between."""
    base = node.base.base if isinstance(node.base, tree.Index) else node.base
    found = referenced(base)
    return found[0] if found and found[1] is base else None


def _first_step(node: tree.GetAttr | tree.Splat) -> tree.Node:
    if isinstance(node, tree.GetAttr):
        return node
    steps = (inner for inner in tree.walk(node.each) if isinstance(inner, tree.GetAttr))
    return next((step for step in steps if isinstance(step.base, tree.SplatItem)), node)
