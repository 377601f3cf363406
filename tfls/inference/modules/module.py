"""A module: one folder's declarations, and the instances in which they are inferred."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tfls.inference.failures import Failure
from tfls.inference.host import Environment, Host, Unavailable
from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.graph import Graph
from tfls.inference.modules.sharing import SharedWork
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import Key, Unit, assignment_key, expression_unit
from tfls.inference.modules.variables import Input
from tfls.inference.reuse import Reusable
from tfls.language import features
from tfls.schemas.model import Schema
from tfls.syntax.document import Document
from tfls.syntax.tree import Attribute, string_of
from tfls.values.model import Value


class Sources(NamedTuple):
    """`automatic_tfvars` are in the order that Terraform loads them, so a later one wins."""

    environment: Environment
    documents: Sequence[Document]
    automatic_tfvars: Sequence[Document] = ()
    named_tfvars: Sequence[Document] = ()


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
        self.generic = Evaluation(self)
        self._scenarios: dict[Path | None, Evaluation] = {}
        # What checking the module's test files remembers.
        self.test_scenarios: dict[tuple[Attribute, ...], Evaluation] = {}
        self.test_memos: dict[tuple[Evaluation, Attribute], Memo] = {}
        # The one whose values hover showed last.
        self.shown_scenario: Evaluation | None = None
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
        source = string_of(call.attribute("source"))
        if source is None:
            return Unavailable("its `source` is not a plain string", is_fault=False)
        child = self.host.child(self, call.name, source)
        if isinstance(child, Module):
            child.refresh()
        return child

    def evaluate(self, expression: Attribute) -> tuple[Value, list[Failure]]:
        """The value that an expression would have in a local of this module, and how it would fail."""
        memo = self.generic.evaluate(expression_unit(expression))
        return memo.result.value, [fact for fact in memo.facts if isinstance(fact, Failure)]

    def templates(self) -> dict[Path, list[Unit]]:
        """The template files that the module renders, with the units that render each."""
        rendered: dict[Path, list[Unit]] = {}
        for memo in self.generic.noteworthy():
            for path in dict.fromkeys(memo.templates):
                rendered.setdefault(path, []).append(memo.unit)
        return rendered

    def scenarios(self) -> Iterator[tuple[Path | None, Evaluation]]:
        """The module with its defaults and automatic tfvars as values, and then with each named tfvars file on top."""
        bindings = self.default_bindings()
        named = {document.path: self._assigned([document]) for document in self.sources.named_tfvars}
        self._scenarios = {
            path: self._scenarios.get(path) or Evaluation(self, self.generic, Mode(is_scenario=True))
            for path in (None, *named)
        }
        for path, scenario in self._scenarios.items():
            scenario.bind(bindings | named[path] if path else bindings)
            yield path, scenario

    def defaults(self) -> dict[str, Value]:
        if (inputs := self.inputs()) is not self._defaults[0]:
            self._defaults = inputs, {name: variable.default for name, variable in inputs.items() if variable.default}
        return self._defaults[1]

    def default_bindings(self) -> dict[str, Value]:
        return self.defaults() | self._assigned(self.sources.automatic_tfvars)

    def _assigned(self, tfvars: Sequence[Document]) -> dict[str, Value]:
        inputs = self.inputs()
        given = (item for document in tfvars for item in document.items if isinstance(item, Attribute))
        keys = {item.name: assignment_key(item.name, item.path) for item in given if item.name in inputs}
        return {name: self.generic.result(key).value for name, key in keys.items()}

    def _build_graph(self, previous: Graph | None) -> Graph:
        return Graph(self.sources.documents, self.documents[len(self.sources.documents) :], previous)
