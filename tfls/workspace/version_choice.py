"""Which Terraform version a module is read with, and the oldest one that it must also work on."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.syntax.document import Document
from tfls.syntax.tree import attribute_named, blocks_named, string_of
from tfls.versions import LATEST, Version, Versions, allowed_range, parse_version
from tfls.workspace.files import Files

_PINS = {
    ".terraform-version": re.compile(r"\A\s*(\S+)"),
    ".tool-versions": re.compile(r"(?m)^terraform[ \t]+(\S+)"),
}


def choose_versions(
    chosen: tuple[Version, str] | None, files: Files, folder: Path, documents: Sequence[Document]
) -> Versions:
    """`chosen` comes from a flag, a setting or the caller."""
    allowed = allowed_range(*_constraints(documents))
    in_use, source = chosen or _pinned(files, folder) or ((allowed[1], "required_version") if allowed else _NEWEST)
    return Versions(in_use, min(allowed[0], in_use) if allowed else in_use, source)


_NEWEST = LATEST, "the newest known"


def _pinned(files: Files, folder: Path) -> tuple[Version, str] | None:
    for path, text in files.upwards(folder, *_PINS):
        if isinstance(text, str) and (pin := _PINS[path.name].search(text)) and (version := parse_version(pin[1])):
            return version, path.name
    return None


def _constraints(documents: Sequence[Document]) -> Iterator[str]:
    for document in documents:
        for block in blocks_named(document.items, "terraform"):
            if constraint := string_of(attribute_named(block.items, "required_version")):
                yield constraint
