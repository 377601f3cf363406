"""The files, beyond a module's own, in which its names may be used."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from tfls.language import file_kinds
from tfls.syntax.document import Document
from tfls.workspace.call_graph import CallGraph
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.workspace import Workspace

# What a tool has downloaded or copied, and will replace.
_COPIES = (".git", ".terraform", ".terragrunt-cache", ".terragrunt-stack", "node_modules")


class SearchScope:
    """Goes by the workspace's index of callers, and looks for other files only beside the modules that it names."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace = workspace
        self.folder = folder

    @property
    def calls(self) -> CallGraph:
        return self.workspace.calls

    @cached_property
    def paths(self) -> list[Path]:
        folders = (self.folder, self.folder / "tests")
        return [folder / name for folder in folders for name in self.workspace.files.names_in(folder)]

    def tests(self, name: str) -> list[Document]:
        return self._documents(lambda path: file_kinds.is_test(path.name), name)

    def queries(self, name: str) -> list[Document]:
        return self._documents(lambda path: path.parent == self.folder and file_kinds.is_query(path.name), name)

    def tfvars_below(self, name: str) -> list[Document]:
        """Those in a folder of the module that is no module itself, such as `envs`."""
        below = self._documents(lambda path: file_kinds.is_tfvars(path.name) and path.parent != self.folder, name)
        return [document for document in below if self.workspace.home_of(document.path) == self.folder]

    def other_tfvars(self, name: str) -> list[Document]:
        """Those outside the module that no module lies beside."""
        below = {document.path for document in self.tfvars_below(name)}
        loose = self._documents(lambda path: file_kinds.is_tfvars(path.name) and path not in below, name)
        return [document for document in loose if not self.workspace.is_module(document.path.parent)]

    def _documents(self, is_wanted: Callable[[Path], bool], name: str) -> list[Document]:
        """Only a file that holds the name is parsed, or one that cannot be read."""
        texts = ((path, self.workspace.files.read(path)) for path in self.paths if is_wanted(path))
        holders = (path for path, text in texts if not isinstance(text, str) or name in text)
        return [self.workspace.document(path, "modern") for path in holders]


class WholeWorkspace(SearchScope):
    """Searches the workspace afresh, hidden and excluded folders too, for a change that must miss nothing."""

    @cached_property
    def paths(self) -> list[Path]:
        found = dict.fromkeys([*SearchScope(self.workspace, self.folder).paths, *self.workspace.files.buffers])
        for top, folders, names in (step for root in self.workspace.roots for step in os.walk(root)):
            is_synthesized = Path(top).parent.name == "stacks" and Path(top).parent.parent.suffix == ".out"
            folders[:] = sorted(name for name in folders if name not in _COPIES and not is_synthesized)
            found |= dict.fromkeys(Path(top, name) for name in sorted(names))
        return list(found)

    @cached_property
    def calls(self) -> CallGraph:
        index = CallerIndex(self.workspace.files)
        for folder in {path.parent for path in self.paths if file_kinds.is_configuration(path.name)}:
            index.scan(folder)
        return self.workspace.call_graph(index.files_naming)
