"""`tfls check`."""

import argparse
import itertools
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tfls import cache_folder
from tfls.checking.findings import Finding, gravest_first
from tfls.checking.gaps import Gap, gaps_among, kind_of_unread, stale_ignores
from tfls.checking.rule_names import BY_PROVIDERS, RULE_NAMES
from tfls.cli import machine_reports, text_report
from tfls.cli.gaps_report import gap_rows, gaps_line, stale_line
from tfls.cli.output import printable, warn
from tfls.cli.result_cache import ModuleResult, ResultCache, WantedFixes
from tfls.cli.setup import Setup, existing, shown
from tfls.cli.usage import UsageError
from tfls.language import file_kinds
from tfls.language.spelling import did_you_mean
from tfls.language.terragrunt import UNIT_FILE
from tfls.reachability import reachable
from tfls.workspace import layout
from tfls.workspace.files import canonical


def check(options: argparse.Namespace) -> int:
    options.with_callers |= options.staged
    run = _Check(options)
    if not run.folders and not options.with_callers:
        print("tfls: there are no Terraform files to check", file=sys.stderr)
    if options.unsafe_fixes and not (options.fix or options.diff):
        print("tfls: `--unsafe-fixes` does nothing without `--fix` or `--diff`", file=sys.stderr)
    findings = run.findings()
    if options.fix or options.diff or options.add_ignores or options.write_baseline:
        has_findings = _change(run, findings)
    else:
        has_findings = run.report(findings)
    for problem in (*run.workspace.problems, *run.stale):
        warn(problem)
    if run.gaps:
        is_part_of_report = options.format == "text" and not options.diff
        rows = gap_rows(run.gaps) if options.list_unchecked and options.format != "json" else []
        listed = (f"  {row['kind']}: {row['name']}" + f" ({row['detail']})" * bool(row["detail"]) for row in rows)
        lines = map(printable, (gaps_line(run.gaps), *listed))
        print(*lines, sep="\n", file=sys.stdout if is_part_of_report else sys.stderr)
    return 2 if run.has_failed else int(has_findings or (options.strict and bool(run.gaps)))


def _change(run: "_Check", findings: list[Finding]) -> bool:
    """Whether any finding, or any edit that is only shown, is left."""
    from tfls.cli.changes import Changes

    options, workspace = run.options, run.setup.workspace()
    workspace.problems, run.workspace = run.workspace.problems, workspace
    changes = Changes(options, workspace, run.rules, run.is_asked_for)
    if (options.fix or (options.diff and not options.add_ignores)) and changes.fix(findings):
        findings = run.findings()
    if options.add_ignores and changes.add_ignores(findings):
        findings = run.findings()
    if options.write_baseline:
        changes.write_baseline(findings, run.folders, run.has_checked)
        run.setup = replace(run.setup, overrides=replace(run.setup.overrides, skips_baseline=False))
        findings = [finding for finding in findings if finding.severity == "hint"]
    if options.diff:
        return changes.show_diff() or any(finding.severity != "hint" for finding in findings)
    return run.report(findings if changes.write() else run.findings())


