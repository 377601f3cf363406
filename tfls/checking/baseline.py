"""`tfls-baseline.json`: findings that are known and not reported, by marks that survive edits around them."""

import functools
import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from tfls.checking.findings import Finding
from tfls.workspace.files import Files
from tfls.workspace.workspace_files import WorkspaceFiles

FILE_NAME = "tfls-baseline.json"
_LONGEST_CODE = 10_000


class Entry(NamedTuple):
    """`path` is relative to the baseline."""

    path: str
    rule: str
    address: str
    fingerprint: str


def fingerprint(finding: Finding, files: Files) -> str:
    """By the rule, the declaration and the code that is marked; not by its place, its spacing or the message."""
    path, start, end = finding.location[:3]
    text = files.read(path)
    code = "".join(text[start:end].split())[:_LONGEST_CODE] if isinstance(text, str) else ""
    return hashlib.sha256(f"{finding.rule}\0{finding.address}\0{code}".encode(errors="replace")).hexdigest()[:16]


def baseline_for(workspace: WorkspaceFiles, folder: Path) -> Path:
    """The one that is named, or the nearest at or above a module, or else the place for a new one."""
    nearest = next((path for path, _ in workspace.files.upwards(folder, FILE_NAME)), None)
    return workspace.overrides.baseline or nearest or workspace.settings(folder).folder / FILE_NAME


def without_known(workspace: WorkspaceFiles, folder: Path, findings: list[Finding]) -> list[Finding]:
    """An entry covers one finding, so a second one like it is new."""
    if not findings or workspace.overrides.skips_baseline:
        return findings
    path = baseline_for(workspace, folder)
    try:
        known = _read(workspace.files, path)
    except ValueError as error:
        workspace.report(str(error))
        return findings
    seen: Counter[Entry] = Counter()
    new = []
    for finding in findings if known else ():
        seen[entry := _entry(finding, path, workspace.files)] += 1
        new += [finding] if seen[entry] > known[entry] else []
    return new if known else findings


def rewritten(
    files: Files, path: Path, findings: Iterable[Finding], rules: Collection[str], was_checked: Callable[[Path], bool]
) -> str:
    """The baseline's text with these findings, and with its old entries for other rules and other files."""
    old = ((entry, Path(os.path.normpath(path.parent / entry.path))) for entry in _read(files, path).elements())
    kept = (entry for entry, file in old if entry.rule not in rules or not was_checked(file))
    entries = Counter(_entry(finding, path, files) for finding in findings) | Counter(kept)
    rows = ",\n".join(f"  {json.dumps(entry._asdict())}" for entry in sorted(entries.elements()))
    return f"[\n{rows}\n]\n" if rows else "[]\n"


def _entry(finding: Finding, baseline: Path, files: Files) -> Entry:
    path = Path(os.path.relpath(finding.location.path, baseline.parent)).as_posix()
    return Entry(path, finding.rule, finding.address or "", fingerprint(finding, files))


def _read(files: Files, path: Path) -> Counter[Entry]:
    """Raises `ValueError`."""
    text = files.read(path)
    if isinstance(text, str):
        return _parsed(path, text)
    if not text.is_missing:
        raise ValueError(f"cannot read {path}: {text.reason}")
    return Counter()


@functools.lru_cache(maxsize=4)
def _parsed(path: Path, text: str) -> Counter[Entry]:
    try:
        rows = json.loads(text)
        if isinstance(rows, list):
            return Counter(Entry(*(str(row[field]) for field in Entry._fields)) for row in rows)
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise ValueError(f"{path} is not a baseline as `--write-baseline` writes it; repair it, or delete it")
