"""A module: one folder's declarations, and the instances in which they are inferred."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from tfls.inference.failures import Failure
from tfls.inference.host import Environment, Host, Unavailable
from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.graph import Graph
from tfls.inference.modules.sharing import SharedWork
from tfls.inference.modules.units import Key, Unit
from tfls.inference.modules.variables import Input
from tfls.inference.reuse import Reusable
from tfls.language import features
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.early_values import early_string
from tfls.language.providers import provider_name
from tfls.schemas.model import Schema
from tfls.syntax.document import Document
from tfls.syntax.tree import Attribute, Block, Item, string_of
from tfls.values.model import Value

_Kept = TypeVar("_Kept")


class Sources(NamedTuple):
    """`automatic_tfvars` are in the order that Terraform loads them, so a later one wins.

    `environments` has the files that go on top of those, by the name of each scenario.
    """

    environment: Environment
    documents: Sequence[Document]
    automatic_tfvars: Sequence[Document] = ()
    environments: Mapping[str, Sequence[Document]] = {}

    @property
    def named_tfvars(self) -> list[Document]:
        return list(dict.fromkeys(file for files in self.environments.values() for file in files))


class ModuleHost(Host, Protocol):
    def child(self, caller: "Module", name: str, source: str) -> "Module | Unavailable": ...


class Module:
    """`load` gives the module's files as they are now, and is asked again whenever the host's revision grows."""

    def __init__(self, host: ModuleHost, load: Callable[[], Sources]) -> None:
        self.host = host
        self._load = load
        self._revision = host.revision
        self.sources = load()
        self.graph = self._build_graph(None)
        self.shared = SharedWork(self.environment.folder)
        # How often something has changed that any unit may depend on.
        self.restarts = 0
        self._schemas: dict[tuple[str, str, str], Schema | None] = {}
        self._reusable: dict[Key, tuple[Unit, Reusable]] = {}
        self.short_circuits = self.environment.versions.may_have(features.SHORT_CIRCUITS)
        # Terragrunt's files have no variables, and so only one scenario.
        self.generic = Evaluation(self, None, Mode(is_scenario=bool(self.environment.terragrunt)))
        self._kept: dict[object, Any] = {}
        self._defaults: tuple[object, dict[str, Value]] = None, {}

    @property
    def environment(self) -> Environment:
        return self.sources.environment

    @property
    def documents(self) -> list[Document]:
        return [*self.sources.documents, *self.sources.automatic_tfvars, *self.sources.named_tfvars]

    def is_damaged(self) -> bool:
        return any(document.is_damaged for document in self.sources.documents)

    def refresh(self) -> None:
        if self._revision == self.host.revision:
            return
        self._revision, call_count = self.host.revision, self.graph.call_count
        earlier, self.sources = self.sources, self._load()
        schemas, self._schemas = self._schemas, {}
        has_other_schemas = any(self.schema(*asked) is not schema for asked, schema in schemas.items())
        if self.sources[1:] != earlier[1:]:
            self.graph = self._build_graph(self.graph)
            if len(self._reusable) > len(self.graph.units):
                self._reusable = {key: kept for key, kept in self._reusable.items() if key in self.graph.units}
        if has_other_schemas or self.sources != earlier:
            self.shared = SharedWork(self.environment.folder)
        if has_other_schemas or self.environment != earlier.environment or self.graph.call_count != call_count:
            self.restarts += 1
            self._reusable = {}
            self.short_circuits = self.environment.versions.may_have(features.SHORT_CIRCUITS)

    def kept(self, make: "Callable[[Module], _Kept]") -> _Kept:
        """What a higher layer remembers about this module across edits. It goes when the module is unloaded."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return cast(_Kept, self._kept[make])

    def forget(self, make: "Callable[[Module], object]") -> None:
        self._kept.pop(make, None)

    def reusable(self, unit: Unit) -> Reusable:
        owner, reusable = self._reusable.get(unit.key, (None, None))
        if owner is not unit or not reusable:
            self._reusable[unit.key] = unit, (reusable := Reusable(reusable))
        return reusable

    def inputs(self) -> dict[str, Input]:
        return self.generic.inputs()

    def schema(self, mode: str, resource_type: str, provider: str) -> Schema | None:
        """Many resources ask, so it is the module that sees whether an answer still holds."""
        if (asked := (mode, resource_type, provider)) not in self._schemas:
            self._schemas[asked] = self.host.schema(mode, resource_type, self.environment.folder, provider)
        return self._schemas[asked]

    def child(self, call: Unit) -> "Module | Unavailable":
        source = self.source_of(call)
        if source is None:
            return Unavailable("its `source` is not a plain string", is_fault=False)
        child = self.host.child(self, call.name, source)
        if isinstance(child, Module):
            child.refresh()
        return child

    def source_of(self, call: Unit) -> str | None:
        """Where it is written out, or made of locals that are."""

        def local(address: str) -> Attribute | None:
            unit = self.graph.declared.get(address)
            return unit.attribute(unit.name) if unit else None

        given = call.attribute("source")
        reads_locals = self.environment.versions.has(features.VARIABLES_IN_SOURCES)
        return early_string(given.value, local) if given and reads_locals else string_of(given)

    def schema_of(self, block: Item) -> Schema | None:
        if not isinstance(block, Block) or block.name not in RESOURCE_MODES or not block.labels:
            return None
        return self.schema(block.name, block.labels[0].name, provider_name(block.labels[0].name, block.items))

    def children(self) -> "Iterator[tuple[Unit, Module]]":
        """Each call whose child can be read."""
        calls = (call for call in self.graph.of_kind("call", "detached-call") if call.owns_address)
        return ((call, child) for call in calls if isinstance(child := self.child(call), Module))

    def evaluate(self, expression: Unit) -> tuple[Value, list[Failure]]:
        """The value that an expression would have in a local of this module, and how it would fail."""
        memo = self.generic.evaluate(expression)
        return memo.result.value, [fact for fact in memo.facts if isinstance(fact, Failure)]

    def templates(self) -> dict[Path, list[Unit]]:
        """The template files that the module renders, with the units that render each."""
        rendered: dict[Path, list[Unit]] = {}
        for memo in self.generic.noteworthy():
            for path in dict.fromkeys(memo.templates):
                rendered.setdefault(path, []).append(memo.unit)
        return rendered

    def defaults(self) -> dict[str, Value]:
        if (inputs := self.inputs()) is not self._defaults[0]:
            self._defaults = inputs, {name: variable.default for name, variable in inputs.items() if variable.default}
        return self._defaults[1]

    def _build_graph(self, previous: Graph | None) -> Graph:
        return Graph(self.sources.documents, self.documents[len(self.sources.documents) :], previous)
