"""`tfls check`."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tfls.checking import baseline
from tfls.checking.bulk_fixing import fix_module
from tfls.checking.catalog import RULES
from tfls.checking.coverage import Gap, gaps_among
from tfls.checking.edits import edited_texts
from tfls.checking.findings import Finding, gravest_first
from tfls.checking.ignores import ignore_edits
from tfls.cli import machine_reports, text_report
from tfls.cli.diffs import print_diff
from tfls.cli.gaps_report import gaps_line
from tfls.cli.session import Session, existing, shown
from tfls.cli.usage import UsageError
from tfls.cli.workers import check_modules
from tfls.language import file_kinds
from tfls.language.spelling import did_you_mean
from tfls.workspace import layout
from tfls.workspace.files import canonical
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
    if options.write_baseline:
        findings = run.write_baseline(findings)
    if options.diff:
        has_findings = run.show_diff() or any(finding.severity != "hint" for finding in findings)
    else:
        findings = findings if run.write() else run.findings()
        has_findings = any(finding.severity != "hint" for finding in findings)
        run.report(findings)
    for problem in run.workspace.problems:
        print(f"tfls: {problem}", file=sys.stderr)
    if run.gaps:
        is_part_of_report = options.format == "text" and not options.diff
        print(text_report.printable(gaps_line(run.gaps)), file=sys.stdout if is_part_of_report else sys.stderr)
    return 2 if run.has_failed else int(has_findings or (options.strict and bool(run.gaps)))


class _Run:
    """Edits go into the workspace's buffers, and reach the disk only in `write`."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        paths = [existing(path) for path in options.paths]
        self.files = {path for path in paths if not path.is_dir()}
        self.trees = [path for path in paths if path.is_dir()]
        self.rules = _chosen_rules(options)
        self.session = _session(options, paths, self.files)
        self.workspace = self.session.workspace()
        self.whole = {folder: None for tree in self.trees for folder in self.workspace.module_folders(tree)}
        homes = {self._module_of(path): None for path in sorted(self.files)}
        if options.with_callers:
            self.whole |= dict.fromkeys(self._with_callers([*self.whole, *homes]))
        self.folders = list(self.whole | homes)
        self.gaps: set[Gap] = set()
        self.recorded: dict[Path, list[Finding]] = {}

    @property
    def has_failed(self) -> bool:
        """A schema command that fails leaves the bundled schemas, so the check itself still stands."""
        return any(not problem.startswith(COMMAND_FAILED) for problem in self.workspace.problems)

    def findings(self) -> list[Finding]:
        options, buffers = self.options, self.workspace.files.buffers
        results = check_modules(self.session, self.folders, buffers, options.hints, options.jobs)
        self.workspace.problems |= {problem: None for result in results for problem in result.problems}
        self.gaps = gaps_among((result.coverage for result in results), self._loose_files())
        found = (finding for result in results for finding in result.findings if self._is_reported(finding))
        return gravest_first([item for item in found if item.module in self.whole or item.location.path in self.files])

    def fix(self, findings: list[Finding]) -> list[Finding]:
        def may_edit(finding: Finding, path: Path) -> bool:
            is_asked_for = finding.rule in self.rules and self._is_asked_for(path)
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

    def write_baseline(self, findings: list[Finding]) -> list[Finding]:
        """Each baseline keeps its entries for the files that were not checked."""
        known = [finding for finding in findings if finding.severity != "hint"]
        paths = {folder: baseline.baseline_for(self.workspace, folder) for folder in self.folders}
        for path in dict.fromkeys(paths.values()):
            own = [finding for finding in known if paths[finding.module] == path]
            try:
                text = baseline.rewritten(self.workspace.files, path, own, self.rules, self._is_asked_for)
            except ValueError as error:
                raise UsageError(str(error)) from error
            if own or isinstance(self.workspace.files.read(path), str):
                self.workspace.files.set_buffer(path, text)
                self.recorded[path] = own
        self.session = replace(self.session, overrides=replace(self.session.overrides, skips_baseline=False))
        return [finding for finding in findings if finding.severity == "hint"]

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
            print(
                f"Recorded {text_report.counted(len(self.recorded[path]), 'finding', 'findings')} in {shown(path)}.",
                file=sys.stderr,
            )
        return not refused

    def show_diff(self) -> bool:
        changes = self._changes()
        for path, before, after in changes:
            print_diff(shown(path), before or "", after)
        return bool(changes)

    def report(self, findings: list[Finding]) -> None:
        if self.options.format == "text":
            text_report.print_report(findings, self.workspace.files, len(self.folders), not self.has_failed)
        else:
            print(machine_reports.FORMATS[self.options.format](findings, self.workspace.files), end="")

    def _changes(self) -> list[tuple[Path, str | None, str]]:
        files = self.workspace.files
        saved = {path: files.read_saved(path) for path in sorted(files.buffers)}
        changed = [(path, text) for path, text in saved.items() if text != files.buffers[path]]
        return [(path, text if isinstance(text, str) else None, files.buffers[path]) for path, text in changed]

    def _is_asked_for(self, path: Path) -> bool:
        return path in self.files or any(path.is_relative_to(tree) for tree in self.trees)

    def _is_reported(self, finding: Finding) -> bool:
        """The one hint that a worker sends unasked, about a stale ignore, is for people."""
        return finding.rule in self.rules and (
            finding.severity != "hint" or self.options.hints or self.options.format == "text"
        )

    def _with_callers(self, folders: list[Path]) -> list[Path]:
        for folder in folders:
            folders += [caller for caller in self.workspace.callers(folder) if caller not in folders]
        return folders

    def _loose_files(self) -> Iterator[Path]:
        """The tfvars and test files that were asked for, which some module should have read."""
        settings = self.workspace.settings
        walks = (layout.walk(tree, lambda folder: settings(folder.parent).excludes(folder)) for tree in self.trees)
        paths = [*self.files, *(folder / name for walk in walks for folder, names in walk for name in names)]
        yield from (path for path in paths if _is_loose(path) and not settings(path.parent).excludes(path))

    def _module_of(self, path: Path) -> Path:
        """A template, a tfvars file or a test file may lie in a folder below its module."""
        if file_kinds.is_configuration(path.name):
            return path.parent
        folder = self.workspace.home_of(path)
        if (
            _is_loose(path)
            or path.suffix in (".tftpl", ".tpl")
            or (folder and path in self.workspace.module(folder).templates())
        ):
            return folder or path.parent
        raise UsageError(f"{shown(path)}: not a Terraform file, nor a template of a module at or above it")


def _is_loose(path: Path) -> bool:
    return file_kinds.is_tfvars(path.name) or file_kinds.is_test(path.name)


def _chosen_rules(options: argparse.Namespace) -> set[str]:
    for name in (*options.select, *options.ignore):
        if name not in RULES:
            raise UsageError(f"there is no rule `{name}`{did_you_mean(name, RULES) or '; `tfls explain` lists them'}")
    return set(options.select or RULES) - set(options.ignore)


def _session(options: argparse.Namespace, paths: list[Path], files: set[Path]) -> Session:
    session = Session.of(options, paths)
    overrides = replace(
        session.overrides,
        named_files=tuple(filter(_is_loose, files)),
        selected=tuple(options.select),
        baseline=options.baseline and (canonical if options.write_baseline else existing)(options.baseline),
        skips_baseline=options.write_baseline,
    )
    return replace(session, overrides=overrides)
