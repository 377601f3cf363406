"""Go to definition, and find references."""

from collections.abc import Iterable
from pathlib import Path

from tfls.checking.findings import Location
from tfls.ide.cursor import Cursor, cursor_at
from tfls.ide.links import main_file
from tfls.ide.receivers import child_of, path_to, receiving_input
from tfls.ide.symbols import declarations, occurrences, search_scope, symbol_at
from tfls.ide.terragrunt import module_run_by
from tfls.syntax import tree
from tfls.values.model import DYNAMIC, Value
from tfls.workspace.workspace import Workspace


def definitions(workspace: Workspace, path: Path, offset: int) -> list[Location]:
    cursor = cursor_at(workspace, path, offset)
    if not cursor:
        return []
    if symbol := symbol_at(cursor):
        return _located(map(workspace.terragrunt.written_at, declarations(symbol)))
    match cursor.nodes:
        case [tree.Block(name="module", labels=[label]), tree.Attribute(name="source"), tree.Literal()]:
            child = child_of(cursor.module, label.name)
            return [_top_of(file)] if child and (file := main_file(child)) else []
        case [tree.Block(name="terraform"), tree.Attribute(name="source"), *_] if module := module_run_by(cursor):
            return [_top_of(file)] if (file := main_file(module)) else []
        case [*_, tree.GetAttr(base=base, name=name)] | [*_, tree.Index(base=base), tree.Literal(value=str(name))]:
            members = cursor.values.get(base, DYNAMIC).members
            return _located(key for member in members if (key := _key_of(member, name)))
        case [*_, tree.Entry(key=key), tree.Literal(value=str(name)) as last] if last is key:
            return _located(_declared_key(cursor, name))
    return []


def references(workspace: Workspace, path: Path, offset: int, with_declarations: bool) -> list[Location]:
    cursor = cursor_at(workspace, path, offset)
    symbol = symbol_at(cursor) if cursor else None
    if not cursor or not symbol:
        return []
    found = occurrences(search_scope(cursor, symbol), symbol)
    places = [*found.declarations * with_declarations, *found.uses, *found.history]
    return _located(map(workspace.terragrunt.written_at, places))


def _key_of(value: Value, name: str) -> tree.Node | None:
    """Where an attribute was written in an object, or else declared in a variable's type."""
    if entry := value.written.get(name):
        return entry.key
    return _key_in_type(value.declared, name) if value.kind == "object" else None


def _declared_key(cursor: Cursor, name: str) -> list[tree.Node]:
    variable, path = receiving_input(cursor), path_to(cursor.nodes[:-2])
    constraint = variable.constraint if variable and path is not None else None
    for step in path or ():
        constraint = constraint and (constraint.parts.get(step) or constraint.parts.get(None))
    key = _key_in_type(constraint.node, name) if constraint and constraint.type.kind == "object" else None
    return [key] if key else []


def _key_in_type(declaration: tree.Node | None, name: str) -> tree.Node | None:
    nodes = tree.walk(declaration) if declaration else ()
    entries = next((node.entries for node in nodes if isinstance(node, tree.ObjectOf)), ())
    return next((entry.key for entry in entries if tree.string_of(entry.key) == name), None)


def _located(nodes: Iterable[tree.Node]) -> list[Location]:
    return sorted(set(map(Location.of, nodes)))


def _top_of(path: Path) -> Location:
    return Location(path, 0, 0, 0, 0, 0, 0)