class _Check:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        paths, gone = _paths(options)
        self.files = {path for path in paths if not path.is_dir()}
        self.trees = [path for path in paths if path.is_dir()]
        self.rules = _chosen_rules(options)
        self.setup = _setup(options, [*paths, *gone], self.files)
        self.workspace = self.setup.files()
        self.whole = {folder: None for tree in self.trees for folder in self.workspace.module_folders(tree)}
        self.files |= set(self._tfvars_of_others())
        homes = {home: None for path in sorted(self.files) for home in self._modules_of(path)}
        if options.with_callers:
            from tfls.workspace.affected import affected_by

            changed = [*self.whole, *homes], [*self.files, *gone]
            self.whole = dict.fromkeys(affected_by(self.setup.workspace(), *changed))
        self.folders = list(self.whole | homes)
        self.gaps: set[Gap] = set()
        self.stale: list[str] = []

    @property
    def has_failed(self) -> bool:
        return bool(self.workspace.problems)

    def findings(self) -> list[Finding]:
        results = [*self._results(), *self._validated()]
        self.workspace.problems |= {problem: None for result in results for problem in result.problems}
        self.gaps = gaps_among((result.coverage for result in results), self._loose_files())
        # Only a run over all that lies below a settings file can tell.
        self.stale = sorted(
            stale_line(entry)
            for entry in stale_ignores(self.workspace, self.folders, (result.coverage for result in results))
            if self.is_asked_for(entry.source.parent) and {entry.rule, "unused-ignore"} <= self.rules
        )
        found = (finding for result in results for finding in result.findings if self._is_reported(finding))
        return gravest_first([item for item in found if item.module in self.whole or item.location.path in self.files])

    def report(self, findings: list[Finding]) -> bool:
        """Whether any of them fails the check."""
        if self.options.format == "text":
            text_report.print_report(findings, self.workspace, len(self.folders), not self.has_failed)
            text_report.print_offer(findings, has_fixes=_wanted_fixes(self.options) != "none")
        else:
            report = machine_reports.FORMATS[self.options.format](findings, self.workspace.files)
            if self.options.list_unchecked and self.options.format == "json":
                both = {"findings": json.loads(report), "not_checked": gap_rows(self.gaps)}
                report = json.dumps(both, indent=2) + "\n"
            print(report, end="")
        return any(finding.severity != "hint" for finding in findings)

    def is_asked_for(self, path: Path) -> bool:
        return path in self.files or any(path.is_relative_to(tree) for tree in self.trees)

    def has_checked(self, path: Path, module: Path | None) -> bool:
        """Whether this run has all that a module's check finds in a file, or with None, all that any module's does."""
        if module is None:
            callers = reachable([path.parent], self.workspace.possible_callers)[1:]
            return self.is_asked_for(path) and all(map(self.whole.__contains__, callers))
        return module in self.whole or self.is_asked_for(module) or (module in self.folders and path in self.files)

    def _results(self) -> list[ModuleResult]:
        options, buffers = self.options, self.workspace.files.buffers
        wanted = options.hints, _wanted_fixes(options)
        cache = None if options.no_cache or options.show_sensitive or buffers else ResultCache(self.setup, wanted)
        results = cache.valid_among(self.folders, self.workspace) if cache else {}
        if unchecked := [folder for folder in self.folders if folder not in results]:
            from tfls.cli.workers import Task, check_modules

            checked = check_modules(Task(self.setup, buffers, *wanted, cache), unchecked, options.jobs)
            results |= zip(unchecked, checked, strict=True)
            if cache:
                cache_folder.trim()
        return [results[folder] for folder in self.folders]

    def _validated(self) -> list[ModuleResult]:
        if BY_PROVIDERS not in self.rules:
            return []
        from tfls.validating.judging import judged

        # What a loop takes out of a secret is known for one only while secrets are withheld.
        discreet = replace(self.setup, overrides=replace(self.setup.overrides, shows_secrets=False))
        workspace = discreet.workspace(self.workspace.files.buffers)
        findings, coverage = judged(workspace, self.folders)
        wanted = [finding for finding in findings if self.options.hints or finding.severity != "hint"]
        return [ModuleResult(wanted, list(workspace.problems), coverage)]

    def _is_reported(self, finding: Finding) -> bool:
        """The one hint that a worker sends unasked, about a stale ignore, is for people."""
        return finding.rule in self.rules and (
            finding.severity != "hint" or self.options.hints or self.options.format == "text"
        )

    def _loose_files(self) -> Iterator[Path]:
        """The tfvars and test files that were asked for, which some module should have read."""
        settings = self.workspace.settings
        walks = (layout.walk(tree, lambda folder: settings(folder.parent).excludes(folder)) for tree in self.trees)
        paths = [*self.files, *(folder / name for walk in walks for folder, names in walk for name in names)]
        yield from (path for path in paths if kind_of_unread(path) and not settings(path.parent).excludes(path))

    def _tfvars_of_others(self) -> Iterator[Path]:
        """Those in the folders that were asked for, of modules that lie elsewhere."""
        workspace = self.workspace
        if set(workspace.roots) <= set(self.trees):
            return
        for folder in itertools.filterfalse(workspace.is_module, self.whole):
            paths = (folder / name for name in workspace.files.names_in(folder) if file_kinds.is_tfvars(name))
            yield from (path for path in paths if workspace.home_of(path) not in self.whole)

    def _modules_of(self, path: Path) -> list[Path]:
        """A template, a tfvars file or a test file may lie in a folder below its module, or apart from several."""
        if file_kinds.is_configuration(path.name):
            return [path.parent]
        folder = self.workspace.home_of(path)
        if file_kinds.is_tfvars(path.name) or file_kinds.may_be_for_terragrunt(path.name):
            from tfls.workspace.affected import readers_of

            if readers := readers_of(self.setup.workspace(), path):
                return [*readers, *([folder] if folder and file_kinds.is_tfvars(path.name) else [])]
        is_known = _is_loose(path) or path.suffix in (".tftpl", ".tpl") or path.name == UNIT_FILE
        if is_known or (folder and path in self.setup.workspace().module(folder).templates()):
            return [folder or path.parent]
        if self.options.with_callers:
            return [folder] if folder else []
        raise UsageError(f"{shown(path)}: not a Terraform file, nor a template of a module at or above it")


def _paths(options: argparse.Namespace) -> tuple[list[Path], list[Path]]:
    """Those that are there, and those that have been deleted, which only matter for what they leave behind."""
    named: list[Path] = options.paths or [Path()] * (not options.staged)
    if options.staged:
        from tfls.programs.git import GitError, staged_files

        try:
            named = [*named, *staged_files(canonical(Path.cwd()))]
        except GitError as error:
            raise UsageError(f"--staged: {error}") from error
    gone = [path for path in named if options.with_callers and not os.path.lexists(path)]
    return [existing(path) for path in named if path not in gone], [Path(os.path.realpath(path)) for path in gone]


def _wanted_fixes(options: argparse.Namespace) -> WantedFixes:
    """Each must be proved, which can take longer than the check, so they are wanted only to be listed or applied."""
    if options.format == "json":
        return "all"
    return "evident" if options.fix or options.diff else "none"


def _is_loose(path: Path) -> bool:
    return file_kinds.is_tfvars(path.name) or file_kinds.is_test(path.name)


def _chosen_rules(options: argparse.Namespace) -> set[str]:
    for name in (*options.select, *options.ignore):
        if name not in RULE_NAMES:
            raise UsageError(
                f"there is no rule `{name}`{did_you_mean(name, RULE_NAMES) or '; `tfls explain` lists them'}"
            )
    if BY_PROVIDERS in options.select and not options.validate:
        raise UsageError(f"the rule `{BY_PROVIDERS}` needs `--validate`")
    return set(options.select or RULE_NAMES) - {*options.ignore, *[BY_PROVIDERS] * (not options.validate)}


def _setup(options: argparse.Namespace, paths: list[Path], files: set[Path]) -> Setup:
    setup = Setup.of(options, paths)
    overrides = replace(
        setup.overrides,
        named_files=tuple(filter(_is_loose, sorted(files))),
        selected=tuple(options.select),
        baseline=options.baseline and (canonical if options.write_baseline else existing)(options.baseline),
        skips_baseline=options.write_baseline,
    )
    return replace(setup, overrides=overrides)
