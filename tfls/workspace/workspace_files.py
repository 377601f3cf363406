"""The files of a workspace: its settings, its modules and who may call whom, and what modules may read as data."""

import functools
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

from tfls import limits
from tfls.language import file_kinds
from tfls.language.terragrunt import STACK_FILE, UNIT_FILE
from tfls.syntax.encoding import is_utf8
from tfls.workspace import checkout, layout
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.file_sets import matching_files
from tfls.workspace.files import Files, Question, Unreadable, read_bytes, read_text
from tfls.workspace.installed_modules import is_downloaded
from tfls.workspace.scripts import variables_set_in_scripts, variables_set_in_unrendered_layers
from tfls.workspace.searches import is_entry, is_folder, is_link, search
from tfls.workspace.settings import FILE_NAME, Overrides, Settings, read_settings
from tfls.workspace.tfvars_files import layered_for, listed_for

_Answer = TypeVar("_Answer")
_Subject = TypeVar("_Subject", Path, str)
_ABOUT_CALLERS = "callers"


class WorkspaceFiles:
    """Takes canonical paths. No file outside `roots` is read as data. `problems` gathers messages for the user.

    It parses no Terraform, so a command that needs no more than this starts quickly.
    """

    def __init__(
        self, roots: Iterable[Path], overrides: Overrides, rule_names: Collection[str], files: Files | None = None
    ) -> None:
        self.files = files or Files()
        self.problems: dict[str, None] = {}
        self.rule_names = rule_names
        self.configure(roots, overrides)

    @property
    def revision(self) -> int:
        return self.files.revision

    @property
    def shows_secrets(self) -> bool:
        return self.overrides.shows_secrets

    @property
    def keeps_formulas(self) -> bool:
        return self.overrides.keeps_formulas

    def configure(self, roots: Iterable[Path], overrides: Overrides) -> None:
        self.roots, self.overrides = list(roots), overrides
        self.forget_callers()
        self.invalidate()

    def invalidate(self) -> None:
        """Has everything outside the files asked for again."""
        self.files.revision += 1

    def report(self, problem: str) -> None:
        self.problems[problem] = None

    def is_module(self, folder: Path) -> bool:
        return any(map(file_kinds.is_configuration, self.files.names_in(folder)))

    def is_checkable(self, folder: Path) -> bool:
        return any(map(layout.makes_a_module, self.files.names_in(folder)))

    def home_of(self, path: Path) -> Path | None:
        """The nearest module at or above a file, within the workspace that holds it."""
        root = self.root_of(path)
        top = root if root and self.files.searched(is_entry, root / ".git") else None
        above = (folder for folder in path.parents if not top or folder.is_relative_to(top))
        return next(filter(self.is_module, above), None)

    def settings(self, folder: Path) -> Settings:
        """From the nearest `tfls.toml` at or above a folder."""
        return self.files.derived(("settings", folder), lambda: self._find_settings(folder))

    def ask_index(self, question: Callable[[CallerIndex, _Subject], _Answer], subject: _Subject) -> _Answer:
        for _ in self.index_callers():
            pass
        return self.files.noted((_ABOUT_CALLERS, question, subject), question(self._callers, subject))

    def possible_callers(self, folder: Path) -> list[Path]:
        """By the text search alone, for a choice of what to check, where one too many does no harm."""
        return [path.parent for path in self.ask_index(CallerIndex.files_naming, folder)]

    def is_read_only(self, path: Path) -> bool:
        if self.files.writer_of(path):
            return True
        return self.files.derived(("downloaded", path.parent), lambda: is_downloaded(self.files, path.parent))

    def terragrunt_files(self) -> list[Path]:
        saved = self.files.noted((layout.terragrunt_files, *self.roots), self._terragrunt_files())
        return sorted({*saved, *(path for path in self.files.buffers if path.name in (UNIT_FILE, STACK_FILE))})

    def is_set_by_a_script(self, variable: str) -> bool:
        """This reads much of the workspace, so ask only about a likely finding."""
        searches = (variables_set_in_scripts, variables_set_in_unrendered_layers)
        return any(variable in self.files.searched(search, *self.roots) for search in searches)

    def tfvars_for(self, folder: Path) -> list[Path]:
        """Those elsewhere that the settings give to a module."""
        settings = self.settings(folder)
        layered = (path for paths in layered_for(self.files, settings, folder).values() for path in paths)
        return [*listed_for(self.files, settings, folder), *layered]

    def answer(self, question: Question) -> object:
        """Asks again what `Files.noting` has gathered."""
        look, *arguments = question
        if look == _ABOUT_CALLERS:
            return self.ask_index(*arguments)
        return self.files.read_saved(*arguments) if look is read_text else self.files.searched(look, *arguments)

    def index_callers(self) -> Iterator[Path]:
        """Builds what `ask_index` needs a module at a time, so that a server can answer requests in between."""
        for folder in self._unindexed:
            self._callers.scan(folder)
            yield folder

    def forget_callers(self, changed: Collection[Path] = ()) -> None:
        """Where the files that have `changed` are known, the rest of the workspace is not searched again."""
        self.files.disk_revision += 1
        self.files.changes += 1
        self._terragrunt_files = functools.cache(
            lambda: cast(list[Path], self.files.looked((layout.terragrunt_files, *self.roots)))
        )
        if not changed or not all(map(self._callers.rescan, changed)):
            self._callers: CallerIndex = CallerIndex(self.files)
            self._unindexed = self.all_modules()

    def all_modules(self) -> Iterator[Path]:
        return (folder for root in self.roots for folder in self.module_folders(root))

    def module_folders(self, root: Path) -> Iterator[Path]:
        yield from layout.module_folders(root, lambda folder: self.settings(folder.parent).excludes(folder))
        yield from (folder for folder in self.files.folders_that_are_gone() if folder.is_relative_to(root))

    def source_text(self, path: Path) -> str | Unreadable:
        """The text to parse and to quote. A link must not pass some file from elsewhere off as Terraform."""
        text = self.files.read(path)
        if isinstance(text, str) and self.files.searched(is_link, path):
            name = self.files.real(path).name
            if not file_kinds.is_terraform(name) and not self.readable(path, path.parent):
                return Unreadable("it is a link to a file outside the workspace")
        return text

    def data_file(self, path: Path, folder: Path) -> str | None:
        readable = self.readable(path, folder)
        text = readable and self.files.read(readable)
        if readable and isinstance(text, str) and len(text) <= limits.DATA_FILE_BYTES and is_utf8(text):
            return self.files.bom(readable) + text
        return None

    def is_too_large(self, path: Path, folder: Path) -> bool:
        readable = self.readable(path, folder)
        text = self.files.read(readable) if readable else ""
        return len(text) > limits.DATA_FILE_BYTES if isinstance(text, str) else text.is_past_limit

    def file_bytes(self, path: Path, folder: Path) -> bytes | None:
        readable = self.readable(path, folder)
        return self.files.searched(read_bytes, readable) if readable else None

    def file_exists(self, path: Path, folder: Path) -> bool | None:
        return self.files.searched(is_file, path) if self.readable(path, folder) else None

    def is_folder(self, path: Path, folder: Path) -> bool:
        return bool(self.readable(path, folder)) and self.files.searched(is_folder, path)

    def file_set(self, path: Path, pattern: str, folder: Path) -> tuple[str, ...] | limits.Limit | None:
        return self.files.searched(files_within, path, pattern, folder, *self.roots)

    def lacks(self, path: Path, folder: Path) -> bool:
        """Whether a file that a module names is not in the workspace, and is not one that may yet be put there."""
        real = None if "\0" in str(path) else self.readable(path, folder)
        if not real or real.name in self.files.names_in(real.parent) or self.files.searched(is_entry, path):
            return False
        return not checkout.may_come_later(self.files, path)

    def taken_up(self, folder: Path, is_kind: Callable[[str], bool]) -> list[Path]:
        """The files below a module that are its own because they are open, or named on the command line."""
        paths = {path for path in (*self.files.buffers, *self.overrides.named_files) if is_kind(path.name)}
        return sorted(path for path in paths if path.is_relative_to(folder) and self.home_of(path) == folder)

    def _find_settings(self, folder: Path) -> Settings:
        for path, text in self.files.upwards(folder, FILE_NAME):
            if isinstance(text, str):
                return self.files.derived(("settings file", path), functools.partial(self._read_settings, path))
            self.report(f"cannot read {path}: {text.reason}")
        return Settings(self.root_of(folder) or folder)

    def _read_settings(self, path: Path) -> Settings:
        settings, problems = read_settings(path, self.files, self.rule_names)
        self.problems |= dict.fromkeys(problems)
        off = {rule for rule in self.overrides.selected if settings.rules.get(rule) == "off"}
        return replace(settings, rules={rule: level for rule, level in settings.rules.items() if rule not in off})

    def readable(self, path: Path, folder: Path) -> Path | None:
        """Where a path leads, if that is in the workspace or in the folder of the module that names it."""
        real = self.files.real(path)
        return real if self.root_of(real) or real.is_relative_to(folder) else None

    def root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots if path.is_relative_to(root)), None)


@search
def is_file(path: Path) -> bool | None:
    return True if os.path.isfile(path) else None if os.path.exists(path) else False


@search
def files_within(path: Path, pattern: str, *allowed: Path) -> tuple[str, ...] | limits.Limit | None:
    return matching_files(path, pattern, lambda real: any(map(real.is_relative_to, allowed)))


def repository_root(folder: Path) -> Path | None:
    """The nearest folder, at or above this one, that is a git checkout."""
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
