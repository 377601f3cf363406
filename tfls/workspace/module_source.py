"""Where a module comes from, in one form however its `source` is spelt."""

import os
import posixpath
import re
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, unquote

from tfls.workspace.searches import search

_REGISTRY = re.compile(r"(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?([\w-]+/[\w-]+/[0-9a-z]+)(?://(.*))?")
_PUBLIC_REGISTRIES = (None, "registry.terraform.io", "registry.opentofu.org")
_GIT_HOSTS = ("github.com/", "bitbucket.org/")
_REMOTE = re.compile(r"[/\\]|[^/]*[.:]")
_WAY_THERE = re.compile(r"(?:\w+::)?(?:[\w+]+://)?(?:[^/@]*@)?")
_BUCKET_IN_HOST = re.compile(r"^([^/]+?)\.(s3[\w.-]*\.amazonaws\.com)/")


class ModuleSource(NamedTuple):
    """`package` is a local path, a registry's address, or a host with a path. `folder` is the module's place in it."""

    kind: Literal["local", "registry", "remote"]
    package: str
    folder: str = ""
    arguments: tuple[str, ...] = ()


class RemoteModule(NamedTuple):
    """`text` and `version` are as a `module` block would have them."""

    text: str
    source: ModuleSource
    version: str | None


def remote_module(text: str) -> RemoteModule | None:
    """For a Terragrunt unit's source, which names a registry's module as `tfr://HOST/ADDRESS?version=1.0.0`."""
    version = None
    if text.startswith("tfr://"):
        text, _, query = text.removeprefix("tfr://").removeprefix("/").partition("?")
        text, version = (
            text.rstrip("/.") if text.endswith(("//", "//.")) else text,
            dict(parse_qsl(query)).get("version"),
        )
    source = None if os.path.isabs(text) else parse_source(text)
    return RemoteModule(text, source, version) if source and source.kind != "local" else None


def parse_source(text: str) -> ModuleSource | None:
    """None for what Terraform takes for no source at all, such as a path that lacks its `./`."""
    if text.startswith(("./", "../", ".\\", "..\\")) and "\0" not in text:
        return ModuleSource("local", text.replace("\\", "/"))
    if (found := _REGISTRY.fullmatch(text)) and not text.startswith(_GIT_HOSTS):
        host = "" if found[1] in _PUBLIC_REGISTRIES else f"{found[1]}/"
        return ModuleSource("registry", (host + found[2]).lower(), _plain(found[3] or ""))
    return _remote(text) if _REMOTE.match(text) and text.strip(".") else None


@search
def local_folder(caller: Path, text: str) -> Path | None:
    """Where a local source leads. None for any other."""
    source = parse_source(text)
    return Path(os.path.realpath(caller / source.package)) if source and source.kind == "local" else None


def _remote(text: str) -> ModuleSource:
    address, _, query = unquote(text).partition("?")
    query, _, late_folder = query.partition("//")
    package, _, folder = _WAY_THERE.sub("", address, count=1).partition("//")
    if address.startswith(_GIT_HOSTS) and package.count("/") > 2:
        # The short form may name the folder after a single slash.
        *repository, inner = package.split("/", 3)
        package, folder = "/".join(repository), f"{inner}/{folder}"
    package = _BUCKET_IN_HOST.sub(r"\2/\1/", re.sub(r"^([^/:]+):(?!\d+/)/?", r"\1/", package))
    arguments = tuple(sorted(filter(None, query.split("&"))))
    return ModuleSource("remote", package.rstrip("/").removesuffix(".git"), _plain(folder or late_folder), arguments)


def _plain(folder: str) -> str:
    return posixpath.normpath(f"/{folder}").strip("/")
