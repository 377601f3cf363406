"""The named thing at the cursor, and every place that names it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tfls.ide.cursor import Cursor, is_terraform
from tfls.ide.mentions import declarations_of, output_reads, quoted_dependencies, references_to
from tfls.ide.receivers import child_of, receiving_input
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language import file_kinds
from tfls.language.addresses import address_of, declarations_in, referenced
from tfls.language.scopes import bindings, chain_to, is_dynamic, iterator_of, uses_of
from tfls.syntax import tree
from tfls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Declared:
    """What a module declares at an address. `place` is its name at the cursor, in the module `seen_from`."""

    module: Module
    address: str
    place: tree.Node
    seen_from: Module

    @property
    def name(self) -> str:
        return self.address.rpartition(".")[2]


@dataclass(frozen=True)
class Bound:
    """A name that a loop or a block binds at `binder`. `scope` is the chain of nodes down to that loop or block."""

    name: str
    binder: tree.Node
    scope: Sequence[tree.Node]
    place: tree.Node


Symbol = Declared | Bound


@dataclass
class Occurrences:
    """Each place is just the name. At `escapes` an output may be read unseen. `calls` are those of its module."""

    declarations: list[tree.Node]
    uses: list[tree.Node]
    escapes: list[tree.Node] = field(default_factory=list)
    calls: list[tuple[Module, Unit]] = field(default_factory=list)


def symbol_at(cursor: Cursor) -> Symbol | None:
    if not cursor.nodes:
        return None
    symbol = _bound_at(cursor)
    if symbol or not is_terraform(cursor.document.path):
        return symbol
    return _declaration_at(cursor) or _input_at(cursor) or _reference_at(cursor) or _output_at(cursor)


def declarations(symbol: Symbol) -> list[tree.Node]:
    if isinstance(symbol, Bound):
        return [symbol.binder]
    return [name_of(item) for item in declarations_of(symbol.module, symbol.address)]


def occurrences(workspace: Workspace, symbol: Symbol) -> Occurrences:
    if isinstance(symbol, Bound):
        return Occurrences([symbol.binder], [*uses_of(symbol.binder, symbol.scope)])
    module, (kind, _, name) = symbol.module, symbol.address.rpartition(".")
    found = Occurrences(declarations(symbol), [])
    found.calls = list(_calls_of(workspace, symbol)) if kind in ("var", "output") else []
    if kind == "output":
        for caller, call in found.calls:
            reads = output_reads(caller, call)
            found.uses += [place for read, place in reads.names if read == name]
            found.uses += quoted_dependencies(caller, call.address, name)
            found.escapes += reads.escapes
        return found
    ends = (chain[-1] for _, chain in references_to(module, symbol.address))
    found.uses += [node.name_place for node in ends if isinstance(node, tree.GetAttr)]
    found.uses += quoted_dependencies(module, kind, name)
    if kind == "var":
        found.uses += assignments(module, found.calls, name)
    return found


def assignments(module: Module, calls: Sequence[tuple[Module, Unit]], name: str) -> list[tree.Node]:
    """The keys that set a variable, in its module's tfvars files and in these calls."""
    bodies = [document.items for document in module.documents if file_kinds.is_tfvars(document.path.name)]
    blocks = (block for caller, call in calls for block in declarations_of(caller, call.address))
    bodies += [block.items for block in blocks if isinstance(block, tree.Block)]
    return [item.key for body in bodies for item in body if isinstance(item, tree.Attribute) and item.name == name]


def name_of(declaration: tree.Item) -> tree.Node:
    return declaration.key if isinstance(declaration, tree.Attribute) else declaration.labels[-1]


def _calls_of(workspace: Workspace, symbol: Declared) -> Iterator[tuple[Module, Unit]]:
    folder = symbol.module.environment.folder
    for other in dict.fromkeys([symbol.seen_from.environment.folder, *workspace.callers(folder)]):
        caller = workspace.module(other)
        for call in _calls_in(caller):
            child = child_of(caller, call.name)
            if child and child.environment.folder == folder:
                yield caller, call


def _calls_in(module: Module) -> list[Unit]:
    return [unit for unit in module.graph.of_kind("call", "detached-call") if unit.owns_address]


def _bound_at(cursor: Cursor) -> Bound | None:
    nodes, node = cursor.nodes, cursor.nodes[-1]
    for end, parent in enumerate(nodes, start=1):
        if isinstance(parent, tree.Loop) and isinstance(node, tree.Word) and node in parent.names:
            return Bound(node.name, node, nodes[:end], node)
        if isinstance(parent, tree.Block) and is_dynamic(parent) and iterator_of(parent)[1] is node:
            return Bound(iterator_of(parent)[0], node, nodes[:end], node)
    binder = bindings(nodes).get(node.name) if isinstance(node, tree.Variable) else None
    if not binder or not isinstance(node, tree.Variable):
        return None
    around = chain_to(cursor.document, binder)[:-1]
    return Bound(node.name, binder, around[:-1] if isinstance(around[-1], tree.Attribute) else around, node)


def _declaration_at(cursor: Cursor) -> Declared | None:
    for item in declarations_in([node for node in cursor.nodes[:1] if isinstance(node, tree.Block)]):
        if (address := address_of(item)) and name_of(item) is cursor.nodes[-1]:
            return Declared(cursor.module, address, name_of(item), cursor.module)
    return None


def _input_at(cursor: Cursor) -> Declared | None:
    module: Module | None
    match cursor.nodes:
        case [tree.Attribute(key=key), last] if last is key:
            module = cursor.module
        case [tree.Block(name="module", labels=[label]), tree.Attribute(key=key), last] if last is key:
            module = child_of(cursor.module, label.name)
        case _:
            return None
    return Declared(module, f"var.{key.name}", key, cursor.module) if module and receiving_input(cursor) else None


def _reference_at(cursor: Cursor) -> Declared | None:
    bound = bindings(cursor.nodes)
    for node in reversed(cursor.nodes):
        if not isinstance(node, tree.GetAttr | tree.Variable):
            break
        address, spelling = referenced(node) or ("", None)
        root = address.partition(".")[0]
        if spelling is node and address in cursor.module.graph.declared and root not in (*bound, "output"):
            return Declared(cursor.module, address, spelling.name_place, cursor.module)
    return None


def _output_at(cursor: Cursor) -> Declared | None:
    module, node = cursor.module, cursor.nodes[-1]
    wanted = node.name if isinstance(node, tree.GetAttr) else tree.string_of(node)
    for call in _calls_in(module) if wanted else ():
        child = child_of(module, call.name)
        if child and f"output.{wanted}" in child.graph.declared:
            for name, place in output_reads(module, call).names:
                if name == wanted and place.path == node.path and place.start <= cursor.offset <= place.end:
                    return Declared(child, f"output.{name}", place, module)
    return None
