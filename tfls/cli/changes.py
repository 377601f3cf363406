"""What `--fix`, `--add-ignores` and `--write-baseline` change."""

import argparse
import os
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

from tfls.checking import baseline
from tfls.checking.bulk_fixing import Links, fix_module
from tfls.checking.edits import edited_texts
from tfls.checking.findings import Finding
from tfls.checking.ignores import ignores_for
from tfls.cli.diffs import print_diff
from tfls.cli.output import printable
from tfls.cli.setup import shown
from tfls.cli.text_report import counted
from tfls.cli.usage import UsageError
from tfls.workspace.workspace import Workspace
from tfls.workspace.writing import WriteRefusedError, is_link_out_of, replace_texts


class Changes:
    """Edits go into the workspace's buffers, and reach the disk only in `write`."""

    def __init__(
        self,
        options: argparse.Namespace,
        workspace: Workspace,
        rules: Collection[str],
        is_asked_for: Callable[[Path], bool],
    ) -> None:
        self.options = options
        self.workspace = workspace
        self.rules = rules
        self.is_asked_for = is_asked_for
        self.links = Links(workspace)
        self.recorded: dict[Path, list[Finding]] = {}
        # The files of each fix, and of each finding's ignore. None unless they were asked for.
        self.fixed: list[set[Path]] | None = None
        self.ignored: list[Path] | None = None
        self.held_back = 0

    def fix(self, findings: list[Finding]) -> bool:
        """Whether any text changed."""

        def may_edit(finding: Finding, path: Path) -> bool:
            is_asked_for = finding.rule in self.rules and self._may_write(path)
            return is_asked_for and not self.workspace.settings(finding.module).excludes(path)

        unsafe = self.options.unsafe_fixes
        offered = [(one, fix) for one in findings if one.severity != "hint" and (fix := one.preferred_fix)]
        held_back = [(one, fix) for one, fix in offered if not fix.is_safe and not unsafe]
        self.held_back = sum(all(may_edit(one, edit.path) for edit in fix.edits) for one, fix in held_back)
        folders = dict.fromkeys(one.module for one, fix in offered if fix.is_safe or unsafe)
        self.fixed = [paths for at in folders for paths in fix_module(self.workspace, at, unsafe, may_edit, self.links)]
        return bool(self.fixed)

    def add_ignores(self, findings: list[Finding]) -> bool:
        """Whether any text changed."""
        files, wanted = self.workspace.files, [finding for finding in findings if finding.severity != "hint"]
        # The findings of a linked file go under one of its names, so that it gets one new text.
        placed = [self._under_first_name(finding) for finding in wanted]
        found = list(ignores_for(self.workspace, placed, self._may_write))
        for path, text in self.links.under_all_names(edited_texts(files, [edit for edit, _ in found])).items():
            files.set_buffer(path, text)
        self.ignored = [edit.path for edit, own in found for _ in own]
        if left := len(wanted) - len(self.ignored):
            self.workspace.report(f"{counted(left, 'finding', 'findings')} cannot be ignored: `tfls.toml` is not valid")
        return bool(self.ignored)

    def write_baseline(
        self, findings: list[Finding], folders: Iterable[Path], was_checked: Callable[[Path, Path | None], bool]
    ) -> None:
        """Each baseline keeps its entries for what was not checked."""
        paths = {folder: baseline.baseline_for(self.workspace, folder) for folder in folders}
        for path in dict.fromkeys(paths.values()):
            each = (
                replace(one, triggers=tuple(at for at in one.triggers if paths[at.module] == path)) for one in findings
            )
            own = [finding for finding in each if finding.triggers and finding.severity != "hint"]
            try:
                text = baseline.rewritten(self.workspace.files, path, own, self.rules, was_checked)
            except ValueError as error:
                raise UsageError(str(error)) from error
            if own or isinstance(self.workspace.files.read(path), str):
                self.workspace.files.set_buffer(path, text)
                self.recorded[path] = own

    def write(self) -> bool:
        """Whether every edited file was written. One that was not goes back to what is on disk."""
        changes, refused = self._changes(), set[Path]()
        for paths in self._written_together(changes):
            try:
                replace_texts({path: changes[path] for path in paths}, self.workspace.roots)
            except WriteRefusedError as error:
                others = ", nor were the files that its fixes edit too" * (len(paths) > 1)
                self.workspace.report(f"{shown(error.path)} was not written{others}: {error}")
                refused.update(name for path in paths for name in self.links.names_of(path))
        for path in refused:
            self.workspace.files.set_buffer(path, None)
        self._print_counts("Applied", "Ignored", refused)
        for path in self.recorded.keys() - refused:
            recorded = counted(len(self.recorded[path]), "finding", "findings")
            print(f"Recorded {recorded} in {printable(shown(path))}.", file=sys.stderr)
        return not refused

    def show_diff(self) -> bool:
        changes = self._changes()
        for path, (before, after) in changes.items():
            bom = self.workspace.files.bom(path)
            print_diff(self.workspace, path, bom + (before or ""), bom + after, shown(Path(os.path.realpath(path))))
        self._print_counts("Would apply", "Would ignore", set())
        return bool(changes)

    def _may_write(self, path: Path) -> bool:
        return self.is_asked_for(path) and not is_link_out_of(self.workspace.roots, path)

    def _print_counts(self, applied: str, ignored: str, refused: set[Path]) -> None:
        if self.fixed is not None:
            count = sum(not paths & refused for paths in self.fixed)
            more = f" `--unsafe-fixes` would add {self.held_back}." * bool(self.held_back)
            print(f"{applied} {counted(count, 'fix', 'fixes')}.{more}", file=sys.stderr)
        if self.ignored is not None:
            count = sum(path not in refused for path in self.ignored)
            print(f"{ignored} {counted(count, 'finding', 'findings')}.", file=sys.stderr)

    def _written_together(self, paths: Collection[Path]) -> list[list[Path]]:
        """Half of a fix is worse than none, so the files that one edits stand or fall together."""
        groups = {path: {path} for path in paths}
        for edited in self.fixed or ():
            names = (name for path in edited for name in self.links.names_of(path) if name in groups)
            joined = {path for name in names for path in groups[name]}
            groups |= dict.fromkeys(joined, joined)
        return [sorted(group) for path, group in groups.items() if path == min(group)]

    def _under_first_name(self, finding: Finding) -> Finding:
        path = finding.location.path
        document = self.workspace.document(path, "modern") if self.links.names_of(path)[1:] else None
        if not document or document.file.is_json or document.is_generated or not self.is_asked_for(path):
            return finding
        first = min(filter(self.is_asked_for, self.links.names_of(path)))
        return replace(finding, location=finding.location._replace(path=first))

    def _changes(self) -> dict[Path, tuple[str | None, str]]:
        """The text before and after, of each file under one of its names."""
        files = self.workspace.files
        paths = [
            path for path in sorted(files.buffers) if path == min(files.buffers.keys() & self.links.names_of(path))
        ]
        saved = {path: text if isinstance(text := files.read_saved(path), str) else None for path in paths}
        return {path: (text, files.buffers[path]) for path, text in saved.items() if text != files.buffers[path]}
