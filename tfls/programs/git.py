"""Asks git about a checkout. It only reads, and runs no hook, filter or monitor that the checkout names."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

_PLAIN = ("--no-optional-locks", "--no-replace-objects", "-c", "core.fsmonitor=false")
# No protocol is allowed. A checkout's own settings could outrank `protocol.allow`, but not this.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


class GitError(Exception):
    """Its message is for the user."""


def staged_files(folder: Path) -> list[Path]:
    """Those that the next commit adds, changes or deletes."""
    top = top_of(folder)
    names = git(top, "diff", "--cached", "--name-only", "--no-renames", "--no-ext-diff", "-z").split(b"\0")
    return [top / os.fsdecode(name) for name in names if name]


def files_that_follow_head(top: Path) -> list[Path]:
    """One of them changes at a commit, a checkout or a reset."""
    folder = Path(os.fsdecode(git(top, "rev-parse", "--absolute-git-dir").removesuffix(b"\n")))
    return [folder / name for name in ("HEAD", "logs/HEAD", "index")]


def top_of(folder: Path) -> Path:
    return Path(os.path.realpath(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))))


def git(folder: Path, *arguments: str, given: bytes = b"", settings: Mapping[str, str] | None = None) -> bytes:
    """Raises `GitError`."""
    command = ["git", *_PLAIN, *arguments]
    environment = {**os.environ, **_OFFLINE}
    for at, (name, value) in enumerate((settings or {}).items(), start=int(os.environ.get("GIT_CONFIG_COUNT") or 0)):
        environment |= {f"GIT_CONFIG_KEY_{at}": name, f"GIT_CONFIG_VALUE_{at}": value, "GIT_CONFIG_COUNT": str(at + 1)}
    try:
        run = subprocess.run(command, cwd=folder, env=environment, input=given, capture_output=True)
    except OSError as error:
        raise GitError(f"cannot run `git`: {error.strerror}") from error
    if run.returncode:
        raise GitError(f"`git {arguments[0]}` failed: {run.stderr.decode(errors='replace').strip()}")
    return run.stdout
