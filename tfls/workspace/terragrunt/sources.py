"""Which module a unit runs."""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from tfls.workspace.fetched import Fetched
from tfls.workspace.module_source import RemoteModule, remote_module
from tfls.workspace.terragrunt.config import Config, Setting
from tfls.workspace.terragrunt.texts import GAP, possible_texts


class Source(NamedTuple):
    """`folder` is where a local or a fetched one leads, and `text` is any but a local one that is known whole.

    `last_step` is the name of the module's folder, or holds a `GAP`. A remote source often leads to this repository.
    """

    folder: Path | None
    text: str | None = None
    last_step: str = ""
    setting: Setting | None = None

    @property
    def remote(self) -> RemoteModule | None:
        return remote_module(self.text) if self.text else None


def source_of(unit: Config, fetched: Fetched) -> Source:
    """Without one, a unit runs its own folder. Of several that a condition may give, a local one is taken."""
    settings = (layer.setting("source", block) for layer in unit.layers() for block in layer.blocks("terraform"))
    setting = next(reversed([one for one in settings if one]), None)
    if not setting:
        return Source(unit.path.parent if unit.is_whole else None, last_step="" if unit.is_whole else GAP)
    known = setting.value.string
    texts = [known] if known is not None else list(possible_texts(setting.config, setting.attribute.value))
    if folder := next(filter(None, (local_folder_of(unit, text) for text in texts)), None):
        return Source(folder, setting=setting)
    last_step = posixpath.basename(posixpath.normpath(texts[0].partition("?")[0])).removesuffix(".git")
    remote = remote_module(known) if known else None
    return Source(fetched.module_folder(remote.source, remote.version) if remote else None, known, last_step, setting)


def local_folder_of(config: Config, source: str) -> Path | None:
    """Unlike Terraform, Terragrunt takes a path that lacks its `./`."""
    path = source.removeprefix("file://")
    first_step = path.partition("/")[0].strip(".")
    is_remote = not os.path.isabs(path) and any(mark in first_step for mark in ".:@")
    return None if is_remote or GAP in path or "?" in path else config.resolved(path or ".")
