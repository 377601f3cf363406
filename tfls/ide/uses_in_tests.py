"""Where a test file names something of one module: the root, one that a `run` block picks, or a child of either."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfls.ide.mentions import OutputReads, follow_outputs, references_in, steps_of_address
from tfls.ide.receivers import child_of
from tfls.inference.modules.module import Module
from tfls.scenarios.runs import folder_under_test
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace.workspace import Workspace

_ADDRESS_ARGUMENTS = ("target", "replace")
_SEE_THE_MODULE = ("assert", "expect_failures")


@dataclass
class UsesInTest:
    """At `escapes` an output may be read unseen. A name in `shared` also stands for something of another module."""

    places: list[tree.Node] = field(default_factory=list)
    escapes: list[tree.Node] = field(default_factory=list)
    shared: list[tree.Node] = field(default_factory=list)


def uses_in_test(workspace: Workspace, document: Document, folder: Path, address: str) -> UsesInTest:
    search = _Search(workspace, document, folder, address)
    if address.startswith("var."):
        search.variable()
    elif address.startswith("output."):
        search.output()
    else:
        search.declaration()
    return search.found


class _Search:
    def __init__(self, workspace: Workspace, document: Document, folder: Path, address: str) -> None:
        self.workspace, self.document, self.folder, self.address = workspace, document, folder, address
        self.name = address.rpartition(".")[2]
        self.root = workspace.home_of(document.path) or document.path.parent
        self.runs = {
            run: folder_under_test(workspace, self.root, run) for run in tree.blocks_named(document.items, "run")
        }
        self.file_level = [item for item in document.items if item not in self.runs]
        self.found = UsesInTest()

    def variable(self) -> None:
        """What is set outside the runs is set for every module that the file tests."""
        blocks = tree.blocks_named(self.file_level, "variable")
        given = [
            *self._keys(self.file_level),
            *(label for block in blocks for label in block.labels if label.name == self.name),
        ]
        outside = [
            *self.file_level,
            *(item for run in self.runs for item in run.items if item.name not in _SEE_THE_MODULE),
        ]
        is_ours = self.root == self.folder or (bool(given) and self.folder in self.runs.values())
        shared = [*given, *self._references(outside)] if is_ours else []
        self._add_shared(shared)
        for run, subject in self.runs.items():
            if subject == self.folder or (shared and not self._declares(subject)):
                seeing = [item for item in run.items if item.name in _SEE_THE_MODULE]
                self.found.places += [*self._keys(run.items), *self._references(seeing)]

    def output(self) -> None:
        reads = OutputReads()
        for run, subject in self.runs.items():
            if subject == self.folder:
                self.found.places += self._references(run.items)
                for chain in (
                    references_in(self.document, self.document.items, f"run.{run.labels[0].name}") if run.labels else ()
                ):
                    follow_outputs(self.document, chain, None, reads)
            for call, child in self.workspace.module(subject).children() if subject else ():
                if self._is_ours(child):
                    for chain in references_in(self.document, tree.blocks_named(run.items, "assert"), call.address):
                        follow_outputs(self.document, chain, call.repetition, reads)
        self.found.places += [*(place for name, place in reads.names if name == self.name), *self._overridden_outputs()]
        self.found.escapes += reads.escapes

    def declaration(self) -> None:
        for run, subject in self.runs.items():
            self.found.places += self._references(run.items) if subject == self.folder else ()
            self.found.places += self._in_addresses(run.items, [subject])
        self._add_shared(list(self._in_addresses(self.file_level, [*self.runs.values()] or [self.root])))

    def _add_shared(self, places: list[tree.Node]) -> None:
        self.found.places += places
        has_rival = any(subject != self.folder and self._declares(subject) for subject in self.runs.values())
        self.found.shared += places if has_rival else ()

    def _declares(self, folder: Path | None) -> bool:
        """A module from a registry may declare anything."""
        return folder is None or self.address in self.workspace.module(folder).graph.declared

    def _is_ours(self, module: Module | None) -> bool:
        return module is not None and module.environment.folder == self.folder

    def _keys(self, items: Sequence[tree.Item]) -> list[tree.Node]:
        found = (tree.attribute_named(block.items, self.name) for block in tree.blocks_named(items, "variables"))
        return [attribute.key for attribute in found if attribute]

    def _references(self, items: Sequence[tree.Item]) -> list[tree.Node]:
        ends = (chain[-1] for chain in references_in(self.document, items, self.address))
        return [node.name_place for node in ends if isinstance(node, tree.GetAttr)]

    def _in_addresses(self, items: Sequence[tree.Item], subjects: Sequence[Path | None]) -> Iterator[tree.Node]:
        for attribute in (node for item in items for node in tree.walk(item) if isinstance(node, tree.Attribute)):
            listed = attribute.value.items if isinstance(attribute.value, tree.TupleOf) else [attribute.value]
            for subject in filter(None, dict.fromkeys(subjects)) if attribute.name in _ADDRESS_ARGUMENTS else ():
                steps = (step for node in listed for step in steps_of_address(self.workspace.module(subject), node))
                yield from (
                    place for module, address, place in steps if self._is_ours(module) and address == self.address
                )

    def _overridden_outputs(self) -> Iterator[tree.Node]:
        scopes = [(run.items, [subject]) for run, subject in self.runs.items()]
        for items, subjects in [*scopes, (self.file_level, [*self.runs.values()] or [self.root])]:
            for block in tree.blocks_named(items, "override_module"):
                target, outputs = (tree.attribute_named(block.items, name) for name in ("target", "outputs"))
                if target and outputs and any(self._leads_to_ours(subject, target.value) for subject in subjects):
                    entries = outputs.value.entries if isinstance(outputs.value, tree.ObjectOf) else ()
                    keys = (entry.key for entry in entries if tree.string_of(entry.key) == self.name)
                    yield from (key.part(1, 1 + len(self.name)) if key.text.startswith('"') else key for key in keys)
                    self.found.escapes += [] if isinstance(outputs.value, tree.ObjectOf) else [outputs.value]

    def _leads_to_ours(self, subject: Path | None, target: tree.Node) -> bool:
        steps = list(steps_of_address(self.workspace.module(subject), target)) if subject else []
        return bool(steps) and self._is_ours(child_of(steps[-1][0], steps[-1][1].removeprefix("module.")))
