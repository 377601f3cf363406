"""`tfls-baseline.json`: findings that are known and not reported, by marks that survive edits around them."""

import functools
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tfls.checking.findings import Finding, Trigger, gravest_first
from tfls.language.file_kinds import is_configuration
from tfls.syntax.masking import Range, masked
from tfls.workspace.files import Files
from tfls.workspace.searches import is_entry
from tfls.workspace.workspace_files import WorkspaceFiles

FILE_NAME = "tfls-baseline.json"
_LONGEST_CODE = 10_000
# What `fmt` adds or takes away, as when it unwraps "${…}".
_LAYOUT = re.compile(r'[\s"${}()]')
_TFVARS = re.compile(r"^.*\.tfvars(?:\.json)?(?=/|$)")


class BaselineEntry(NamedTuple):
    """`path` and `module` are relative to the baseline. An entry of version 1 has no `module`, and no `trigger`."""

    path: str
    rule: str
    address: str
    fingerprint: str
    module: str | None = None
    trigger: str = ""


def fingerprint(finding: Finding, files: Files) -> str:
    """By the rule, the declaration and the code that is marked; not by its place, its layout, or a secret in it."""
    return _digest(finding.overlaps or finding.rule, finding, _LAYOUT.sub("", _code(finding, files, finding.secrets)))


def first_fingerprint(finding: Finding, files: Files, secrets: Sequence[Range] = ()) -> str:
    """That of version 1, which code hosts have stored from SARIF too."""
    return _digest(finding.rule, finding, "".join(_code(finding, files, secrets).split()))


def baseline_for(workspace: WorkspaceFiles, folder: Path) -> Path:
    """The one that is named, or the nearest at or above a module, or else the place for a new one."""
    nearest = next((path for path, _ in workspace.files.upwards(folder, FILE_NAME)), None)
    return workspace.overrides.baseline or nearest or workspace.settings(folder).folder / FILE_NAME


def has_baseline(workspace: WorkspaceFiles, folder: Path) -> bool:
    text = workspace.files.read(baseline_for(workspace, folder))
    return isinstance(text, str) or not text.is_missing


def without_known(workspace: WorkspaceFiles, folder: Path, findings: list[Finding]) -> list[Finding]:
    """An entry covers one trigger of one finding, so a second one like it is new."""
    if not findings or workspace.overrides.skips_baseline:
        return findings
    path, files = baseline_for(workspace, folder), workspace.files
    try:
        known = _read(files, path)
    except ValueError as error:
        workspace.report(str(error))
        return findings
    if known.get(None):
        findings = _without_first_version(findings, known[None].copy(), path, files)
    unused = known.get(_relative(folder, path), Counter()).copy()
    for take in (_take, _take_moved) if unused else ():
        covers = functools.partial(take, unused, path, files)
        left = (replace(one, triggers=tuple(at for at in one.triggers if not covers(one, at))) for one in findings)
        findings = [finding for finding in left if finding.triggers]
    return findings


def rewritten(
    files: Files,
    path: Path,
    findings: Iterable[Finding],
    rules: Collection[str],
    was_checked: Callable[[Path, Path | None], bool],
) -> str:
    """The baseline's text with these findings, and with its old entries for all that was not checked.

    `was_checked` takes a file and the module whose check may find something there, or None for any module.
    """

    def is_kept(entry: BaselineEntry) -> bool:
        module = None if entry.module is None else _resolved(entry.module, path)
        return entry.rule not in rules or not was_checked(_resolved(entry.path, path), module)

    kept = Counter(entry for entries in _read(files, path).values() for entry in entries.elements() if is_kept(entry))
    entries = kept | Counter(_entry(one, trigger, path, files) for one in findings for trigger in one.triggers)
    rows = ",\n".join(f"  {_row(entry)}" for entry in sorted(entries.elements(), key=lambda one: tuple(map(str, one))))
    return f"[\n{rows}\n]\n" if rows else "[]\n"


