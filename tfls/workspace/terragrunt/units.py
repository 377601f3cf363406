"""The units of a workspace, those of stacks too, and the modules that they run."""

import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar, cast

from tfls.inference.modules.module import Module
from tfls.language.file_kinds import may_be_for_terragrunt
from tfls.language.name_heuristics import is_made_to_be_copied
from tfls.language.scopes import addresses_read
from tfls.language.terragrunt import GENERATED_STACK, STACK_FILE, UNIT_FILE
from tfls.syntax import tree
from tfls.values.model import DYNAMIC, Value
from tfls.workspace.fetched import Fetched
from tfls.workspace.other_roots import outputs_of
from tfls.workspace.selections import Deployment
from tfls.workspace.terragrunt.additions import (
    AddedFile,
    Additions,
    Generated,
    added_requirements,
    additions_of,
    together,
    words_of,
)
from tfls.workspace.terragrunt.config import Config, ConfigHost, Place, label_of
from tfls.workspace.terragrunt.sources import Source, local_folder_of, source_of
from tfls.workspace.terragrunt.texts import GAP

_Answer = TypeVar("_Answer")


class _Workspace(ConfigHost, Protocol):
    fetched: Fetched

    def terragrunt_files(self) -> list[Path]: ...

    def is_module(self, folder: Path) -> bool: ...

    def completed(self, folder: Path, added: Sequence[AddedFile]) -> Module: ...


class _Entry(NamedTuple):
    """What is known of a unit without its inputs. It holds while the files at `paths` have these `buffers`."""

    source: Source
    included: list[Path]
    paths: list[Path]
    buffers: list[str | None]


