"""`.terraform.lock.hcl`."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tfls.syntax import tree
from tfls.syntax.document import parse
from tfls.workspace.files import Files

FILE_NAME = ".terraform.lock.hcl"


class LockFile(NamedTuple):
    """`versions` has each provider's, by its whole address."""

    path: Path
    text: str
    versions: Mapping[str, str]

    @property
    def is_by_opentofu(self) -> bool:
        return any(address.startswith("registry.opentofu.org/") for address in self.versions)


def nearest_lock_file(files: Files, folder: Path) -> LockFile | None:
    return next((_parsed(path, text) for path, text in files.upwards(folder, FILE_NAME) if isinstance(text, str)), None)


@functools.lru_cache(maxsize=64)
def _parsed(path: Path, text: str) -> LockFile:
    blocks = (block for block in tree.blocks_named(parse(path, text).items, "provider") if block.labels)
    versions = {one.labels[0].name: tree.string_of(tree.attribute_named(one.items, "version")) or "" for one in blocks}
    return LockFile(path, text, versions)
