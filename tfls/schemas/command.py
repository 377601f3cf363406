"""Asks Terraform or OpenTofu for provider schemas. This runs provider programs, so only a user's own flag or editor
setting leads here."""

import atexit
import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from tfls.types.printing import quote

_VERSION_FILES = (".terraform-version", ".opentofu-version", ".tool-versions")
# These are about the user's own module, and not the one in the scratch folder.
_FOREIGN_VARIABLES = ("TF_DATA_DIR", "TF_WORKSPACE", "TF_CLI_ARGS")
_SECONDS = 300

_Runner = Callable[..., bytes]


def locked_schemas(command: str, lock_file: Path, versions: Mapping[str, str], data_folder: str) -> bytes:
    """The schemas of the providers that `init` installed for the module of a lock file. Raises `ValueError`."""
    with _initialized(command, versions, lock_file.parent / data_folder / "providers", lock_file) as (run, _):
        return run("providers", "schema", "-json", "-no-color")


def provider_schemas(command: str, sources: Iterable[str], plugins: Path) -> bytes:
    with _initialized(command, dict.fromkeys(sources, ""), plugins) as (run, _):
        return run("providers", "schema", "-json", "-no-color")


def validation(command: str, source: str, plugins: Path, files: Iterable[str]) -> bytes:
    """The output of `validate -json`, whether or not the configuration is valid."""
    with _initialized(command, {source: ""}, plugins) as (run, scratch):
        for number, text in enumerate(files):
            Path(scratch, f"{number}.tf").write_text(text, "utf-8")
        return run("validate", "-json", may_fail=True)


@contextlib.contextmanager
def _initialized(
    command: str, versions: Mapping[str, str], plugins: Path, lock_file: Path | None = None
) -> Iterator[tuple[_Runner, str]]:
    """A scratch folder, where no backend needs initializing and nothing is downloaded.

    A version manager's shim picks the same program there as beside the lock file.
    """
    program, home = shutil.which(command), lock_file.parent if lock_file else Path.cwd()
    if not program:
        raise ValueError(f"`{command}` was not found")
    # Only a constraint that names it exactly selects a prerelease.
    exact = {source: f', version = "{version}"' for source, version in versions.items() if "-" in version}
    required = "".join(
        f"p{index} = {{ source = {quote(source)}{exact.get(source, '')} }}\n" for index, source in enumerate(versions)
    )
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "main.tf").write_text(f"terraform {{\nrequired_providers {{\n{required}}}\n}}\n", "utf-8")
        if lock_file:
            shutil.copyfile(lock_file, Path(scratch, lock_file.name))
        for name in _VERSION_FILES:
            if nearest := next((at / name for at in (home, *home.parents) if (at / name).is_file()), None):
                shutil.copyfile(nearest, Path(scratch, name))
        run = functools.partial(_run, program, scratch, home)
        run("init", "-backend=false", "-input=false", "-no-color", f"-plugin-dir={plugins}")
        yield run, scratch


def _run(program: str, folder: str, home: Path, *arguments: str, may_fail: bool = False) -> bytes:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN_VARIABLES)}
    try:
        with subprocess.Popen(
            [os.path.abspath(program), *arguments],
            cwd=folder,
            env={"TFENV_DIR": str(home), "TOFUENV_DIR": str(home), **environment, "CHECKPOINT_DISABLE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            # The server asks on a thread that it does not wait for when it ends.
            atexit.register(process.kill)
            try:
                output, errors = process.communicate(timeout=_SECONDS)
            finally:
                process.kill()
                atexit.unregister(process.kill)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ValueError(str(error)) from error
    if process.returncode and not may_fail:
        raise ValueError(f"`{arguments[0]}` failed: {' '.join(errors.decode(errors='replace').split())[-300:]}")
    return output
