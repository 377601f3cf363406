"""How a git revision differs from the files on disk."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tfls import limits
from tfls.programs.git import GitError, git, top_of
from tfls.workspace.revision_files import Stored

_ABSENT, _LINK, _SUBMODULE = b"000000", b"120000", b"160000"


class Revision(NamedTuple):
    """`earlier` has what it holds of each file that differs, or None. The `submodules` are at other commits."""

    top: Path
    commit: str
    earlier: dict[Path, Stored | None]
    submodules: list[Path]


def read_revision(folder: Path, name: str, also: list[Path] | None = None) -> Revision:
    """`also` names files whose text is not the one on disk. Raises `GitError`."""
    top = top_of(folder)
    commit = commit_of(top, name)
    entries = {
        path: (mode, blob) for path, mode, blob in (*_differing(top, commit), *_in_the_tree(top, commit, also or []))
    }
    entries = {path: entries[path] for path in _in_the_checkout(top, list(entries))}
    untracked = git(top, "ls-files", "--others", "--exclude-standard", "-z").split(b"\0")
    new = [*(top / os.fsdecode(name) for name in untracked if name and not name.endswith(b"/")), *(also or [])]
    stored_blobs = {blob for mode, blob in entries.values() if mode not in (_ABSENT, _SUBMODULE)}
    blobs = _contents(top, list(stored_blobs - _lacking(top, commit))) if stored_blobs else {}
    earlier: dict[Path, Stored | None] = dict.fromkeys(new)
    earlier |= {
        path: None if mode == _ABSENT else Stored(blobs.get(blob), mode == _LINK, blob not in blobs)
        for path, (mode, blob) in entries.items()
        if mode != _SUBMODULE
    }
    earlier = {path: _as_checked_out(path, stored) for path, stored in earlier.items()}
    differing = {
        path: stored for path, stored in earlier.items() if path in (also or ()) or stored != _on_disk(path, stored)
    }
    return Revision(top, commit, differing, [path for path, (mode, _) in entries.items() if mode == _SUBMODULE])


def commit_of(top: Path, name: str) -> str:
    """`main...` is where the present branch left `main`, as for `git diff`."""
    base = name.removesuffix("HEAD").removesuffix("...") if name.endswith(("...", "...HEAD")) else None
    try:
        commit = git(top, "rev-parse", "--verify", "--end-of-options", f"{base or name}^{{commit}}").decode().strip()
        return git(top, "merge-base", commit, "HEAD").decode().strip() if base else commit
    except GitError as error:
        if git(top, "rev-parse", "--is-shallow-repository").strip() == b"true":
            cure = "`git fetch --unshallow` gets it, as does `fetch-depth: 0` in CI"
            raise GitError(f"this clone is shallow, and lacks `{name}`; {cure}") from error
        raise GitError(
            "this repository has no commit yet" if name == "HEAD" else f"git knows no revision `{name}` here"
        ) from error


def _differing(top: Path, commit: str) -> Iterator[tuple[Path, bytes, bytes]]:
    """Git would hand a file whose stamp is too fresh to its filter, so each is switched off."""
    names = os.fsdecode(git(top, "config", "--list", "--name-only", "-z")).split("\0")
    filters = {name.rpartition(".")[0] for name in names if name.startswith("filter.")}
    off = {
        f"{name}.{key}": value
        for name in filters
        for key, value in (("clean", ""), ("process", ""), ("required", "false"))
    }
    arguments = "diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty", commit, "--"
    fields = git(top, *arguments, settings=off).split(b"\0")
    for header, name in zip(fields[::2], fields[1::2], strict=False):
        mode, _, blob, *_ = header.removeprefix(b":").split()
        yield top / os.fsdecode(name), mode, blob


def _in_the_tree(top: Path, commit: str, paths: list[Path]) -> Iterator[tuple[Path, bytes, bytes]]:
    names = [path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top)]
    listing = git(top, "--literal-pathspecs", "ls-tree", "-z", commit, "--", *names) if names else b""
    for header, _, name in (line.partition(b"\t") for line in listing.split(b"\0") if line):
        mode, _, blob = header.split()
        yield top / os.fsdecode(name), mode, blob


def _in_the_checkout(top: Path, paths: list[Path]) -> list[Path]:
    """A folder that a sparse checkout leaves out has not been deleted."""
    gone = {path for path in paths if not os.path.lexists(path)}
    listing = git(top, "ls-files", "-t", "-z").split(b"\0") if gone else []
    left_out = {(top / os.fsdecode(line[2:])).parent for line in listing if line.startswith(b"S ")}
    return [path for path in paths if path not in gone or path.parent not in left_out]


def _lacking(top: Path, commit: str) -> set[bytes]:
    """What a partial clone has not got. Any other way of asking would make git try to fetch it."""
    listing = git(top, "rev-list", "--objects", "--missing=print", "--quiet", f"{commit}^{{tree}}")
    return {line[1:] for line in listing.splitlines() if line.startswith(b"?")}


def _contents(top: Path, blobs: list[bytes]) -> dict[bytes, bytes | None]:
    sizes = map(bytes.split, git(top, "cat-file", "--batch-check", given=b"\n".join([*blobs, b""])).splitlines())
    wanted = {blob: int(size) for blob, _, size in sizes if int(size) <= limits.FILE_BYTES}
    output, at = git(top, "cat-file", "--batch", given=b"\n".join([*wanted, b""])) if wanted else b"", 0
    contents: dict[bytes, bytes | None] = dict.fromkeys(blobs)
    for blob, size in wanted.items():
        start = output.index(b"\n", at) + 1
        contents[blob], at = output[start : start + size], start + size + 1
    return contents


def _as_checked_out(path: Path, stored: Stored | None) -> Stored | None:
    """With the line ends that the file has on disk, which git may have given it."""
    if not stored or stored.is_link or not stored.content or b"\r" in stored.content:
        return stored
    now = _on_disk(path, stored)
    has_crlf = now and now.content and b"\r\n" in now.content and now.content.count(b"\n") == now.content.count(b"\r\n")
    return Stored(stored.content.replace(b"\n", b"\r\n")) if has_crlf else stored


def _on_disk(path: Path, stored: Stored | None) -> Stored | None:
    """One that is new is not read."""
    try:
        if path.is_symlink():
            return Stored(os.fsencode(os.readlink(path)), True)
        is_wanted = stored and path.stat().st_size <= limits.FILE_BYTES
        return Stored(path.read_bytes() if is_wanted else b"\0") if path.is_file() else None
    except OSError:
        return None
