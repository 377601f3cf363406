"""The modules that are in use, loaded on demand and kept up to date. This is inference's `Host`."""

import functools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from tfls.inference.host import Environment, Unavailable
from tfls.inference.modules.module import Module, Sources
from tfls.inference.modules.units import Unit
from tfls.inference.pausing import Pauses
from tfls.language import file_kinds
from tfls.language.dialects import OPENTOFU_WORDS, is_for_opentofu
from tfls.language.providers import provider_name
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.model import FunctionSchema, Schema
from tfls.syntax.document import Document, parse, parse_template, unreadable
from tfls.values.model import Value
from tfls.versions import Program, Version, Versions
from tfls.workspace import other_roots
from tfls.workspace.call_graph import CallGraph
from tfls.workspace.call_resolver import CallResolver
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.environments import environments_for
from tfls.workspace.fetched import Fetched
from tfls.workspace.files import Files, Unreadable
from tfls.workspace.legacy_choice import is_for_legacy
from tfls.workspace.outlines import Outlines
from tfls.workspace.provider_choice import ProviderChoice
from tfls.workspace.schemas import OwnSchemas
from tfls.workspace.selections import Selections
from tfls.workspace.settings import FILE_NAME, Ignore, Overrides
from tfls.workspace.terragrunt.additions import AddedFile
from tfls.workspace.terragrunt.units import Terragrunt
from tfls.workspace.version_choice import as_legacy, choose_program, choose_versions, may_be_legacy
from tfls.workspace.workspace_files import WorkspaceFiles

_MOST_COMPLETED = 64


