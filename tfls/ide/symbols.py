"""The named thing at the cursor, and every place that names it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tfls.ide import terragrunt
from tfls.ide.cursor import Cursor
from tfls.ide.mentions import (
    BLOCKS_OF_HISTORY,
    declarations_of,
    output_reads,
    quoted_dependencies,
    references_in,
    references_to,
    steps_of_address,
)
from tfls.ide.receivers import receiver_of
from tfls.ide.search_scope import SearchScope
from tfls.ide.uses_in_tests import uses_in_test
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language import file_kinds
from tfls.language.addresses import address_of, declarations_in, referenced
from tfls.language.scopes import bindings, chain_to, is_dynamic, iterator_of, uses_of
from tfls.syntax import tree
from tfls.syntax.document import Document, items_of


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
    """Each place is just the name. `calls` are those of its module, and `documents` the other files that name it.

    At `escapes` an output may be read unseen. `history` is in `moved` and `removed` blocks, which speak of the past.
    A place in `shared` is also in `uses`, and names something of another module too.
    """

    declarations: list[tree.Node]
    uses: list[tree.Node]
    escapes: list[tree.Node] = field(default_factory=list)
    history: list[tree.Node] = field(default_factory=list)
    shared: list[tree.Node] = field(default_factory=list)
    calls: list[tuple[Module, Unit]] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)


def symbol_at(cursor: Cursor) -> Symbol | None:
    if not cursor.nodes:
        return None
    symbol = _bound_at(cursor)
    if symbol or cursor.document.is_template:
        return symbol
    if cursor.module.environment.terragrunt:
        return _local_at(cursor) or _reference_at(cursor) or _for_a_unit_at(cursor)
    return _declaration_at(cursor) or _input_at(cursor) or _reference_at(cursor) or _output_at(cursor)


def declarations(symbol: Symbol) -> list[tree.Node]:
    if isinstance(symbol, Bound):
        return [symbol.binder]
    return [name_of(item) for item in declarations_of(symbol.module, symbol.address)]


def occurrences(searched: SearchScope, symbol: Symbol) -> Occurrences:
    if isinstance(symbol, Bound):
        return Occurrences([symbol.binder], [*uses_of(symbol.binder, symbol.scope)])
    module, (kind, _, name) = symbol.module, symbol.address.rpartition(".")
    found = Occurrences(declarations(symbol), [])
    found.calls = list(_calls_of(searched, symbol)) if kind in ("var", "output") else []
    for caller, call in found.calls if kind == "output" else ():
        reads = output_reads(caller, call)
        found.uses += [place for read, place in reads.names if read == name]
        found.uses += quoted_dependencies(caller, call.address, name)
        found.escapes += reads.escapes
    if kind != "output":
        _add_references(found, searched, symbol)
    if kind == "var":
        found.documents += searched.tfvars_below(name)
        found.uses += assignments(searched, module, found.calls, name)
    if kind in ("var", "output"):
        find = terragrunt.variable_mentions if kind == "var" else terragrunt.output_mentions
        in_units = find(searched.workspace, searched.folder, name)
        found.uses += in_units.places
        found.shared += in_units.shared
        found.escapes += in_units.escapes
    for document in searched.tests(name):
        in_test = uses_in_test(searched.workspace, document, searched.folder, symbol.address)
        found.uses += in_test.places
        found.escapes += in_test.escapes
        found.shared += in_test.shared
        is_related = in_test.places or searched.workspace.home_of(document.path) == searched.folder
        found.documents += [document] if is_related else []
    return found


def assignments(
    searched: SearchScope, module: Module, calls: Sequence[tuple[Module, Unit]], name: str
) -> list[tree.Node]:
    """The keys that set a variable, in its module's tfvars files and in these calls."""
    tfvars = {document.path: document for document in (*searched.tfvars_below(name), *module.documents)}
    bodies = [document.items for path, document in tfvars.items() if file_kinds.is_tfvars(path.name)]
    declared = (item for caller, call in calls for item in declarations_of(caller, call.address))
    blocks = [item for item in declared if isinstance(item, tree.Block)]
    bodies += [body.items for block in blocks for body in (block, *tree.blocks_named(block.items, "_"))]
    return [item.key for body in bodies for item in body if isinstance(item, tree.Attribute) and item.name == name]


def search_scope(cursor: Cursor, symbol: Symbol, kind: type[SearchScope] = SearchScope) -> SearchScope:
    return kind(cursor.workspace, (symbol.module if isinstance(symbol, Declared) else cursor.module).environment.folder)


