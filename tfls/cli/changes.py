"""What `--fix`, `--add-ignores` and `--write-baseline` change."""

import argparse
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from tfls.checking import baseline
from tfls.checking.bulk_fixing import fix_module
from tfls.checking.edits import edited_texts
from tfls.checking.findings import Finding
from tfls.checking.ignores import ignore_edits
from tfls.cli.diffs import print_diff
from tfls.cli.session import shown
from tfls.cli.text_report import counted
from tfls.cli.usage import UsageError
from tfls.workspace.workspace import Workspace
from tfls.workspace.writing import WriteRefusedError, replace_text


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
        self.recorded: dict[Path, list[Finding]] = {}

    def fix(self, findings: list[Finding]) -> bool:
        """Whether any text changed."""

        def may_edit(finding: Finding, path: Path) -> bool:
            is_asked_for = finding.rule in self.rules and self.is_asked_for(path)
            return is_asked_for and not self.workspace.settings(finding.module).excludes(path)

        folders = dict.fromkeys(finding.module for finding in findings if finding.preferred_fix)
        applied = sum(fix_module(self.workspace, folder, self.options.unsafe_fixes, may_edit) for folder in folders)
        verb = "Would apply" if self.options.diff else "Applied"
        held_back = sum(
            not fix.is_safe for found in findings if found.severity != "hint" and (fix := found.preferred_fix)
        )
        more = f" `--unsafe-fixes` would add {held_back}." if held_back and not self.options.unsafe_fixes else ""
        print(f"{verb} {counted(applied, 'fix', 'fixes')}.{more}", file=sys.stderr)
        return bool(applied)

    def add_ignores(self, findings: list[Finding]) -> bool:
        """Whether any text changed."""
        ignored = [finding for finding in findings if finding.severity != "hint"]
        for path, text in edited_texts(self.workspace.files, ignore_edits(self.workspace, ignored)).items():
            self.workspace.files.set_buffer(path, text)
        verb = "Would ignore" if self.options.diff else "Ignored"
        print(f"{verb} {counted(len(ignored), 'finding', 'findings')}.", file=sys.stderr)
        return bool(ignored)

    def write_baseline(self, findings: list[Finding], folders: Iterable[Path]) -> None:
        """Each baseline keeps its entries for the files that were not checked."""
        known = [finding for finding in findings if finding.severity != "hint"]
        paths = {folder: baseline.baseline_for(self.workspace, folder) for folder in folders}
        for path in dict.fromkeys(paths.values()):
            own = [finding for finding in known if paths[finding.module] == path]
            try:
                text = baseline.rewritten(self.workspace.files, path, own, self.rules, self.is_asked_for)
            except ValueError as error:
                raise UsageError(str(error)) from error
            if own or isinstance(self.workspace.files.read(path), str):
                self.workspace.files.set_buffer(path, text)
                self.recorded[path] = own

    def write(self) -> bool:
        """Whether every edited file was written. One that was not goes back to what is on disk."""
        files, refused = self.workspace.files, []
        for path, before, after in self._changes():
            try:
                replace_text(path, before, after)
            except WriteRefusedError as error:
                self.workspace.report(f"{shown(path)} was not written: {error}")
                refused.append(path)
        for path in refused:
            files.set_buffer(path, None)
        for path in self.recorded.keys() - refused:
            recorded = counted(len(self.recorded[path]), "finding", "findings")
            print(f"Recorded {recorded} in {shown(path)}.", file=sys.stderr)
        return not refused

    def show_diff(self) -> bool:
        changes = self._changes()
        for path, before, after in changes:
            bom = self.workspace.files.bom(path)
            print_diff(shown(path), bom + (before or ""), bom + after)
        return bool(changes)

    def _changes(self) -> list[tuple[Path, str | None, str]]:
        files = self.workspace.files
        saved = {path: files.read_saved(path) for path in sorted(files.buffers)}
        changed = [(path, text) for path, text in saved.items() if text != files.buffers[path]]
        return [(path, text if isinstance(text, str) else None, files.buffers[path]) for path, text in changed]
