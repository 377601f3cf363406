"""Who runs a module, and whether it is a root."""

import enum
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.language.name_heuristics import is_library_folder
from tfls.reachability import reachable
from tfls.syntax import tree
from tfls.syntax.document import Document, items_of
from tfls.workspace.files import Files
from tfls.workspace.installed_modules import is_downloaded
from tfls.workspace.module_source import local_folder
from tfls.workspace.terragrunt.config import Config

_SIGNS_OF_A_ROOT = ("backend", "cloud", "provider")


class Edge(NamedTuple):
    """A `module` block of the `caller`, by its name."""

    caller: Path
    name: str
    child: Path


class Role(enum.Enum):
    # It has a backend or Terragrunt units, and so no users but those in this workspace.
    DEPLOYED = enum.auto()
    # Something else shows that Terraform is run in it.
    ROOT = enum.auto()
    # Others call it, or it is made for that.
    CHILD = enum.auto()
    UNKNOWN = enum.auto()


class CallGraph:
    """`propose` gives the files that may call a folder, by a text search. Only their parse confirms a call.

    The first question searches the whole workspace, so ask only where the answer matters.
    """

    def __init__(
        self,
        files: Files,
        propose: Callable[[Path], list[Path]],
        parse: Callable[[Path], Document],
        units_running: Callable[[Path], list[Config]],
    ) -> None:
        self.units_running = units_running
        self._files = files
        self._propose = propose
        self._parse = parse

    def calls_to(self, folder: Path) -> Iterator[Edge]:
        return (edge for path in self._propose(folder) for edge in self.calls_in(path) if edge.child == folder)

    def calls_in(self, path: Path) -> list[Edge]:
        """Those of one file that have a local source."""
        return self._files.derived(("calls", path), partial(self._read_calls, path))

    def callers(self, folder: Path) -> list[Path]:
        return list(dict.fromkeys(edge.caller for edge in self.calls_to(folder)))

    def ancestors(self, folder: Path) -> list[Path]:
        """Its callers, theirs, and so on, the nearest first."""
        return reachable([folder], self.callers)[1:]

    def is_called(self, folder: Path) -> bool:
        return self._files.remembered(
            ("called", folder), lambda: is_downloaded(self._files, folder) or any(self.calls_to(folder))
        )

    def role(self, module: Module) -> Role:
        return self._files.remembered(("role", module), lambda: self._role(module))

    def _role(self, module: Module) -> Role:
        folder = module.environment.folder
        items = items_of([file for file in module.sources.documents if any(map(file.file.holds, _SIGNS_OF_A_ROOT))])
        settings = (item for block in tree.blocks_named(items, "terraform") for item in block.items)
        if any(item.name in ("backend", "cloud") for item in settings):
            return Role.DEPLOYED
        if self.units_running(folder):
            return Role.ROOT if self.is_called(folder) else Role.DEPLOYED
        if module.sources.automatic_tfvars:
            return Role.ROOT
        if self.is_called(folder):
            return Role.CHILD
        if tree.blocks_named(items, "provider"):
            return Role.ROOT
        is_complete = all(variable.default for variable in module.inputs().values())
        return Role.CHILD if is_library_folder(folder) else Role.ROOT if is_complete else Role.UNKNOWN

    def _read_calls(self, path: Path) -> list[Edge]:
        edges = []
        for block in tree.blocks_named(self._parse(path).items, "module"):
            source = tree.string_of(tree.attribute_named(block.items, "source")) or ""
            if block.labels and (child := self._files.searched(local_folder, path.parent, source)):
                edges.append(Edge(path.parent, block.labels[0].name, child))
        return edges
