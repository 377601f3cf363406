"""The modules that are in use, loaded on demand and kept up to date. This is inference's `Host`."""

import functools
import glob
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from tfls import limits
from tfls.inference.examples.search import ExampleSearch
from tfls.inference.host import Environment, Unavailable
from tfls.inference.modules.module import Module, Sources
from tfls.language import file_kinds
from tfls.language.dialects import OPENTOFU_WORDS, is_for_opentofu
from tfls.language.providers import provider_name
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.command import LOCK_FILE
from tfls.schemas.model import FunctionSchema, Schema
from tfls.syntax.document import Document, parse, parse_template, unreadable
from tfls.syntax.encoding import is_utf8
from tfls.versions import Program, Version, Versions
from tfls.workspace import checkout, layout, terragrunt
from tfls.workspace.call_resolver import CallResolver
from tfls.workspace.file_sets import matching_files
from tfls.workspace.files import Files, Unreadable, read_bytes
from tfls.workspace.legacy_choice import is_for_legacy
from tfls.workspace.module_sources import CallerIndex
from tfls.workspace.provider_choice import ProviderChoice
from tfls.workspace.schemas import OwnSchemas
from tfls.workspace.settings import FILE_NAME, Ignore, Overrides, Settings, read_settings
from tfls.workspace.version_choice import as_legacy, choose_program, choose_versions, may_be_legacy


