"""The Terraform workspaces that a module's own code names."""

from collections.abc import Iterable, Iterator

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import WORKSPACE, Key, Unit
from tfls.reachability import reachable
from tfls.syntax import tree
from tfls.values.model import DYNAMIC


class NamedWorkspaces:
    """What `terraform.workspace` is compared with, or looked up among."""

    def __init__(self, _: Module) -> None:
        self._by_unit: dict[tuple[Unit, str], list[str | tree.Node]] = {}

    def of(self, module: Module) -> list[str]:
        found = {use: self._by_unit.get(use) or [*_named_in(*use), ""] for use in _uses(module)}
        self._by_unit, names = found, set[str]()
        for one in (one for named in found.values() for one in named):
            names.update([one] if isinstance(one, str) else _keys_of(module, one))
        # Code often refuses the default one on purpose.
        return sorted(names - {"default", ""})


def _uses(module: Module) -> list[tuple[Unit, str]]:
    """Each unit that reads it, with the address by which it does."""
    graph = module.graph

    def readers(key: Key) -> list[Unit]:
        return [graph.units[reader] for reader in graph.readers.get(key, ())]

    def aliases(key: Key) -> Iterator[Key]:
        for unit in readers(key):
            attribute = unit.items[0] if unit.kind == "local" else None
            if isinstance(attribute, tree.Attribute) and tree.dotted_name(tree.unwrap(attribute.value)) == key.address:
                yield unit.key

    return [(unit, key.address) for key in reachable([WORKSPACE], aliases) for unit in readers(key)]


def _named_in(unit: Unit, address: str) -> Iterator[str | tree.Node]:
    """Names, and the tables in which it is looked up."""

    def is_it(node: tree.Node) -> bool:
        return tree.dotted_name(tree.unwrap(node)) == address

    for node in (node for item in unit.items if address in item.text for node in tree.walk(item)):
        match node:
            case tree.Binary(operator="==" | "!=", left=left, right=right) if is_it(left) or is_it(right):
                yield from filter(None, map(tree.string_of, (left, right)))
            case tree.Call(function="contains", arguments=[tree.TupleOf(items=items), key]) if is_it(key):
                yield from filter(None, map(tree.string_of, items))
            case tree.Index(base=table, key=key) | tree.Call(function="lookup", arguments=[table, key, *_]):
                yield from [table] if is_it(key) else ()


def _keys_of(module: Module, table: tree.Node) -> Iterable[str]:
    """Of a local, or of the default of a variable."""
    address = tree.dotted_name(tree.unwrap(table)) or ""
    value = module.generic.value(address) if address in module.graph.declared else DYNAMIC
    value = module.defaults().get(address.removeprefix("var."), value) if address.startswith("var.") else value
    return () if value.is_tainted else value.attributes
