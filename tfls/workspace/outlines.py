"""What `terraform init` reads of a module: its calls and the providers that it needs. Nothing is inferred."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfls.language.blocks import RESOURCE_MODES
from tfls.language.early_values import early_string
from tfls.language.file_kinds import is_override
from tfls.language.providers import provider_name, requirements_in
from tfls.reachability import reachable
from tfls.schemas.sources import BUILT_IN_SOURCE, implied_source, normal_source
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.versions import for_a_provider, is_constraint
from tfls.workspace.files import Files
from tfls.workspace.installed_modules import Wanted, wanted_by


class Call(NamedTuple):
    """`text` is its source as written. `wanted` is None where that is not known, or no source."""

    label: tree.Word
    text: str
    wanted: Wanted | None


class Constraint(NamedTuple):
    """On the version of the provider with a `source`."""

    source: str
    text: str
    node: tree.Node


class Outlines:
    """`documents` gives the files of a folder that hold any of some words, and `find` the folder of a call's child."""

    def __init__(
        self,
        files: Files,
        documents: Callable[[Path, Sequence[str]], list[Document]],
        find: Callable[[Path, Wanted], object],
    ) -> None:
        self._files = files
        self._documents = documents
        self._find = find

    def calls(self, folder: Path) -> list[Call]:
        return self._files.derived(("outline calls", folder), lambda: list(self._calls(folder)))

    def child(self, folder: Path, call: Call) -> Path | None:
        found = call.wanted and self._find(folder, call.wanted)
        return found if isinstance(found, Path) else None

    def below(self, *folders: Path) -> list[Path]:
        """The modules themselves, and all that they call through any others, as far as those are at hand."""
        return reachable(folders, self._children)

    def _children(self, folder: Path) -> list[Path]:
        children = (self.child(folder, call) for call in self.calls(folder))
        return self._files.derived(("outline children", folder), lambda: [*dict.fromkeys(filter(None, children))])

    def sources(self, folder: Path) -> dict[str, str]:
        """Those that `required_providers` gives, by local name."""

        def read() -> dict[str, str]:
            required = requirements_in(self._documents(folder, ["required_providers"]))
            return {name: normal_source(entry.source) for name, entry in required.items() if entry.source}

        return self._files.derived(("provider sources", folder), read)

    def providers(self, folder: Path) -> list[str]:
        """The source of each provider that a module requires, configures or uses."""
        documents = self._documents(folder, ["provider", *RESOURCE_MODES])
        names = list(requirements_in(documents))
        for block in (item for document in documents for item in document.items if isinstance(item, tree.Block)):
            if block.labels and block.name == "provider":
                names.append(block.labels[0].name)
            elif block.labels and block.name in RESOURCE_MODES and not is_override(block.path.name):
                names.append(provider_name(block.labels[0].name, block.items))
        return sorted({self._source(folder, name) for name in names} - {BUILT_IN_SOURCE})

    def constraints(self, folders: Iterable[Path]) -> Iterator[Constraint]:
        for folder in folders:
            yield from self._own_constraints(folder)

    def constraints_with(self, folder: Path, added: Sequence[Document]) -> list[Constraint]:
        """Those of a module to which a tool adds files. Each replaces the module's own of that name."""
        names = {document.path.name for document in added}
        own = self._documents(folder, ["required_providers", 'provider "', '"provider"'])
        return list(_constraints([*(document for document in own if document.path.name not in names), *added]))

    def _own_constraints(self, folder: Path) -> list[Constraint]:
        return self._files.derived(("provider constraints", folder), lambda: self.constraints_with(folder, ()))

    def _source(self, folder: Path, name: str) -> str:
        return self.sources(folder).get(name) or implied_source(name)

    def _local(self, folder: Path, address: str) -> tree.Attribute | None:
        documents = sorted(self._documents(folder, ["locals"]), key=lambda one: not is_override(one.path.name))
        items = [item for one in documents for block in tree.blocks_named(one.items, "locals") for item in block.items]
        return next((one for one in items if isinstance(one, tree.Attribute) and f"local.{one.name}" == address), None)

    def _calls(self, folder: Path) -> Iterator[Call]:
        for labels, attributes in _merged(self._documents(folder, ['module "', '"module"', "module "]), "module"):
            source = attributes.get("source")
            text = (source and early_string(source.value, partial(self._local, folder))) or ""
            yield Call(labels[0], text, wanted_by(labels[0].name, text, attributes.get("version")))


def _constraints(documents: list[Document]) -> Iterator[Constraint]:
    """A `provider` block may have a `version` too, as was usual before 0.13."""
    required = requirements_in(documents)
    written = [(name, one.constraint, one.entry.key) for name, one in required.items()]
    for labels, attributes in _merged(documents, "provider"):
        if version := attributes.get("version"):
            written.append((labels[0].name, tree.string_of(version), version.key))
    for name, text, node in written:
        if text and is_constraint(text):
            source = required[name].source if name in required else None
            yield Constraint(normal_source(source) if source else implied_source(name), for_a_provider(text), node)


def _merged(documents: list[Document], kind: str) -> Iterable[tuple[Sequence[tree.Word], dict[str, tree.Attribute]]]:
    """The labels and the attributes of each block of a kind, with override files applied."""
    found: dict[object, tuple[Sequence[tree.Word], dict[str, tree.Attribute]]] = {}
    for document in sorted(documents, key=lambda document: is_override(document.path.name)):
        for block in (block for block in tree.blocks_named(document.items, kind) if block.labels):
            attributes = {item.name: item for item in block.items if isinstance(item, tree.Attribute)}
            alias = tree.string_of(attributes.get("alias")) if kind == "provider" else None
            found.setdefault((block.labels[0].name, alias), (block.labels, {}))[1].update(attributes)
    return found.values()