class Workspace(WorkspaceFiles):
    """A downloaded child is looked up in the manifests of its loaded modules.

    One that `knows_all_callers` looks in those of the callers instead, so that the order of its work is of no account.
    """

    def __init__(
        self,
        roots: Iterable[Path],
        overrides: Overrides,
        rule_names: Collection[str],
        knows_all_callers: bool = False,
        files: Files | None = None,
    ) -> None:
        super().__init__(roots, overrides, rule_names, files)
        self.pauses = Pauses()
        self.own_schemas = OwnSchemas(self.report)
        self.terragrunt = Terragrunt(self)
        self.fetched = Fetched(self.files)
        self.calls = self.call_graph(functools.partial(self.ask_index, CallerIndex.files_naming))
        self.used_ignores: dict[Path, set[Ignore]] = {}
        self._modules: dict[tuple[Path, Version], Module] = {}
        self._completed: dict[tuple[Path, Version, tuple[tuple[str, Path, bool], ...]], Module] = {}
        self._documents: dict[tuple[Path, str], tuple[object, Document]] = {}
        likely_roots = self.calls.ancestors if knows_all_callers else self._loaded
        self._resolver = CallResolver(self.files, self.fetched, self.module, likely_roots, lambda: self.roots)
        self.outlines = Outlines(self.files, self._documents_with, self._resolver.folder)
        self.selections = Selections(self.files, self.outlines, self.calls.callers, self.terragrunt.deployments)
        self.providers = ProviderChoice(self.files, self.outlines, self.selections, self.fetched, self._own_schemas)

    @property
    def loaded_characters(self) -> int:
        return sum(len(document.text) for _, document in self._documents.values())

    def module(self, folder: Path, version: Version | None = None) -> Module:
        """The module in a folder, read with its own version or with its caller's."""
        version = version or self.versions(folder).in_use
        module = self._modules.get((folder, version))
        if module is None:
            for path in self._configuration(folder, version.program):
                if (path, version.dialect) not in self._documents:
                    self.document(path, version.dialect)
                    self.pauses.offer()
            module = self._modules[folder, version] = Module(self, functools.partial(self._sources, folder, version))
        module.refresh()
        return module

    def call_graph(self, propose: Callable[[Path], list[Path]]) -> CallGraph:
        return CallGraph(self.files, propose, lambda path: self.document(path, "modern"), self.terragrunt.units_running)

    def completed(self, folder: Path, added: Sequence[AddedFile]) -> Module:
        """The module with the files that a Terragrunt unit adds."""
        own, names = self.module(folder), tuple((file.name, file.path, file.replaces) for file in added)
        if not added:
            return own
        versions = own.environment.versions
        if versions.may_be_opentofu and any(self._is_for_opentofu(file.path) for file in added):
            versions = self._versions_by(None, Program.OPENTOFU, folder)
        key = folder, versions.in_use, names
        module = self._completed.pop(key, None) or Module(self, functools.partial(self._completed_sources, *key))
        self._completed = dict([*self._completed.items(), (key, module)][-_MOST_COMPLETED:])
        module.refresh()
        return module

    def as_deployed(self, folder: Path) -> Module:
        """The module as the first of its Terragrunt units completes it, if it has any."""
        units = self.terragrunt.units_running(folder)
        return (self.terragrunt.module_of(units[0]) if units else None) or self.module(folder)

    def outputs_in_state(self, backend: str, settings: Value, folder: Path) -> Value | None:
        state = other_roots.state_named_by(backend, settings)
        roots = self.files.remembered(("state", state, folder), lambda: self._keepers(state, folder)) if state else []
        if len(roots) != 1 or roots == [folder]:
            return None
        has_others = self.terragrunt.generated(roots[0]).may_mention("output")
        return other_roots.outputs_of(self.module(roots[0]), has_others)

    def _keepers(self, state: tuple[str, ...], reader: Path) -> list[Path]:
        if state[0] == "local":
            if "\0" in state[1] or self.is_called(reader):
                return []
            state = "local", (path := self.files.real(reader / state[1])).as_posix()
            is_plain = path.name == other_roots.LOCAL_STATE and self.readable(path, reader)
            if is_plain and self.is_module(path.parent) and not other_roots.has_backend(self.module(path.parent)):
                return [path.parent]
        paths = {at for word in other_roots.words_for(state) for at in self.ask_index(CallerIndex.backends_with, word)}
        keeping = (path for path in paths if other_roots.keeps(self.document(path, "modern"), state, self.files.real))
        return sorted({path.parent for path in keeping})

    def calls_to(self, module: Module, graph: CallGraph | None = None) -> Iterator[tuple[Module, Unit]]:
        """Each local call, with the module that makes it."""
        for edge in (graph or self.calls).calls_to(module.environment.folder):
            if call := (caller := self.module(edge.caller)).graph.declared.get(f"module.{edge.name}"):
                yield caller, call

    def is_called(self, folder: Path) -> bool:
        return self.calls.is_called(folder)

    def descendants(self, root: Module) -> list[Module]:
        """The module, and all that it calls through any others."""
        return [module for level in self._resolver.descendants(root) for module in level]

    def retain(self, modules: Iterable[Module]) -> None:
        """Unloads every module but these and those that they call."""
        kept = {module for root in modules for module in self.descendants(root)}
        self._modules = {key: module for key, module in self._modules.items() if module in kept}
        self._completed = {key: module for key, module in self._completed.items() if module in kept}
        self.terragrunt.forget()
        in_use = {document.path for module in kept for document in module.documents}
        folders = {folder for folder, _ in self._modules}
        self._documents = {
            key: entry for key, entry in self._documents.items() if key[0].parent in folders or key[0] in in_use
        }
        self.files.forget()

    def document(self, path: Path, dialect: str) -> Document:
        """`dialect` is `modern`, `legacy` or `template`."""
        text = self.source_text(path)
        if dialect != "template" and path.suffix == ".json" and self.files.bom(path):
            text = Unreadable("Terraform refuses JSON that starts with a byte order mark; save it without one")
        read_from, earlier = self._documents.get((path, dialect), (None, None))
        if earlier and text == read_from:
            return earlier
        if isinstance(text, Unreadable):
            document = unreadable(path, f"cannot read `{path.name}`: {text.reason}", text.is_past_limit)
        elif dialect == "template":
            document = parse_template(path, text)
        else:
            document = parse(path, text, dialect == "legacy", earlier, file_kinds.model_of(path.name))
        self._documents[path, dialect] = text, document
        return document

    def versions(self, folder: Path, callers_version: Version | None = None) -> Versions:
        def choose() -> Versions:
            stated = self.stated_versions(folder)
            return as_legacy(stated) if may_be_legacy(stated) and is_for_legacy(self, folder) else stated

        own = self.files.derived(("versions", folder), choose)
        if callers_version is None or callers_version == own.in_use:
            return own
        chosen = self._versions_by((callers_version, "the calling module"), callers_version.program, folder)
        return chosen._replace(may_be_opentofu=own.may_be_opentofu)

    def stated_versions(self, folder: Path) -> Versions:
        """By the settings, version files and constraints, whatever dialect the module is written in."""

        def choose() -> Versions:
            setting = self.overrides.terraform_version or self.settings(folder).terraform_version
            program = self.settings(folder).program or self._written_for(folder)
            return self._versions_by(setting and (setting, "the settings"), program, folder)

        return self.files.derived(("stated versions", folder), choose)

    def tests(self, folder: Path) -> list[Document]:
        """The test files of a module: beside it, in its `tests` folder, or taken up."""

        def find() -> list[Document]:
            if not self.is_module(folder) or self.versions(folder).in_use.is_legacy:
                return []
            # A `tests` folder that is a module itself is run from there.
            places = [folder] if self.is_module(folder / "tests") else [folder, folder / "tests"]
            paths = [place / name for place in places for name in file_kinds.tests_among(self.files.names_in(place))]
            paths += [path for path in self.taken_up(folder, file_kinds.is_test) if path.parent not in places]
            return [self.document(path, "modern") for path in paths]

        return self.files.derived(("tests", folder), find)

    def template(self, path: Path, folder: Path) -> Document | None:
        readable = self.readable(path, folder)
        return self.document(readable, "template") if readable and self.data_file(path, folder) is not None else None

    def schema(self, mode: str, resource_type: str, folder: Path, provider: str | None = None) -> Schema | None:
        schemas = self.providers.provider(folder, provider or provider_name(resource_type)).schemas
        return schemas.get(mode, resource_type) if schemas else None

    def provider_function(self, name: str, folder: Path) -> FunctionSchema | None:
        provider, _, function = name.partition("::")
        schemas = self.providers.provider(folder, provider).schemas
        return schemas.function(function) if schemas else None

    def child(self, caller: Module, name: str, source: str) -> Module | Unavailable:
        return self._resolver.child(caller, name, source)

    def _loaded(self, _: Path) -> list[Path]:
        return [folder for folder, _ in self._modules]

    def _sources(self, folder: Path, version: Version) -> Sources:
        return self.files.derived(("sources", folder, version), lambda: self._load(folder, version))

    def _load(self, folder: Path, version: Version) -> Sources:
        parse = functools.partial(self.document, dialect=version.dialect)
        documents = list(map(parse, self._configuration(folder, version.program)))
        return Sources(
            Environment(folder, self.versions(folder, version), version.is_legacy and not self.is_called(folder)),
            documents,
            [parse(folder / name) for name in file_kinds.automatic_tfvars_among(self.files.names_in(folder))],
            environments_for(self, folder, documents, parse, self.is_called),
        )

    def _completed_sources(self, folder: Path, version: Version, added: Sequence[tuple[str, Path, bool]]) -> Sources:
        own = self._sources(folder, version)
        by_name = {document.path.name: document for document in own.documents}
        for name, path, replaces in added:
            by_name |= {name: self.document(path, version.dialect)} if replaces or name not in by_name else {}
        return own._replace(documents=[by_name[name] for name in sorted(by_name)])

    def _versions_by(self, chosen: tuple[Version, str] | None, program: Program | None, folder: Path) -> Versions:
        documents = self._documents_with(folder, ["required_version", "compatible_with"], program or Program.TERRAFORM)
        return choose_versions(chosen, program, self.files, folder, documents)

    def _written_for(self, folder: Path) -> Program | None:
        if program := choose_program(self.files, folder, lambda path: self.document(path, "modern")):
            return program
        documents = self._documents_with(folder, OPENTOFU_WORDS, Program.TERRAFORM)
        return Program.OPENTOFU if any(self._is_for_opentofu(document.path) for document in documents) else None

    def _is_for_opentofu(self, path: Path) -> bool:
        return self.files.derived(("for OpenTofu", path), lambda: is_for_opentofu(self.document(path, "modern")))

    def _documents_with(
        self, folder: Path, words: Sequence[str], program: Program = Program.OPENTOFU
    ) -> list[Document]:
        """The configuration files of a folder that hold any of some words. The others are not parsed."""
        paths = self._configuration(folder, program)
        return [self.document(path, "modern") for path in paths if self._holds_any(path, words)]

    def _holds_any(self, path: Path, words: Sequence[str]) -> bool:
        def search() -> bool:
            if (path, "modern") in self._documents:
                return any(map(self.document(path, "modern").file.holds, words))
            return any(map(str(self.files.read(path)).__contains__, words))

        return self.files.derived(("words", path, *words), search)

    def _configuration(self, folder: Path, program: Program) -> list[Path]:
        def find() -> list[Path]:
            return [folder / name for name in file_kinds.configuration_among(self.files.names_in(folder), program)]

        return self.files.derived(("configuration", folder, program), find)

    def read_schema_files(self, folder: Path) -> list[dict[str, ProviderSchemas]]:
        """A command asks first, so that a broken file is reported whether or not the module has a provider."""
        named = self.settings(folder).schemas
        if named and not self.readable(named, self.settings(folder).folder):
            self.report(f"{self.settings(folder).folder / FILE_NAME}: `schemas`: {named} is outside the workspace")
            named = None
        return [self.own_schemas.from_file(path, self.files) for path in (self.overrides.schemas, named) if path]

    def _own_schemas(self, folder: Path) -> dict[str, ProviderSchemas]:
        archives = self.read_schema_files(folder)
        return {source: schemas for archive in reversed(archives) for source, schemas in archive.items()}
