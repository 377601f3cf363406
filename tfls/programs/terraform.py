"""Runs the user's `terraform` or `tofu` in a scratch folder, where it meets no backend and no state."""

import atexit
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tfls import limits
from tfls.types.printing import quote
from tfls.versions import Program

_NAMES = {Program.TERRAFORM: ("terraform", "tofu"), Program.OPENTOFU: ("tofu", "terraform")}
_VERSION_FILES = (".terraform-version", ".opentofu-version", ".tool-versions")
# These are about the user's own module, and not the one in the scratch folder.
_FOREIGN_VARIABLES = ("TF_DATA_DIR", "TF_WORKSPACE", "TF_CLI_ARGS", "TF_VAR_", "TF_LOG")
# Git sets these for a hook, and a clone that saw them would write to the user's repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_PATH_VARIABLES = ("TF_CLI_CONFIG_FILE", "TF_PLUGIN_CACHE_DIR")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=[?&])(?!ref=|depth=)([\w.-]+=)[^&\s\"']+")
_LONGEST_MESSAGE = 600


class ProgramError(Exception):
    """A program is missing or has failed. The message says why, and holds no credentials."""


class Outcome(NamedTuple):
    """`failure` is empty if the program succeeded."""

    output: bytes
    failure: str


class Runner:
    """Runs one program at a time: the `command`, or else the one on PATH that a module is written for.

    Unless it `may_prompt`, git and ssh find no terminal to ask for a password on.
    """

    def __init__(self, command: str | None = None, may_prompt: bool = True) -> None:
        self._command = command
        self._may_prompt = may_prompt
        self._process: subprocess.Popen[bytes] | None = None
        self.is_stopped = False

    @contextlib.contextmanager
    def scratch(self, program: Program, home: Path, parent: Path | None = None) -> Iterator["Scratch"]:
        """A version manager's shim picks the same program there as in `home`. Raises `ProgramError`."""
        names = (self._command,) if self._command else _NAMES[program]
        if not (found := next(filter(None, map(shutil.which, names)), None)):
            raise ProgramError(" or ".join(f"`{name}`" for name in names) + " was not found on PATH")
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            for name in _VERSION_FILES:
                if nearest := next((at / name for at in (home, *home.parents) if (at / name).is_file()), None):
                    shutil.copyfile(nearest, Path(folder, name))
            yield Scratch(self, os.path.abspath(found), Path(folder), _environment(home))

    def run(self, command: list[str], folder: Path, environment: Mapping[str, str]) -> Outcome:
        """Its output goes to files, since a pipe would stay open for as long as any child of the program lives."""
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                self._process = process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    start_new_session=not self._may_prompt,
                )
            except OSError as error:
                raise ProgramError(f"cannot run {command[0]}: {error.strerror}") from error
            status = self._wait(process)
            output.seek(0)
            errors.seek(0)
            failure = _reason(errors.read()) or f"`{Path(command[0]).name} {command[1]}` ended with status {status}"
            return Outcome(output.read(), failure if status else "")

    def stop(self) -> None:
        """From any thread."""
        self.is_stopped = True
        self._kill()

    def _wait(self, process: subprocess.Popen[bytes]) -> int:
        # The server runs it on a thread that it does not wait for when it ends.
        atexit.register(self.stop)
        try:
            return process.wait(0 if self.is_stopped else limits.PROGRAM_SECONDS)
        except subprocess.TimeoutExpired:
            late = f"it took more than {limits.PROGRAM_SECONDS // 60} minutes"
            raise ProgramError("it was stopped" if self.is_stopped else late) from None
        finally:
            self._kill()
            process.wait()
            atexit.unregister(self.stop)

    def _kill(self) -> None:
        if (process := self._process) and process.poll() is None:
            with contextlib.suppress(OSError):
                if sys.platform != "win32" and not self._may_prompt:
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()


class Scratch(NamedTuple):
    runner: Runner
    program: str
    folder: Path
    environment: dict[str, str]

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_bytes(text.encode(errors="replace"))

    def require(self, constraints: Mapping[str, str], names: Mapping[str, str] | None = None) -> None:
        """Declares providers, by source. Each has the local name that `names` gives it, or else one of no meaning."""
        entries = []
        for number, (source, constraint) in enumerate(constraints.items()):
            version = f", version = {quote(constraint)}" if constraint else ""
            entries.append(f"{(names or {}).get(source, f'p{number}')} = {{ source = {quote(source)}{version} }}\n")
        self.write("versions.tf", f"terraform {{\nrequired_providers {{\n{''.join(entries)}}}\n}}\n")

    def initialize(self, *plugin_folders: Path) -> None:
        """With folders of plugins, nothing is downloaded. Raises `ProgramError`."""
        self.output("init", "-backend=false", "-input=false", *(f"-plugin-dir={folder}" for folder in plugin_folders))

    def attempt(self, *arguments: str) -> Outcome:
        return self.runner.run([self.program, *arguments, "-no-color"], self.folder, self.environment)

    def output(self, *arguments: str) -> bytes:
        """Raises `ProgramError`."""
        outcome = self.attempt(*arguments)
        if outcome.failure:
            raise ProgramError(outcome.failure)
        return outcome.output


def without_credentials(text: str) -> str:
    """A source may hold a password before its host, and a key or a token among its arguments."""
    return _CREDENTIALS.sub(lambda found: f"{found[1] or ''}***", text)


def _environment(home: Path) -> dict[str, str]:
    kept = {
        name: os.path.abspath(value) if value and name in _PATH_VARIABLES else value
        for name, value in os.environ.items()
        if not name.startswith(_FOREIGN_VARIABLES) and name not in _HOOK_VARIABLES
    }
    return {"TFENV_DIR": str(home), "TOFUENV_DIR": str(home), **kept, "CHECKPOINT_DISABLE": "1"}


def _reason(errors: bytes) -> str:
    """The first error, without the excerpt of the scratch folder's file."""
    text = errors.decode(errors="replace")
    first = text.split("Error: ")[1] if "Error: " in text else text
    title, *lines = (
        line for line in first.strip().splitlines() or [""] if not re.match(r"\s+(on .* line \d+|\d+:)", line)
    )
    detail = " ".join(" ".join(lines).split())
    message = without_credentials(f"{title.rstrip('.')}: {detail}" if detail else title)
    return (
        message
        if len(message) <= _LONGEST_MESSAGE
        else f"{message[: _LONGEST_MESSAGE // 2]} … {message[-_LONGEST_MESSAGE // 2 :]}"
    )