def _take(unused: Counter[BaselineEntry], baseline: Path, files: Files, finding: Finding, trigger: Trigger) -> bool:
    entry = _entry(finding, trigger, baseline, files)
    is_known = unused[entry] > 0
    unused[entry] -= is_known
    return is_known


def _take_moved(
    unused: Counter[BaselineEntry], baseline: Path, files: Files, finding: Finding, trigger: Trigger
) -> bool:
    """A declaration may move to another file of its module, and any file may have a new name."""

    def is_gone(name: str) -> bool:
        return not files.searched(is_entry, _resolved(name, baseline))

    new = _entry(finding, trigger, baseline, files)
    for old in (entry for entry, count in unused.items() if count and entry.fingerprint == new.fingerprint):
        folder, tfvars = os.path.dirname(old.path), _TFVARS.match(old.trigger)
        is_same_file = old.path == new.path or (
            folder == os.path.dirname(new.path) and (is_configuration(Path(old.path).name) or is_gone(old.path))
        )
        is_renamed = tfvars and is_gone(os.path.join(folder, unquote(tfvars[0])))
        if is_same_file and (
            old.trigger == new.trigger
            or (is_renamed and _TFVARS.sub("*", old.trigger) == _TFVARS.sub("*", new.trigger))
        ):
            unused[old] -= 1
            return True
    return False


def _without_first_version(
    findings: list[Finding], unused: Counter[BaselineEntry], baseline: Path, files: Files
) -> list[Finding]:
    """Such an entry does not say what it was made for, so it covers all triggers at its place."""
    covered = set()
    for one in gravest_first(findings):
        entry = BaselineEntry(
            _relative(one.location.path, baseline), one.rule, one.address or "", first_fingerprint(one, files)
        )
        covered |= {one.cause} if unused[entry] > 0 else set()
        unused[entry] -= 1
    return [finding for finding in findings if finding.cause not in covered]


def _entry(finding: Finding, trigger: Trigger, baseline: Path, files: Files) -> BaselineEntry:
    path, module = (_relative(place, baseline) for place in (finding.location.path, trigger.module))
    return BaselineEntry(path, finding.rule, finding.address or "", fingerprint(finding, files), module, trigger.name)


def _row(entry: BaselineEntry) -> str:
    fields = entry._asdict().items()
    return json.dumps({name: text for name, text in fields if text or name not in BaselineEntry._field_defaults})


def _code(finding: Finding, files: Files, secrets: Sequence[Range]) -> str:
    path, start, end = finding.location[:3]
    return masked(text, secrets, start, end) if isinstance(text := files.read(path), str) else ""


def _digest(rule: str, finding: Finding, code: str) -> str:
    marked = f"{rule}\0{finding.address}\0{code[:_LONGEST_CODE]}"
    return hashlib.sha256(marked.encode(errors="replace")).hexdigest()[:16]


def _relative(path: Path, baseline: Path) -> str:
    return Path(os.path.relpath(path, baseline.parent)).as_posix()


def _resolved(name: str, baseline: Path) -> Path:
    return Path(os.path.normpath(baseline.parent / name))


def _read(files: Files, path: Path) -> dict[str | None, Counter[BaselineEntry]]:
    """The entries by their module. Raises `ValueError`."""
    text = files.read(path)
    if isinstance(text, str):
        return _parsed(path, text)
    if not text.is_missing:
        raise ValueError(f"cannot read {path}: {text.reason}")
    return {}


@functools.lru_cache(maxsize=4)
def _parsed(path: Path, text: str) -> dict[str | None, Counter[BaselineEntry]]:
    by_module: dict[str | None, Counter[BaselineEntry]] = {}
    try:
        if isinstance(rows := json.loads(text), list):
            for row in rows:
                entry = BaselineEntry(**{name: str(row[name]) for name in BaselineEntry._fields if name in row})
                by_module.setdefault(entry.module, Counter())[entry] += 1
            return by_module
    except (ValueError, TypeError, RecursionError):
        pass
    raise ValueError(f"{path} is not a baseline as `--write-baseline` writes it; repair it, or delete it")
