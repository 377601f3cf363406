"""The `run` blocks of a module's test files, each with the module that it runs and the values that it gives."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.scenarios.scenario import Scenario, settings_from
from tfls.syntax import tree
from tfls.syntax.document import Document, items_of
from tfls.workspace.module_source import local_folder
from tfls.workspace.workspace import Workspace


class Run(NamedTuple):
    """`target` is None where it cannot be read. `variables` has the file's too, unless the run has its own.

    Runs that give the same values share a `scenario`. There is none where the outcome cannot be foreseen.
    """

    document: Document
    block: tree.Block
    target: Module | None
    variables: Mapping[str, tree.Attribute]
    scenario: Scenario | None

    @property
    def name(self) -> str:
        return self.block.labels[0].name


def runs_of(workspace: Workspace, module: Module) -> list[Run]:
    return workspace.files.remembered(("runs", module), lambda: list(_runs(workspace, module)))


def variables_in(items: tuple[tree.Item, ...]) -> dict[str, tree.Attribute]:
    given = (item for block in tree.blocks_named(items, "variables") for item in block.items)
    return {item.name: item for item in given if isinstance(item, tree.Attribute) and item.name != "//"}


def folder_under_test(workspace: Workspace, root: Path, run: tree.Node | None) -> Path | None:
    """A `run` block may name another module than the root. None for one from a registry."""
    chosen = tree.blocks_named(run.items, "module") if isinstance(run, tree.Block) and run.name == "run" else ()
    source = tree.string_of(tree.attribute_named(chosen[0].items, "source")) or "" if chosen else "."
    return root if source == "." else workspace.files.searched(local_folder, root, source)


def _runs(workspace: Workspace, module: Module) -> Iterator[Run]:
    scenarios: dict[object, Scenario] = {}
    for document in workspace.tests(module.environment.folder):
        for block in () if document.is_damaged else tree.blocks_named(document.items, "run"):
            if len(block.labels) != 1:
                continue
            folder = folder_under_test(workspace, module.environment.folder, block)
            target = workspace.module(folder, module.environment.versions.in_use) if folder else None
            variables = variables_in(document.items) | variables_in(block.items)
            run = Run(document, block, target if target and target.sources.documents else None, variables, None)
            if not run.target or not _is_foreseeable(workspace, run):
                yield run
                continue
            if (key := (run.target, *variables.values())) not in scenarios:
                settings = settings_from(
                    run.target, [*items_of(run.target.sources.automatic_tfvars), *variables.values()]
                )
                is_taken = any(other.name == f"run.{run.name}" for other in scenarios.values())
                scenarios[key] = Scenario(f"run.{run.name}" + f" in {document.path.name}" * is_taken, "run", settings)
            yield run._replace(scenario=scenarios[key])


def _is_foreseeable(workspace: Workspace, run: Run) -> bool:
    """Not where it is meant to fail, or where values come from places that are not followed."""
    names = {item.name for item in (*run.block.items, *run.document.items)}
    folder = run.document.path.parent
    has_tfvars = folder.name == "tests" and file_kinds.automatic_tfvars_among(workspace.files.names_in(folder))
    return not has_tfvars and names.isdisjoint({"expect_failures", "override_module", "override_resource", "variable"})
