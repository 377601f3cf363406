"""`tfls check`."""

import argparse
import sys
from pathlib import Path

from tfls.checking.bulk_fixing import fix_module
from tfls.checking.edits import edited_texts
from tfls.checking.findings import Finding, gravest_first
from tfls.checking.ignores import ignore_edits
from tfls.cli import machine_reports, text_report
from tfls.cli.diffs import print_diff
from tfls.cli.session import Session, existing, shown
from tfls.cli.usage import UsageError
from tfls.cli.workers import check_modules
from tfls.language import file_kinds
from tfls.workspace import layout
from tfls.workspace.schemas import COMMAND_FAILED
from tfls.workspace.writing import WriteRefusedError, replace_text


def check(options: argparse.Namespace) -> int:
    run = _Run(options)
    if not run.folders:
        print("tfls: there are no Terraform files to check", file=sys.stderr)
    if options.unsafe_fixes and not (options.fix or options.diff):
        print("tfls: `--unsafe-fixes` does nothing without `--fix` or `--diff`", file=sys.stderr)
    findings = run.findings()
    if options.fix or (options.diff and not options.add_ignores):
        findings = run.fix(findings)
    if options.add_ignores:
        findings = run.add_ignores(findings)
    if options.diff:
        has_findings = run.show_diff() or any(finding.severity != "hint" for finding in findings)
    else:
        findings = findings if run.write() else run.findings()
        has_findings = any(finding.severity != "hint" for finding in findings)
        run.report(findings)
    for problem in run.workspace.problems:
        print(f"tfls: {problem}", file=sys.stderr)
    return 2 if run.has_failed else int(has_findings)


class _Run:
    """Edits go into the workspace's buffers, and reach the disk only in `write`."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        paths = [existing(path) for path in options.paths]
        self.session = Session.of(options, paths)
        self.workspace = self.session.workspace()
        self.files = {path for path in paths if not path.is_dir()}
        self.trees = [path for path in paths if path.is_dir()]
        self.whole = {folder: None for tree in self.trees for folder in self.workspace.module_folders(tree)}
        self.folders = list({**self.whole, **{self._module_of(path): None for path in sorted(self.files)}})

    @property
    def has_failed(self) -> bool:
        """A schema command that fails leaves the bundled schemas, so the check itself still stands."""
        return any(not problem.startswith(COMMAND_FAILED) for problem in self.workspace.problems)

    def findings(self) -> list[Finding]:
        options, buffers = self.options, self.workspace.files.buffers
        results = check_modules(self.session, self.folders, buffers, options.hints, options.jobs)
        self.workspace.problems |= {problem: None for result in results for problem in result.problems}
        found = (finding for result in results for finding in result.findings)
        return gravest_first([item for item in found if item.module in self.whole or item.location.path in self.files])

    def fix(self, findings: list[Finding]) -> list[Finding]:
        def may_edit(finding: Finding, path: Path) -> bool:
            is_asked_for = path in self.files or any(path.is_relative_to(tree) for tree in self.trees)
            return is_asked_for and not self.workspace.settings(finding.module).excludes(path)

        folders = dict.fromkeys(finding.module for finding in findings if finding.preferred_fix)
        applied = sum(fix_module(self.workspace, folder, self.options.unsafe_fixes, may_edit) for folder in folders)
        verb = "Would apply" if self.options.diff else "Applied"
        held_back = sum(
            not fix.is_safe for found in findings if found.severity != "hint" and (fix := found.preferred_fix)
        )
        more = f" `--unsafe-fixes` would add {held_back}." if held_back and not self.options.unsafe_fixes else ""
        print(f"{verb} {text_report.counted(applied, 'fix', 'fixes')}.{more}", file=sys.stderr)
        return self.findings() if applied else findings

    def add_ignores(self, findings: list[Finding]) -> list[Finding]:
        ignored = [finding for finding in findings if finding.severity != "hint"]
        for path, text in edited_texts(self.workspace.files, ignore_edits(self.workspace, ignored)).items():
            self.workspace.files.set_buffer(path, text)
        verb = "Would ignore" if self.options.diff else "Ignored"
        print(f"{verb} {text_report.counted(len(ignored), 'finding', 'findings')}.", file=sys.stderr)
        return self.findings() if ignored else findings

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
        return not refused

    def show_diff(self) -> bool:
        changes = self._changes()
        for path, before, after in changes:
            print_diff(shown(path), before or "", after)
        return bool(changes)

    def report(self, findings: list[Finding]) -> None:
        if self.options.format == "text":
            text_report.print_report(findings, self.workspace.files, len(self.folders))
        else:
            print(machine_reports.FORMATS[self.options.format](findings), end="")

    def _changes(self) -> list[tuple[Path, str | None, str]]:
        files = self.workspace.files
        saved = {path: files.read_saved(path) for path in sorted(files.buffers)}
        changed = [(path, text) for path, text in saved.items() if text != files.buffers[path]]
        return [(path, text if isinstance(text, str) else None, files.buffers[path]) for path, text in changed]

    def _module_of(self, path: Path) -> Path:
        """A template or a tfvars file may lie in a folder below its module."""
        if file_kinds.is_configuration(path.name):
            return path.parent
        holders = (folder for folder in path.parents if file_kinds.configuration_among(layout.file_names(folder)))
        folder = next(holders, None)
        if file_kinds.is_tfvars(path.name):
            is_tried = folder and any(document.path == path for document in self.workspace.module(folder).documents)
            return folder if folder and is_tried else path.parent
        if path.suffix in (".tftpl", ".tpl") or (folder and path in self.workspace.module(folder).templates()):
            return folder or path.parent
        raise UsageError(f"{shown(path)}: not a Terraform file, nor a template of a module at or above it")
