"""Which program and version a module is read with, and the oldest version that it must also work on."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from tfls.language import file_kinds
from tfls.syntax.document import Document
from tfls.syntax.tree import Attribute, attribute_named, blocks_named, string_of
from tfls.versions import LATEST, LATEST_OPENTOFU, Program, Version, Versions, allowed_range, allows
from tfls.workspace import lock_file, version_pins
from tfls.workspace.files import Files

_BY_SYNTAX = "the module's syntax"
_NEWEST = "the newest known"
_LAST_LEGACY = Version(0, 11, 14)


def choose_program(files: Files, folder: Path, read: Callable[[Path], Document]) -> Program | None:
    """By a `.tofu` file in the module, or else by the nearest version file or lock file.

    A module for both programs has a pair such as `versions.tf` and `versions.tofu`, which says nothing. Where
    both programs are pinned, the pin that `required_version` allows decides.
    """
    names = files.names_in(folder)
    for name in filter(file_kinds.is_opentofu_only, names):
        has_twin = file_kinds.terraform_twin(name) in names
        if not has_twin or any(item.name not in ("terraform", "language") for item in read(folder / name).items):
            return Program.OPENTOFU
    found = files.upwards(folder, *version_pins.OWN_FILES.values(), version_pins.ASDF_FILE, lock_file.FILE_NAME)
    for parent, group in itertools.groupby(found, lambda one: one[0].parent):
        texts = {path.name: text for path, text in group if isinstance(text, str)}
        named = version_pins.programs_named_by(texts)
        if len(named) > 1:
            documents = [read(folder / name) for name in names if file_kinds.is_configuration(name)]
            fitting = [program for program in named if _allows_its_pin(files, folder, program, documents)]
            named = fitting or named
        if len(named) == 1:
            return named[0]
        if lock_file.FILE_NAME in texts and (lock := lock_file.nearest_lock_file(files, parent)):
            return Program.OPENTOFU if lock.is_by_opentofu else Program.TERRAFORM
        if named:
            break
    return None


def _allows_its_pin(files: Files, folder: Path, program: Program, documents: Sequence[Document]) -> bool:
    pin = version_pins.pinned(files, folder, program, None)
    return not pin or allows(pin[0], *_constraints(documents))


def choose_versions(
    chosen: tuple[Version, str] | None,
    program: Program | None,
    files: Files,
    folder: Path,
    documents: Sequence[Document],
) -> Versions:
    """`chosen` comes from a flag, a setting or the caller. `program` is None where nothing tells."""
    is_open, program = not program and not chosen, program or Program.TERRAFORM
    own = _opentofu_constraints(documents) if program is Program.OPENTOFU else []
    allowed = allowed_range(*(own or _constraints(documents)))
    pinned = chosen or version_pins.pinned(files, folder, program, allowed[0] if allowed else None)
    in_use, source = pinned or _newest(allowed, program, is_its_own=bool(own))
    oldest = min(allowed[0], in_use) if allowed else in_use
    return Versions(in_use.of(program), oldest.of(program), source, is_open and not pinned)


def may_be_legacy(versions: Versions) -> bool:
    """Whether nothing chose the version in use, and nothing rules out 0.11."""
    is_open = versions.source == "required_version" and versions.oldest.is_legacy and not versions.in_use.is_legacy
    return versions.program is Program.TERRAFORM and (is_open or versions.source == _NEWEST)


def is_open_ended(versions: Versions) -> bool:
    """Whether the version in use is the newest only because nothing says otherwise."""
    return versions.source in (_NEWEST, "required_version") and versions.in_use >= LATEST


def as_legacy(versions: Versions) -> Versions:
    return Versions(_LAST_LEGACY, min(versions.oldest, _LAST_LEGACY), _BY_SYNTAX)


def _newest(allowed: tuple[Version, Version] | None, program: Program, is_its_own: bool) -> tuple[Version, str]:
    """A constraint that OpenTofu shares with Terraform may name numbers that only Terraform has reached."""
    if not allowed:
        return LATEST if program is Program.TERRAFORM else LATEST_OPENTOFU, _NEWEST
    if program is Program.TERRAFORM:
        return allowed[1], "required_version"
    newest = min(allowed[1], LATEST_OPENTOFU)
    return max(newest, allowed[0]) if is_its_own else newest, "required_version"


def required_versions(documents: Sequence[Document]) -> list[Attribute]:
    """Those that hold a string. The ones in an override file replace all before them."""
    found: list[Attribute] = []
    for document in sorted(documents, key=lambda document: file_kinds.is_override(document.path.name)):
        settings = blocks_named(document.items, "terraform") if document.file.holds("required_version") else ()
        own = [
            one for block in settings if (one := attribute_named(block.items, "required_version")) and string_of(one)
        ]
        found = own if own and file_kinds.is_override(document.path.name) else [*found, *own]
    return found


def _constraints(documents: Sequence[Document]) -> list[str]:
    return [string_of(attribute) or "" for attribute in required_versions(documents)]


def _opentofu_constraints(documents: Sequence[Document]) -> list[str]:
    """Those that are surely about OpenTofu's numbers."""
    languages = (block for document in documents for block in blocks_named(document.items, "language"))
    lists = (block for language in languages for block in blocks_named(language.items, "compatible_with"))
    named = [constraint for block in lists if (constraint := string_of(attribute_named(block.items, "opentofu")))]
    return [*named, *_constraints([each for each in documents if file_kinds.is_opentofu_only(each.path.name)])]
