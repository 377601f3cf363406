"""`.terraform.lock.hcl`."""

import functools
from pathlib import Path
from typing import NamedTuple

from tfls.syntax import tree
from tfls.syntax.document import parse
from tfls.workspace.files import Files

FILE_NAME = ".terraform.lock.hcl"


class Locked(NamedTuple):
    """`address` is the provider's whole one."""

    address: str
    version: str
    hashes: tuple[str, ...]


class LockFile(NamedTuple):
    path: Path
    providers: tuple[Locked, ...]

    @property
    def is_by_opentofu(self) -> bool:
        return any(locked.address.startswith("registry.opentofu.org/") for locked in self.providers)


def nearest_lock_file(files: Files, folder: Path) -> LockFile | None:
    return next((_parsed(path, text) for path, text in files.upwards(folder, FILE_NAME) if isinstance(text, str)), None)


@functools.lru_cache(maxsize=64)
def _parsed(path: Path, text: str) -> LockFile:
    blocks = (block for block in tree.blocks_named(parse(path, text).items, "provider") if block.labels)
    return LockFile(path, tuple(map(_locked, blocks)))


def _locked(block: tree.Block) -> Locked:
    listed = tree.attribute_named(block.items, "hashes")
    hashes = map(tree.string_of, listed.value.items if listed and isinstance(listed.value, tree.TupleOf) else ())
    version = tree.string_of(tree.attribute_named(block.items, "version"))
    return Locked(block.labels[0].name, version or "", tuple(filter(None, hashes)))