class Terragrunt:
    """A unit is the `Config` of its `terragrunt.hcl`. The first question about all of them walks the workspace."""

    def __init__(self, workspace: _Workspace) -> None:
        self.host = workspace
        self._files = workspace.files
        self._configs: dict[Place, Config] = {}
        self._entries: dict[Config, _Entry] = {}
        self._answers: dict[str, object] = {}
        self._changes, self._buffers = self._files.changes, list[tuple[Path, str]]()

    def config(self, place: Place) -> Config:
        if place not in self._configs:
            self._configs[place] = Config(self, place)
        return self._configs[place]

    def forget(self) -> None:
        self._configs, self._entries, self._answers = {}, {}, {}

    def units(self) -> list[Config]:
        return self._lasting("units", self._find_units)

    def is_unit(self, config: Config) -> bool:
        return config in self.units_in(home_of_unit(config))

    def units_in(self, folder: Path) -> list[Config]:
        """The one that is written in a folder, or those of the stack there."""
        has_any = not {UNIT_FILE, STACK_FILE}.isdisjoint(self._files.names_in(folder))
        return self._grouped("by folder", home_of_unit).get(folder, []) if has_any else []

    def unread_members(self, folder: Path) -> list[str]:
        """The blocks of the stack in a folder that lead to no unit."""
        if STACK_FILE not in self._files.names_in(folder):
            return []
        places = [one.place for unit in self.units() for one in (unit, *_stacks_above(unit))]
        stack = self.config(Place(folder / STACK_FILE, folder, folder))
        is_copied = any(place.path == stack.path and place.stack for place in places)
        labels = [f"{block.name}.{label_of(block)}" for block in (*stack.blocks("unit"), *stack.blocks("stack"))]
        return sorted(set(labels) - {place.label for place in places if place.stack is stack}) if not is_copied else []

    def units_running(self, module: Path | None) -> list[Config]:
        return self._grouped("by module", lambda unit: self._entry(unit).source.folder).get(module, [])

    def units_maybe_running(self, module: Path) -> list[Config]:
        """Those whose source is not local, and ends in the module's name or in a step that is not known."""
        steps = self._lasting("last steps", lambda: [(one, self._entry(one).source.last_step) for one in self.units()])
        return [unit for unit, last_step in steps if last_step and (GAP in last_step or last_step == module.name)]

    def units_reading(self, path: Path) -> list[Config]:
        """Those for which one of Terragrunt's files counts."""

        def reads(unit: Config) -> bool:
            paths = self._entry(unit).paths
            is_named = any(path.name in str(self._files.read(one)) for one in paths)
            return path in paths or (is_named and any(one.path == path for one in self.configs_of(unit)))

        return self._lasting(f"reading {path}", lambda: list(filter(reads, self.units())))

    def units_naming(self, path: Path) -> list[Config]:
        """Those that may read any other file: they lie beside or below it, or their own files have its name."""

        def may_read(unit: Config) -> bool:
            texts = (str(self._files.read(config.path)) for config in self.configs_of(unit))
            is_below = unit.folder.is_relative_to(path.parent) or path.is_relative_to(unit.folder)
            words = (path.name, path.suffix) if is_below else (path.name, f"/{path.parent.name}")
            return unit.path.parent == path.parent or any(word and word in text for text in texts for word in words)

        return list(filter(may_read, self.units()))

    def config_at(self, path: Path) -> tuple[Config, Config] | None:
        """A file as the first unit reads it, and that unit."""
        units = self.units_reading(path) if may_be_for_terragrunt(path.name) else []
        found = ((config, unit) for unit in units for config in self.configs_of(unit) if config.path == path)
        alone = [self.config(Place(path, path.parent, path.parent))] if path.name == STACK_FILE else []
        return next(found, None) or next(((stack, stack) for stack in alone), None)

    def configs_of(self, unit: Config) -> list[Config]:
        """Every file that counts for a unit, each inferred."""
        found = [unit, *(one.config for one in unit.includes() if one.config), *_stacks_above(unit)]
        for config in found:
            config.module.generic.memos()
            found += [other for other in config.reads if other not in found]
        return found

    def template_around(self, folder: Path) -> str | None:
        """The name of a folder in the workspace, at or above this one, that is made to be copied."""
        steps = (
            step for root in self.host.roots if folder.is_relative_to(root) for step in folder.relative_to(root).parts
        )
        return next(filter(is_made_to_be_copied, steps), None)

    def included_files_around(self, folder: Path) -> str | None:
        """The name of a folder above this one with a `terragrunt.hcl` that only units outside of it include."""

        def find() -> set[Path]:
            pairs = [(path, unit) for unit in self.units() for path in self._entry(unit).included]
            around = {above for path, _ in pairs if path.name == UNIT_FILE for above in path.parents}
            return around.difference(*(unit.path.parents for _, unit in pairs))

        libraries = self._lasting("folders of included files", find)
        return next((above.name for above in reversed(folder.parents) if above in libraries), None)

    def source(self, unit: Config) -> Source:
        return self._files.remembered(("source", unit), functools.partial(source_of, unit, self.host.fetched))

    def additions(self, unit: Config) -> Additions:
        return self._files.remembered(("additions", unit), lambda: additions_of(self._files, unit, self._folder(unit)))

    def deployments(self, module: Path) -> list[Deployment]:
        def of(unit: Config) -> Deployment:
            return Deployment(unit.path.parent, list(added_requirements(self._files, unit, module)))

        return [
            self._files.remembered(("deployment", unit), functools.partial(of, unit))
            for unit in self.units_running(module)
        ]

    def module_of(self, unit: Config) -> Module | None:
        """With the files that the unit adds."""
        folder, added = self._folder(unit), self.additions(unit).files
        is_there = folder and (self.host.is_module(folder) or (added and self._files.names_in(folder)))
        return self.host.completed(folder, added) if folder and is_there else None

    def generated(self, module: Path, known: Collection[Path] = ()) -> Generated:
        """All that any unit may add to a module, but for the files that are `known`."""

        def gather() -> Iterator[Generated]:
            for additions in map(self.additions, (*self.units_running(module), *self.units_maybe_running(module))):
                yield additions.generated
                others = (file.path for file in additions.files if file.path not in known)
                yield from (words_of(str(self._files.read(path))) for path in others)

        return self._files.remembered(("generated", module, *known), lambda: together(gather()))

    def written_at(self, node: tree.Node) -> tree.Node:
        """The node itself, or for one in a generated file, the argument that gives its text."""
        writer = self._files.writer_of(node.path)
        added = (file for unit in (self.units_reading(writer) if writer else ()) for file in self.additions(unit).files)
        return next((file.place for file in added if file.path == node.path and file.place), node)

    def unit_at(self, folder: Path) -> Config | None:
        if UNIT_FILE in self._files.names_in(folder):
            return self.config(Place(folder / UNIT_FILE, folder, folder))
        return next((unit for unit in self._of_stacks() if unit.folder == folder), None)

    def outputs_of(self, folder: Path) -> Value:
        unit = self.unit_at(folder) if self.host.readable(folder, folder.parent) else None
        module = unit and self.module_of(unit)
        if not unit or not module:
            return DYNAMIC
        return outputs_of(module, has_others=self.additions(unit).generated.may_mention("output"))

    def _folder(self, unit: Config) -> Path | None:
        return self.source(unit).folder

    def _lasting(self, question: str, answer: Callable[[], _Answer]) -> _Answer:
        """Typing in a module changes nothing about the units."""
        buffers = [item for item in self._files.buffers.items() if may_be_for_terragrunt(item[0].name)]
        if self._changes != self._files.changes:
            self._changes, self._entries, self._answers = self._files.changes, {}, {}
        if self._buffers != buffers:
            self._buffers, self._answers = buffers, {}
        if question not in self._answers:
            self._answers[question] = answer()
        return cast(_Answer, self._answers[question])

    def _grouped(self, question: str, key: Callable[[Config], Path | None]) -> dict[Path | None, list[Config]]:
        def group() -> dict[Path | None, list[Config]]:
            groups: dict[Path | None, list[Config]] = {}
            for unit in self.units():
                groups.setdefault(key(unit), []).append(unit)
            return groups

        return self._lasting(question, group)

    def _entry(self, unit: Config) -> _Entry:
        entry, buffers = self._entries.get(unit), self._files.buffers
        if not entry or entry.buffers != [*map(buffers.get, entry.paths)]:
            source, included = self.source(unit), [one.config.path for one in unit.includes() if one.config]
            paths = [config.path for config in (*unit.with_all_read(), *_stacks_above(unit))]
            entry = self._entries[unit] = _Entry(source, included, paths, [*map(buffers.get, paths)])
        return entry

    def _find_units(self) -> list[Config]:
        """A file of that name is none if it is there to be included, or to be copied by a stack."""
        paths = [path for path in self.host.terragrunt_files() if path.name == UNIT_FILE]
        written = [self.config(Place(path, path.parent, path.parent)) for path in paths]
        of_stacks = self._of_stacks()
        used = {path for unit in (*written, *of_stacks) for path in self._entry(unit).included}
        used |= {unit.path for unit in of_stacks}
        above = {folder for path in paths for folder in path.parent.parents}
        parents = (unit for unit in written if unit.folder in above or _asks_who_includes_it(unit))
        used |= {unit.path for unit in (*filter(_reads_values, written), *filter(self._is_bare, parents))}
        return [*(unit for unit in written if unit.path not in used), *of_stacks]

    def _is_bare(self, unit: Config) -> bool:
        return not self._entry(unit).source.setting and not self.host.is_module(unit.folder)

    def _of_stacks(self) -> list[Config]:
        def find() -> list[Config]:
            paths = [path for path in self.host.terragrunt_files() if path.name == STACK_FILE]
            stacks = [self.config(Place(path, path.parent, path.parent)) for path in paths]
            members = {stack: list(self._members(stack)) for stack in stacks}
            copied = {above.path for units in members.values() for unit in units for above in _stacks_above(unit)[:-1]}
            return [unit for stack, units in members.items() if stack.path not in copied for unit in units]

        return self._lasting("units of stacks", find)

    def _members(self, stack: Config) -> Iterator[Config]:
        for block in (*stack.blocks("unit"), *stack.blocks("stack")):
            source, name = stack.value("source", block).string, stack.value("path", block).string
            folder = local_folder_of(stack, source or GAP)
            file = folder and folder / (UNIT_FILE if block.name == "unit" else STACK_FILE)
            if not file or not name or file.name not in self._files.names_in(file.parent):
                continue
            top = stack.folder / ("" if stack.value("no_dot_terragrunt_stack", block).truth else GENERATED_STACK)
            member = self.config(Place(file, top / name, top / name, None, stack, f"{block.name}.{label_of(block)}"))
            if block.name == "unit":
                yield member
            elif all(above.path != file for above in _stacks_above(member)):
                yield from self._members(member)


def home_of_unit(unit: Config) -> Path:
    """The folder with which it is checked."""
    return [unit, *_stacks_above(unit)][-1].path.parent


def _stacks_above(config: Config) -> list[Config]:
    return [config.place.stack, *_stacks_above(config.place.stack)] if config.place.stack else []


def _asks_who_includes_it(config: Config) -> bool:
    return not config.blocks("include") and "path_relative_to_include(" in config.document.text


def _reads_values(unit: Config) -> bool:
    """Only a stack gives it those."""
    return any(address.startswith("values.") for address in addresses_read(unit.document.items))