def _add_references(found: Occurrences, searched: SearchScope, symbol: Declared) -> None:
    module, (kind, _, name) = symbol.module, symbol.address.rpartition(".")
    queries = searched.queries(name)
    chains = [chain for _, chain in references_to(module, symbol.address)]
    chains += [chain for query in queries for chain in references_in(query, query.items, symbol.address)]
    for top, *_, node in chains:
        if isinstance(top, tree.Item) and isinstance(node, tree.GetAttr):
            (found.history if top.name in BLOCKS_OF_HISTORY else found.uses).append(node.name_place)
    found.documents += queries
    found.uses += quoted_dependencies(module, kind, name)
    ancestors = searched.calls.ancestors(searched.folder) if kind not in ("var", "local") else []
    for ancestor in map(searched.workspace.module, ancestors):
        imports = tree.blocks_named(items_of(ancestor.sources.documents), "import")
        targets = filter(None, (tree.attribute_named(block.items, "to") for block in imports))
        steps = (step for target in targets for step in steps_of_address(ancestor, target.value))
        named = (step for step in steps if step[0].environment.folder == searched.folder)
        found.uses += [place for _, address, place in named if address == symbol.address]


def name_of(declaration: tree.Item) -> tree.Node:
    return declaration.key if isinstance(declaration, tree.Attribute) else declaration.labels[-1]


def _calls_of(searched: SearchScope, symbol: Declared) -> Iterator[tuple[Module, Unit]]:
    folder = symbol.module.environment.folder
    for other in dict.fromkeys([symbol.seen_from.environment.folder, *searched.calls.callers(folder)]):
        caller = searched.workspace.module(other)
        yield from ((caller, call) for call, child in caller.children() if child.environment.folder == folder)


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
    if not file_kinds.is_configuration(name := cursor.document.path.name) and not file_kinds.is_query(name):
        return None
    for item in declarations_in([node for node in cursor.nodes[:1] if isinstance(node, tree.Block)]):
        if (address := address_of(item)) and name_of(item) is cursor.nodes[-1]:
            return Declared(cursor.module, address, name_of(item), cursor.module)
    return None


def _local_at(cursor: Cursor) -> Declared | None:
    match cursor.nodes:
        case [tree.Block(name="locals"), tree.Attribute(key=key), last] if last is key:
            return Declared(cursor.module, f"local.{key.name}", key, cursor.module)
    return None


def _for_a_unit_at(cursor: Cursor) -> Declared | None:
    entry, receiver = terragrunt.input_entry(cursor.nodes), receiver_of(cursor)
    if entry and receiver and entry.key is cursor.nodes[-1]:
        return Declared(receiver[0], receiver[1].unit.address, entry.key, receiver[0])
    module, name, place = terragrunt.output_at(cursor) or (None, "", cursor.nodes[-1])
    is_declared = module and f"output.{name}" in module.graph.declared
    return Declared(module, f"output.{name}", place, module) if module and is_declared else None


def _input_at(cursor: Cursor) -> Declared | None:
    match cursor.nodes[-2:]:
        case [tree.Attribute(key=key), last] if last is key and (receiver := receiver_of(cursor)):
            module, variable = receiver
            is_default = variable.unit.declaration is cursor.nodes[0]
            return None if is_default else Declared(module, f"var.{key.name}", key, cursor.module)
    return None


def _reference_at(cursor: Cursor) -> Declared | None:
    hidden = [*bindings(cursor.nodes), *([] if file_kinds.is_test(cursor.document.path.name) else ["output"])]
    for node in reversed(cursor.nodes):
        if not isinstance(node, tree.GetAttr | tree.Variable):
            break
        address, spelling = referenced(node) or ("", None)
        root = address.partition(".")[0]
        if spelling is node and address in cursor.module.graph.declared and root not in hidden:
            return Declared(cursor.module, address, spelling.name_place, cursor.module)
    return None


def _output_at(cursor: Cursor) -> Declared | None:
    module, node = cursor.module, cursor.nodes[-1]
    wanted = node.name if isinstance(node, tree.GetAttr) else tree.string_of(node)
    for call, child in module.children() if wanted else ():
        if f"output.{wanted}" in child.graph.declared:
            for name, place in output_reads(module, call).names:
                if name == wanted and place.path == node.path and place.start <= cursor.offset <= place.end:
                    return Declared(child, f"output.{name}", place, module)
    return None
