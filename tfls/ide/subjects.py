"""Which module a test, query or tfvars file speaks of, where that is not just the module of its own folder."""

from pathlib import Path

from tfls.inference.modules.module import Module, Sources
from tfls.language import file_kinds
from tfls.language.addresses import referenced
from tfls.scenarios.runs import folder_under_test
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.values.model import DYNAMIC, Value, object_of
from tfls.workspace.workspace import Workspace


def with_queries(workspace: Workspace, folder: Path) -> Module:
    """The module as `terraform query` sees it: its query files may read all of it, and declare more."""

    def load() -> Sources:
        own, names = workspace.module(folder).sources, filter(file_kinds.is_query, workspace.files.names_in(folder))
        dialect = own.environment.versions.in_use.dialect
        return own._replace(documents=[*own.documents, *(workspace.document(folder / name, dialect) for name in names)])

    return workspace.files.remembered(("with queries", folder), lambda: Module(workspace, load))


def subject_of(workspace: Workspace, module: Module, path: Path, top: tree.Node | None) -> Module | None:
    """`module` is the one that reads the file, and `top` the block in it that is asked about."""
    folder: Path | None = module.environment.folder
    if file_kinds.is_test(path.name):
        folder = folder_under_test(workspace, module.environment.folder, top)
    elif not module.sources.documents:
        folder = workspace.home_of(path) or folder
    return module if folder == module.environment.folder else workspace.module(folder) if folder else None


def run_named(document: Document, name: str) -> tree.Block | None:
    runs = tree.blocks_named(document.items, "run")
    return next((run for run in runs if run.labels and run.labels[0].name == name), None)


def values_in_test(
    workspace: Workspace, module: Module, document: Document, attribute: tree.Attribute
) -> dict[tree.Node, Value]:
    """The values of the references in an attribute of a test file, and of the steps that follow them."""
    root = workspace.module(workspace.home_of(document.path) or document.path.parent)
    found: dict[tree.Node, Value] = {}
    for node in reversed(list(tree.walk(attribute.value))):
        match node:
            case tree.Variable(name="output"):
                found[node] = _outputs(module)
            case tree.GetAttr(base=tree.Variable(name="run"), name=name) if run := run_named(document, name):
                found[node] = _outputs(subject_of(workspace, root, document.path, run))
            case tree.GetAttr() if (
                (named := referenced(node)) and named[1] is node and named[0] in module.graph.declared
            ):
                found[node] = module.generic.value(named[0])
            case tree.GetAttr(base=base, name=name) if base in found and name in found[base].attributes:
                found[node] = found[base].attributes[name]
            case tree.Index(base=base) if base in found and (
                element := found[base].rest or next(iter(found[base].items), None)
            ):
                found[node] = element
    return found


def _outputs(module: Module | None) -> Value:
    units = module.graph.of_kind("output") if module else []
    return object_of({unit.name: module.generic.value(unit.address) for unit in units}) if module else DYNAMIC
