"""Asks Terraform or OpenTofu for provider schemas. This runs provider programs, so only a user's own flag or editor
setting leads here."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfls.types.printing import quote

LOCK_FILE = ".terraform.lock.hcl"
_PROVIDER = re.compile(r'(?m)^provider "([^"\n]+)"')
_SECONDS = 300


def locked_schemas(command: str, lock_file: Path, lock_text: str) -> bytes:
    """The schemas of the providers that `init` installed beside a lock file. Raises `ValueError`."""
    return provider_schemas(command, _PROVIDER.findall(lock_text), lock_file.parent / ".terraform/providers", lock_text)


def provider_schemas(command: str, sources: Iterable[str], plugins: Path, lock_text: str = "") -> bytes:
    with _initialized(command, sources, plugins, lock_text) as (program, scratch):
        return _run(program, scratch, "providers", "schema", "-json", "-no-color")


def validation(command: str, source: str, plugins: Path, files: Iterable[str]) -> bytes:
    """The output of `validate -json`, whether or not the configuration is valid."""
    with _initialized(command, [source], plugins, "") as (program, scratch):
        for number, text in enumerate(files):
            Path(scratch, f"{number}.tf").write_text(text, "utf-8")
        return _run(program, scratch, "validate", "-json", may_fail=True)


@contextlib.contextmanager
def _initialized(command: str, sources: Iterable[str], plugins: Path, lock_text: str) -> Iterator[tuple[str, str]]:
    """The program and a scratch folder, where no backend needs initializing and nothing is downloaded."""
    program = shutil.which(command)
    if not program:
        raise ValueError(f"`{command}` was not found")
    required = "".join(f"p{index} = {{ source = {quote(source)} }}\n" for index, source in enumerate(sources))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "main.tf").write_text(f"terraform {{\nrequired_providers {{\n{required}}}\n}}\n", "utf-8")
        Path(scratch, LOCK_FILE).write_text(lock_text, "utf-8")
        _run(program, scratch, "init", "-backend=false", "-input=false", "-no-color", f"-plugin-dir={plugins}")
        yield program, scratch


def _run(program: str, folder: str, *arguments: str, may_fail: bool = False) -> bytes:
    environment = {name: value for name, value in os.environ.items() if name != "TF_DATA_DIR"}
    try:
        run = subprocess.run(
            [os.path.abspath(program), *arguments],
            cwd=folder,
            env={**environment, "CHECKPOINT_DISABLE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ValueError(str(error)) from error
    if run.returncode and not may_fail:
        raise ValueError(f"`{arguments[0]}` failed: {' '.join(run.stderr.decode(errors='replace').split())[-300:]}")
    return run.stdout