class Workspace:
    """Takes canonical paths. No file outside `roots` is read as data. `problems` gathers messages for the user."""

    def __init__(self, roots: Iterable[Path], overrides: Overrides, rule_names: Collection[str]) -> None:
        self.files = Files()
        self.problems: dict[str, None] = {}
        self.own_schemas = OwnSchemas(self.report)
        self.providers = ProviderChoice(self.files, self._documents_with, self._own_schemas, self.callers)
        self.rule_names = rule_names
        self.used_ignores: dict[Path, set[Ignore]] = {}
        self._modules: dict[tuple[Path, Version], Module] = {}
        self._searches: dict[Module, ExampleSearch] = {}
        self._documents: dict[tuple[Path, str], tuple[object, Document]] = {}
        self._for_opentofu: WeakKeyDictionary[Document, bool] = WeakKeyDictionary()
        self._settings: dict[Path, tuple[dict[Path, str | Unreadable], Settings]] = {}
        self._calls = CallResolver(self.files, self.module, lambda: [folder for folder, _ in self._modules])
        self.configure(roots, overrides)

    @property
    def revision(self) -> int:
        return self.files.revision

    @property
    def loaded_characters(self) -> int:
        return sum(len(document.text) for _, document in self._documents.values())

    def configure(self, roots: Iterable[Path], overrides: Overrides) -> None:
        self.roots, self.overrides = list(roots), overrides
        self.forget_callers()
        self.invalidate()

    def invalidate(self) -> None:
        """Has everything outside the files asked for again, such as schemas that have become ready."""
        self.files.revision += 1

    def report(self, problem: str) -> None:
        self.problems[problem] = None

    def module(self, folder: Path, version: Version | None = None) -> Module:
        """The module in a folder, read with its own version or with its caller's."""
        version = version or self.versions(folder).in_use
        module = self._modules.get((folder, version))
        if module is None:
            module = self._modules[folder, version] = Module(self, functools.partial(self._load, folder, version))
        module.refresh()
        return module

    def example_search(self, module: Module) -> ExampleSearch:
        return self._searches.get(module) or self._searches.setdefault(module, ExampleSearch(module))

    def descendants(self, root: Module) -> list[Module]:
        """The module, and all that it calls through any others."""
        return [module for level in self._calls.descendants(root) for module in level]

    def retain(self, modules: Iterable[Module]) -> None:
        """Unloads every module but these and those that they call."""
        kept = {module for root in modules for module in self.descendants(root)}
        self._modules = {key: module for key, module in self._modules.items() if module in kept}
        self._searches = {module: search for module, search in self._searches.items() if module in kept}
        folders = {folder for folder, _ in self._modules}
        self._documents = {key: entry for key, entry in self._documents.items() if key[0].parent in folders}
        self.files.forget()

    def document(self, path: Path, dialect: str) -> Document:
        """`dialect` is `modern`, `legacy` or `template`."""
        text = self.files.read(path)
        if dialect != "template" and path.suffix == ".json" and self.files.bom(path):
            text = Unreadable("Terraform refuses JSON that starts with a byte order mark; save it without one")
        read_from, earlier = self._documents.get((path, dialect), (None, None))
        if earlier and text == read_from:
            return earlier
        if isinstance(text, Unreadable):
            document = unreadable(path, f"cannot read `{path.name}`: {text.reason}", text.is_past_limit)
        elif not self._may_show(path):
            document = unreadable(path, f"`{path.name}` is a link to a file outside the workspace", False)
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

        own = self.files.remembered(("versions", folder), choose)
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

        return self.files.remembered(("stated versions", folder), choose)

    def tests(self, folder: Path) -> list[Document]:
        """The test files of a module: beside it, in its `tests` folder, or taken up."""

        def find() -> list[Document]:
            if not self.is_module(folder) or self.versions(folder).in_use.is_legacy:
                return []
            # A `tests` folder that is a module itself is run from there.
            places = [folder] if self.is_module(folder / "tests") else [folder, folder / "tests"]
            paths = [place / name for place in places for name in file_kinds.tests_among(self.files.names_in(place))]
            paths += [path for path in self._taken_up(folder, file_kinds.is_test) if path.parent not in places]
            return [self.document(path, "modern") for path in paths]

        return self.files.remembered(("tests", folder), find)

    def is_module(self, folder: Path) -> bool:
        return any(map(file_kinds.is_configuration, self.files.names_in(folder)))

    def home_of(self, path: Path) -> Path | None:
        """The nearest module at or above a tfvars or a test file."""
        return next(filter(self.is_module, path.parents), None)

    def settings(self, folder: Path) -> Settings:
        """From the nearest `tfls.toml` at or above a folder."""
        return self.files.remembered(("settings", folder), lambda: self._find_settings(folder))

    def callers(self, folder: Path) -> list[Path]:
        """The modules of the workspace that may call this one."""
        for _ in self.index_callers():
            pass
        return self._callers.callers(folder)

    def is_called(self, folder: Path) -> bool:
        return layout.is_installed(folder) or self.files.remembered(
            ("called", folder), lambda: bool(self.callers(folder))
        )

    def generated(self, folder: Path) -> terragrunt.Generated:
        """What Terragrunt may add to a module. This walks the workspace, so ask only about a likely finding."""
        paths = self._terragrunt()
        if not paths or not terragrunt.may_run(self.files, paths, folder):
            return terragrunt.Generated()
        return self.files.remembered("generated", lambda: terragrunt.generated_by(self.files, paths))

    def is_shared(self, path: Path) -> bool:
        """Whether other modules have this file too, through a link or as an exact copy."""
        for _ in self.index_callers():
            pass
        return self._callers.is_shared(path)

    def is_linked(self, path: Path) -> bool:
        """Whether an edit to this file is one to another module too."""
        return self.is_shared(path) and self._callers.is_linked(path)

    def index_callers(self) -> Iterator[Path]:
        """Builds what `callers` needs a module at a time, so that a server can answer requests in between."""
        for folder in self._unindexed:
            self._callers.scan(folder)
            yield folder

    def forget_callers(self, changed: Collection[Path] = ()) -> None:
        """Where the files that have `changed` are known, the rest of the workspace is not searched again."""
        self._terragrunt: Callable[[], list[Path]] = functools.cache(lambda: terragrunt.configuration_under(self.roots))
        self.providers.forget_callers()
        if not changed or not all(map(self._callers.rescan, changed)):
            self._callers: CallerIndex = CallerIndex(self.files)
            self._unindexed = (folder for root in self.roots for folder in self.module_folders(root))

    def module_folders(self, root: Path) -> Iterator[Path]:
        return layout.module_folders(root, lambda folder: self.settings(folder.parent).excludes(folder))

    def data_file(self, path: Path, folder: Path) -> str | None:
        readable = self._readable(path, folder)
        text = readable and self.files.read(readable)
        if readable and isinstance(text, str) and len(text) <= limits.DATA_FILE_BYTES and is_utf8(text):
            return self.files.bom(readable) + text
        return None

    def file_bytes(self, path: Path, folder: Path) -> bytes | None:
        readable = self._readable(path, folder)
        return self.files.searched(("bytes", readable), lambda: read_bytes(readable)) if readable else None

    def file_exists(self, path: Path, folder: Path) -> bool | None:
        def look() -> bool | None:
            return True if os.path.isfile(path) else None if os.path.exists(path) else False

        return self.files.searched(("exists", path), look) if self._readable(path, folder) else None

    def file_set(self, path: Path, pattern: str, folder: Path) -> tuple[str, ...] | None:
        def search() -> tuple[str, ...] | None:
            return matching_files(path, pattern, lambda real: bool(self._root_of(real)) or real.is_relative_to(folder))

        return self.files.searched(("set", path, pattern, folder, *self.roots), search)

    def lacks(self, path: Path, folder: Path) -> bool:
        """Whether a file that a module names is not in the workspace, and is not one that may yet be put there."""
        real = None if "\0" in str(path) else self._readable(path, folder)
        if not real or real.name in self.files.names_in(real.parent) or os.path.lexists(path):
            return False
        return not checkout.may_come_later(self.files, path)

    def template(self, path: Path, folder: Path) -> Document | None:
        readable = self._readable(path, folder)
        return self.document(readable, "template") if readable and self.data_file(path, folder) is not None else None

    def schema(self, mode: str, resource_type: str, folder: Path, provider: str | None = None) -> Schema | None:
        schemas = self.providers.provider(folder, provider or provider_name(resource_type)).schemas
        return schemas.get(mode, resource_type) if schemas else None

    def provider_function(self, name: str, folder: Path) -> FunctionSchema | None:
        provider, _, function = name.partition("::")
        schemas = self.providers.provider(folder, provider).schemas
        return schemas.function(function) if schemas else None

    def child(self, caller: Module, name: str, source: str) -> Module | Unavailable:
        return self._calls.child(caller, name, source)

    def _load(self, folder: Path, version: Version) -> Sources:
        names = self.files.names_in(folder)
        automatic = file_kinds.automatic_tfvars_among(names)
        named = [folder / name for name in file_kinds.named_tfvars_among(names)]
        named = [path for path in named if not file_kinds.is_unrendered(str(self.files.read(path)))]
        others = dict.fromkeys([*self._var_files(folder), *self._taken_up(folder, file_kinds.is_tfvars)])
        named += [
            path for path in others if path not in named and (path.parent != folder or path.name not in automatic)
        ]
        dialect = "legacy" if version.is_legacy else "modern"
        configuration = file_kinds.configuration_among(names, version.program)
        documents = [self.document(folder / name, dialect) for name in configuration]
        is_root = version.is_legacy and not self.is_called(folder)
        return Sources(
            Environment(folder, self.versions(folder, version), is_root),
            documents,
            [self.document(folder / name, dialect) for name in automatic],
            [self.document(path, dialect) for path in named],
        )

    def _versions_by(self, chosen: tuple[Version, str] | None, program: Program | None, folder: Path) -> Versions:
        documents = self._documents_with(folder, ["required_version", "compatible_with"], program or Program.TERRAFORM)
        return choose_versions(chosen, program, self.files, folder, documents)

    def _written_for(self, folder: Path) -> Program | None:
        if program := choose_program(self.files, folder, lambda path: self.document(path, "modern")):
            return program
        documents = self._documents_with(folder, OPENTOFU_WORDS, Program.TERRAFORM)
        for document in documents:
            if document not in self._for_opentofu:
                self._for_opentofu[document] = is_for_opentofu(document)
        return Program.OPENTOFU if any(map(self._for_opentofu.get, documents)) else None

    def _documents_with(
        self, folder: Path, words: Sequence[str], program: Program = Program.OPENTOFU
    ) -> list[Document]:
        """The configuration files of a folder that hold any of some words. The others are not parsed."""
        paths = [folder / name for name in file_kinds.configuration_among(self.files.names_in(folder), program)]
        texts = ((path, str(self.files.read(path))) for path in paths)
        return [self.document(path, "modern") for path, text in texts if any(word in text for word in words)]

    def _taken_up(self, folder: Path, is_kind: Callable[[str], bool]) -> list[Path]:
        """The files below a module that are its own because they are open, or named on the command line."""
        paths = {path for path in (*self.files.buffers, *self.overrides.named_files) if is_kind(path.name)}
        return sorted(path for path in paths if path.is_relative_to(folder) and self.home_of(path) == folder)

    def _var_files(self, folder: Path) -> Iterator[Path]:
        for pattern in self.settings(folder).var_files:
            found = (self._readable(folder / name, folder) for name in sorted(glob.glob(pattern, root_dir=folder)))
            yield from (path for path in found if path and file_kinds.is_tfvars(path.name))

    def _find_settings(self, folder: Path) -> Settings:
        for path, text in self.files.upwards(folder, FILE_NAME):
            if isinstance(text, str):
                return self.files.remembered(("settings file", path), functools.partial(self._read_settings, path))
            self.report(f"cannot read {path}: {text.reason}")
        return Settings(self._root_of(folder) or folder)

    def _read_settings(self, path: Path) -> Settings:
        texts, settings = self._settings.get(path, ({}, None))
        if not settings or any(self.files.read(source) != text for source, text in texts.items()):
            texts = {}
            settings, problems = read_settings(
                path, lambda at: texts.setdefault(at, self.files.read(at)), self.rule_names
            )
            self._settings[path] = texts, settings
            self.problems |= dict.fromkeys(problems)
        off = {rule for rule in self.overrides.selected if settings.rules.get(rule) == "off"}
        return replace(settings, rules={rule: level for rule, level in settings.rules.items() if rule not in off})

    def _own_schemas(self, folder: Path) -> dict[str, ProviderSchemas]:
        named, command = self.settings(folder).schemas, self.overrides.schema_command
        if named and not self._readable(named, self.settings(folder).folder):
            self.report(f"{self.settings(folder).folder / FILE_NAME}: `schemas`: {named} is outside the workspace")
            named = None
        archives = [self.own_schemas.from_file(path) for path in (self.overrides.schemas, named) if path]
        locks = self.files.upwards(folder, LOCK_FILE) if command else ()
        lock = next(((path, text) for path, text in locks if isinstance(text, str)), None)
        archives += [self.own_schemas.from_command(command, *lock)] if command and lock else []
        return {source: schemas for archive in reversed(archives) for source, schemas in archive.items()}

    def _readable(self, path: Path, folder: Path) -> Path | None:
        """Where a path leads, if that is in the workspace or in the folder of the module that names it."""
        real = self.files.remembered(("real", path), lambda: Path(os.path.realpath(path)))
        return real if self._root_of(real) or real.is_relative_to(folder) else None

    def _may_show(self, path: Path) -> bool:
        """A finding quotes its line, so a link must not pass some other file off as Terraform."""
        name = os.path.basename(os.path.realpath(path))
        return bool(
            file_kinds.is_configuration(name) or file_kinds.is_tfvars(name) or self._readable(path, path.parent)
        )

    def _root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots if path.is_relative_to(root)), None)


def repository_root(folder: Path) -> Path | None:
    """The nearest folder, at or above this one, that is a git checkout."""
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
