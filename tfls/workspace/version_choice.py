"""Which program and version a module is read with, and the oldest version that it must also work on."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.language import file_kinds
from tfls.schemas.command import LOCK_FILE
from tfls.syntax.document import Document
from tfls.syntax.tree import attribute_named, blocks_named, string_of
from tfls.versions import LATEST, LATEST_OPENTOFU, Program, Version, Versions, allowed_range, parse_version
from tfls.workspace.files import Files

_BY_SYNTAX = "the module's syntax"
_NEWEST = "the newest known"
_LAST_LEGACY = Version(0, 11, 14)
_WHOLE_FILE = re.compile(r"\A\s*(\S+)")
_PINS = {
    Program.TERRAFORM: {
        ".terraform-version": _WHOLE_FILE,
        ".tool-versions": re.compile(r"(?m)^terraform[ \t]+(\S+)"),
    },
    Program.OPENTOFU: {
        ".opentofu-version": _WHOLE_FILE,
        ".tool-versions": re.compile(r"(?m)^opentofu[ \t]+(\S+)"),
    },
}
_LOCKED_BY_OPENTOFU = re.compile(r'(?m)^provider "registry\.opentofu\.org/')


def choose_program(files: Files, folder: Path) -> Program | None:
    """By a `.tofu` file in the module, or else by the nearest version file or lock file."""
    if any(file_kinds.is_opentofu_only(name) for name in files.names_in(folder)):
        return Program.OPENTOFU
    for path, text in files.upwards(folder, ".opentofu-version", ".terraform-version", ".tool-versions", LOCK_FILE):
        if isinstance(text, str) and path.name == LOCK_FILE:
            return Program.OPENTOFU if _LOCKED_BY_OPENTOFU.search(text) else Program.TERRAFORM
        for program in (Program.OPENTOFU, Program.TERRAFORM):
            if isinstance(text, str) and (pin := _PINS[program].get(path.name)) and pin.search(text):
                return program
    return None


def choose_versions(
    chosen: tuple[Version, str] | None, program: Program, files: Files, folder: Path, documents: Sequence[Document]
) -> Versions:
    """`chosen` comes from a flag, a setting or the caller."""
    allowed = allowed_range(*_constraints(documents))
    in_use, source = chosen or _pinned(files, folder, program) or _newest(allowed, program)
    return Versions(in_use.of(program), (min(allowed[0], in_use) if allowed else in_use).of(program), source)


def may_be_legacy(versions: Versions) -> bool:
    """Whether nothing chose the version in use, and nothing rules out 0.11."""
    is_open = versions.source == "required_version" and versions.oldest.is_legacy and not versions.in_use.is_legacy
    return versions.program is Program.TERRAFORM and (is_open or versions.source == _NEWEST)


def as_legacy(versions: Versions) -> Versions:
    return Versions(_LAST_LEGACY, min(versions.oldest, _LAST_LEGACY), _BY_SYNTAX)


def is_bound_to_legacy(versions: Versions) -> bool:
    """Whether the user has said 0.11. A module that only looks that old is formatted into today's spelling."""
    return versions.in_use.is_legacy and versions.source != _BY_SYNTAX


def _newest(allowed: tuple[Version, Version] | None, program: Program) -> tuple[Version, str]:
    latest = LATEST if program is Program.TERRAFORM else LATEST_OPENTOFU
    if not allowed:
        return latest, _NEWEST
    return allowed[1] if program is Program.TERRAFORM else min(allowed[1], latest), "required_version"


def _pinned(files: Files, folder: Path, program: Program) -> tuple[Version, str] | None:
    pins = _PINS[program]
    for path, text in files.upwards(folder, *pins):
        if isinstance(text, str) and (pin := pins[path.name].search(text)) and (version := parse_version(pin[1])):
            return version, path.name
    return None


def _constraints(documents: Sequence[Document]) -> Iterator[str]:
    for document in documents:
        for block in blocks_named(document.items, "terraform"):
            if constraint := string_of(attribute_named(block.items, "required_version")):
                yield constraint
