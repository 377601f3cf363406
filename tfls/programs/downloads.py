"""Has Terraform download one module or one provider, and moves it into the store."""

import contextlib
import json
import os
import posixpath
import re
import tempfile
from pathlib import Path
from typing import Any

from tfls.programs.store import Store, remove
from tfls.programs.terraform import ProgramError, Scratch
from tfls.schemas.packing import pack
from tfls.types.printing import quote
from tfls.workspace import lock_file
from tfls.workspace.fetched import PACKAGE, PLUGINS, SCHEMAS, Request, module_request
from tfls.workspace.layout import MANIFEST
from tfls.workspace.module_source import ModuleSource, RemoteModule, parse_source
from tfls.workspace.selections import Selection

_CALL = "fetched"
_MODULES = ".terraform/modules"


def download_module(store: Store, scratch: Scratch, module: RemoteModule) -> str:
    """Gives its version, if it has one. Raises `ProgramError`.

    `get` also fails for a module that arrived whole but needs inputs or another Terraform, which is no failure here.
    """
    version = f"version = {quote(module.version)}\n" if module.version else ""
    scratch.write("main.tf", f'module "{_CALL}" {{\nsource = {quote(module.text)}\n{version}}}\n')
    outcome = scratch.attempt("get")
    records = _records(scratch.folder)
    if not (own := records.pop(_CALL, None) or _announced(scratch.folder, outcome.output.decode(errors="replace"))):
        raise ProgramError(outcome.failure or "the download left no module")
    _keep_package(store, scratch, module_request(module.source, module.version), module.source, own)
    for record in records.values():
        source = parse_source(record["Source"])
        if source and source.kind != "local":
            request = module_request(source, record.get("Version"))
            if not store.folder_of(request, record.get("Version", "")).exists():
                _keep_package(store, scratch, request, source, record)
    return str(own.get("Version", ""))


def _records(folder: Path) -> dict[str, Any]:
    try:
        records = json.loads((folder / _MODULES / MANIFEST).read_bytes())["Modules"]
        return {record["Key"]: record for record in records if (folder / record["Dir"]).is_dir()}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _announced(folder: Path, output: str) -> dict[str, str] | None:
    """Terraform 1.15 writes no manifest after any error, but has said where the module is once it has all of it."""
    place = re.search(rf"(?m)^- {_CALL} in (.+?)\r?$", output)
    version = re.search(rf"(?m)^Downloading \S+ (\d\S*) for {_CALL}\.\.\.", output)
    if not place or not (folder / place[1]).is_dir():
        return None
    return {"Key": _CALL, "Dir": place[1], "Version": version[1] if version else ""}


def _keep_package(store: Store, scratch: Scratch, request: Request, source: ModuleSource, record: Any) -> None:
    """For an absolute path, Terraform makes the package a link to the user's own folder, which must stay as it is."""
    package, draft = scratch.folder / _MODULES / record["Key"], Path(tempfile.mkdtemp(dir=scratch.folder))
    inner = "."
    if not package.is_symlink():
        module = os.path.realpath(scratch.folder / record["Dir"])
        inner = Path(os.path.relpath(module, os.path.realpath(package))).as_posix()
        # A clone's settings may hold the password that it was made with.
        remove(package / ".git")
        if source.folder and "*" not in source.folder:
            inner = posixpath.normpath(inner + "/.." * len(source.folder.split("/")))
    package.rename(draft / PACKAGE)
    store.put(request, record.get("Version", ""), draft, inner)


def install_provider(scratch: Scratch, selection: Selection, held: list[Path]) -> str:
    """Gives the version that Terraform selects. `held` has the plugins that need no second download.

    Raises `ProgramError`.
    """
    scratch.require({selection.source: selection.request.constraint})
    if locked := selection.locked:
        # The checksums keep any other program than the one that was locked from being run.
        entry = f"version = {quote(locked.version)}\nhashes = [{', '.join(map(quote, locked.hashes))}]\n"
        entry = entry if locked.hashes else f"version = {quote(locked.version)}\n"
        scratch.write(lock_file.FILE_NAME, f"provider {quote(locked.address)} {{\n{entry}}}\n")
    elif held:
        _offer(scratch, held)
    scratch.initialize()
    return _installed(scratch).parent.name


def keep_provider(store: Store, scratch: Scratch, request: Request) -> None:
    """The schemas of what `install_provider` brought, and the plugin itself. Raises `ProgramError`."""
    installed, draft = _installed(scratch), Path(tempfile.mkdtemp(dir=scratch.folder))
    try:
        (draft / SCHEMAS).write_bytes(pack(scratch.output("providers", "schema", "-json"), with_descriptions=True))
    except ValueError as error:
        raise ProgramError(f"its schema cannot be read: {error}") from error
    target = draft.joinpath(PLUGINS, *installed.parts[-5:])
    target.parent.mkdir(parents=True)
    # A link into the user's own plugin cache or mirror stays a link.
    real = installed.resolve()
    if real.is_relative_to(store.root):
        real.rename(target)
    else:
        target.symlink_to(real, target_is_directory=True)
    store.put(request, installed.parent.name, draft)


def packages_in(plugins: Path) -> list[Path]:
    """In Terraform's layout: host, namespace, type, version and platform."""
    return [path for path in plugins.glob("*/*/*/*/*") if path.is_dir()]


def _installed(scratch: Scratch) -> Path:
    if not (packages := packages_in(scratch.folder / ".terraform/providers")):
        raise ProgramError("`init` installed no provider; this takes Terraform 0.14 or newer")
    return packages[0]


def _offer(scratch: Scratch, held: list[Path]) -> None:
    """Terraform's plugin cache is safe neither for two runs nor for one that is killed, so each run gets its own."""
    cache = scratch.folder / "plugin-cache"
    cache.mkdir()
    for package in held:
        with contextlib.suppress(OSError):
            (link := cache.joinpath(*package.parts[-5:])).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(package.resolve(), target_is_directory=True)
    scratch.environment.update(TF_PLUGIN_CACHE_DIR=str(cache), TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE="1")
