"""From a place in a file to its module, its nodes and their values."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfls.checking.subjects import modules_checked_in
from tfls.ide.subjects import subject_of, values_in_test, with_queries
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language import file_kinds
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.types import model as types
from tfls.values import secrets
from tfls.values.model import Value
from tfls.workspace.affected import readers_of
from tfls.workspace.secret_text import secret_expressions, secret_ranges
from tfls.workspace.terragrunt.units import home_of_unit
from tfls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Cursor:
    """Holds until the next edit. `nodes` are those around the offset, outermost first.

    `units` are those of the declaration around it, or in a template those that render it. In a test file, `module`
    is the one that the `run` block tests.
    """

    workspace: Workspace
    module: Module
    document: Document
    offset: int
    nodes: Sequence[tree.Node]
    units: Sequence[Unit]

    @property
    def unit(self) -> Unit | None:
        """The unit that others refer to, where the declaration has several."""
        return next((unit for unit in self.units if unit.owns_address), self.units[0] if self.units else None)

    @functools.cached_property
    def values(self) -> Mapping[tree.Node, Value]:
        if not file_kinds.is_test(self.document.path.name):
            return traced(self.module, self.units)
        attribute = next((node for node in self.nodes if isinstance(node, tree.Attribute)), None)
        return values_in_test(self.workspace, self.module, self.document, attribute) if attribute else {}

    def public(self, node: tree.Node, value: Value) -> Value:
        """What may be shown of a node's value. Terraform has not marked one that is on its way to be a secret."""
        given = next((item.value for item in self.nodes if isinstance(item, tree.Attribute) and item.key is node), node)
        if any(one.start <= given.start and given.end <= one.end for one in self._secret_expressions):
            ranges = secret_ranges(self.module, self.document, given.start, given.end)
            is_written_out = file_kinds.is_tfvars(given.path.name) or any(
                low <= given.start < high for low, high in ranges
            )
            value = secrets.withheld(value, types.ANY if is_written_out else None)
        elif any(given.start <= one.start and one.end <= given.end for one in self._secret_expressions):
            value = self._with_parts_withheld(value)
        return secrets.public(value)

    def _with_parts_withheld(self, value: Value) -> Value:
        if value.origin in self._secret_expressions:
            return secrets.withheld(value, types.ANY)
        for name, entry in value.written.items():
            if entry.value in self._secret_expressions and name in value.attributes:
                value = value.with_parts(lambda part: secrets.withheld(part, types.ANY), only=name)
        return value.with_parts(self._with_parts_withheld) if value.depth else value

    def writes_a_secret(self, node: tree.Node) -> bool:
        return any(
            low < node.end and node.start < high
            for low, high in secret_ranges(self.module, self.document, node.start, node.end)
        )

    @functools.cached_property
    def _secret_expressions(self) -> list[tree.Node]:
        top = self.nodes[0] if self.nodes else None
        return list(secret_expressions(self.module, top)) if isinstance(top, tree.Item) else []


def cursor_at(workspace: Workspace, path: Path, offset: int) -> Cursor | None:
    """None for a file that no module reads."""
    found = document_at(workspace, path)
    if not found:
        return None
    module, document = found
    nodes = tree.enclosing(document.items, offset, offset)
    if file_kinds.is_test(path.name):
        module = subject_of(workspace, module, path, nodes[0] if nodes else None) or module
    units = module.templates().get(path, []) if document.is_template else _units_around(module, nodes)
    return Cursor(workspace, module, document, offset, nodes, units)


def document_at(workspace: Workspace, path: Path) -> tuple[Module, Document] | None:
    if found := workspace.terragrunt.config_at(path):
        return found[0].module, found[0].document
    folder = module_folder(workspace, path)
    if folder is None:
        return None
    module = with_queries(workspace, folder) if file_kinds.is_query(path.name) else _reading(workspace, folder, path)
    dialect = module.environment.versions.in_use.dialect if file_kinds.is_terraform(path.name) else "template"
    return module, workspace.document(path, dialect)


def _reading(workspace: Workspace, folder: Path, path: Path) -> Module:
    """A file that Terragrunt adds to a module is read as a part of that."""
    modules = [module for module in modules_checked_in(workspace, folder) if not module.environment.terragrunt]
    having = (module for module in modules if any(document.path == path for document in module.documents))
    return next(having, None) or workspace.as_deployed(folder)


def module_folder(workspace: Workspace, path: Path) -> Path | None:
    """The module that reads a file. A tfvars file or a template need not lie in its module's folder."""
    if file_kinds.is_configuration(path.name) or file_kinds.is_query(path.name):
        return path.parent
    if file_kinds.is_test(path.name):
        return workspace.home_of(path) or path.parent
    if file_kinds.is_tfvars(path.name):
        if workspace.is_module(path.parent):
            return path.parent
        near = _modules_near(workspace, path)
        readers = (folder for folder in near if any(doc.path == path for doc in workspace.module(folder).documents))
        return next(readers, None) or next(iter(readers_of(workspace, path)), workspace.home_of(path) or path.parent)
    if found := workspace.terragrunt.config_at(path):
        return home_of_unit(found[1])
    return next((f for f in _modules_near(workspace, path) if path in workspace.module(f).templates()), None)


def traced(module: Module, units: Sequence[Unit]) -> Mapping[tree.Node, Value]:
    """The value of every node in these units. A declaration's name has the value that its readers see."""
    values: dict[tree.Node, Value] = {}
    for unit in sorted(units, key=lambda unit: unit.owns_address):
        values |= module.generic.trace(unit)
    return values


def _units_around(module: Module, nodes: Sequence[tree.Node]) -> list[Unit]:
    outer, units = nodes[:2], module.graph.units.values()
    declared = [unit for unit in units if unit.declaration in (nodes if unit.kind == "setting" else outer)]
    # What an override file says is among the items of a unit that another file declares.
    return declared or [unit for unit in units if outer and outer[-1] in unit.items]


def _modules_near(workspace: Workspace, path: Path) -> Iterator[Path]:
    """The nearest module above a file, those further up in the workspace, and then those with an open file."""
    above = [folder for folder in path.parents if workspace.is_module(folder)]
    inside = [folder for folder in above if any(map(folder.is_relative_to, workspace.roots))]
    opened = [other.parent for other in workspace.files.buffers if file_kinds.is_configuration(other.name)]
    yield from dict.fromkeys([*above[:1], *inside, *opened])
