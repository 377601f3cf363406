"""Completes the keys of an object, from the type that it will be converted to."""

from dataclasses import replace

from tfls.ide.completion.documents import in_document
from tfls.ide.cursor import Cursor
from tfls.ide.receivers import wanted_type
from tfls.ide.suggestions import Suggestion, argument
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import format_key

_REQUIREMENT = {"source": types.STRING, "version": types.STRING, "configuration_aliases": types.ANY}


def object_keys(cursor: Cursor) -> list[Suggestion]:
    """For a cursor on the key of an entry. Required keys come first."""
    nodes = cursor.nodes[:-2]
    literal = nodes[-1]
    if not isinstance(literal, tree.ObjectOf):
        return []
    taken = {tree.string_of(entry.key) for entry in literal.entries}
    keys = [argument(name, *wanted, kind="key") for name, wanted in _wanted(cursor).items() if name not in taken]
    keys = keys or in_document(cursor, "")
    keys.sort(key=lambda key: not key.is_required)
    if cursor.nodes[-1].text.startswith('"'):
        return [replace(key, snippet="") for key in keys]
    return [replace(key, text=format_key(key.label)) for key in keys]


def _wanted(cursor: Cursor) -> dict[str, tuple[Type, bool]]:
    """Each key's type, and whether it is required."""
    nodes = cursor.nodes[:-2]
    match nodes:
        case [*_, tree.Block(name="required_providers"), tree.Attribute(), _]:
            return {name: (part, name == "source") for name, part in _REQUIREMENT.items()}
        case [*_, tree.Block(name="mock_resource" | "mock_data", labels=[label]) as mock, tree.Attribute(), _]:
            mode, folder = mock.name.removeprefix("mock_"), cursor.module.environment.folder
            schema = cursor.module.host.schema(mode, label.name, folder)
            attributes = schema.attributes.items() if schema else ()
            return {name: (attribute.type, False) for name, attribute in attributes if attribute.is_computed}
    type_ = wanted_type(cursor, nodes)
    return {name: (part, name not in type_.optional) for name, part in type_.attributes.items()} if type_ else {}
