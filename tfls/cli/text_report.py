"""Findings for people: each with its source line, a caret, the cause and the cure."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tfls.checking.findings import Finding, Location
from tfls.cli.output import printable
from tfls.cli.setup import shown
from tfls.syntax.masking import Range, masked
from tfls.syntax.source import Lines
from tfls.workspace.workspace_files import WorkspaceFiles

_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "1;36", "frame": "1;34", "strong": "1"}
_WIDTH = 120


def print_report(findings: list[Finding], workspace: WorkspaceFiles, module_count: int, is_complete: bool) -> None:
    printer = _Printer(workspace, is_coloured=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
    for finding in findings:
        print(*printer.lines_for(finding), "", sep="\n")
    tally = Counter(finding.severity for finding in findings)
    doubt = "" if is_complete else ", but the check is not complete"
    found = ", ".join(counted(tally[name], name, f"{name}s") for name in ("error", "warning", "hint") if tally[name])
    print(f"{found or 'No findings'} in {counted(module_count, 'module', 'modules')}{doubt}.")


def print_offer(findings: list[Finding], has_fixes: bool) -> None:
    """Unless each finding `has_fixes` that were proved, it is known only which may have one."""
    grave = [finding for finding in findings if finding.severity != "hint"]
    if not has_fixes and any(finding.may_have_a_fix for finding in grave):
        print("There may be fixes: `--diff --unsafe-fixes` shows them, and `--fix` applies the safe ones.")
    fixes = [fix for finding in grave if (fix := finding.preferred_fix)]
    safe = sum(fix.is_safe for fix in fixes)
    offers = [f"{safe} with `--fix`"] * bool(safe) + [f"{len(fixes)} with `--fix --unsafe-fixes`"] * (len(fixes) > safe)
    if offers:
        print(f"Fixable: {', '.join(offers)}. Add `--diff` to see the edits first.")


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


class _Printer:
    def __init__(self, workspace: WorkspaceFiles, is_coloured: bool) -> None:
        self.workspace = workspace
        self.is_coloured = is_coloured
        self.lines: dict[Path, Lines] = {}

    def lines_for(self, finding: Finding) -> list[str]:
        location = finding.location
        number = str(location.line + 1)
        margin = " " * len(number)
        before, marked, after = self._source(location, finding.secrets)
        carets = " " * _columns(before) + self._paint("^" * max(_columns(marked), 1), finding.severity)
        details = [("example", finding.example.telling)] if finding.example else []
        details += [("note", note) for note in finding.notes]
        details += [("see", f"{_place(place)}: {text}") for place, text in finding.related]
        details += [("help", finding.help)] if finding.help else []
        details += [("fix", fix.title + " (safe)" * fix.is_safe) for fix in finding.fixes if fix.is_evident]
        heading = self._paint(f"{finding.severity}[{finding.rule}]", finding.severity)
        return [
            f"{heading}{self._paint(': ' + printable(finding.message), 'strong')}",
            f"{margin}{self._paint('-->', 'frame')} {printable(_place(location))}",
            f"{self._paint(number + ' |', 'frame')} {before}{marked}{after}".rstrip(),
            f"{self._paint(margin + ' |', 'frame')} {carets}",
            *(f"{margin} {self._paint(label + ':', 'strong')} {printable(text)}" for label, text in details),
        ]

    def _source(self, location: Location, secrets: Sequence[Range]) -> tuple[str, str, str]:
        """The line in three parts, cut down around the finding if it is long."""
        if location.path not in self.lines:
            text = self.workspace.source_text(location.path)
            self.lines[location.path] = Lines(text if isinstance(text, str) else "")
        lines = self.lines[location.path]
        first, last = lines.start(location.line), lines.end(location.line)
        start, end = min(location.start, last), min(location.end, last, location.start + _WIDTH)
        for low, high in secrets:
            start, end = (
                max(low, first) if low <= start < high else start,
                min(high, last) if low < end <= high else end,
            )
        left = first if last - first <= _WIDTH else max(first, start - _WIDTH // 3)
        right = min(last, max(end, left + _WIDTH))
        before, marked, after = (
            printable(masked(lines.text, secrets, a, b)) for a, b in ((left, start), (start, end), (end, right))
        )
        return "…" * (left > first) + before, marked, after + "…" * (right < last)

    def _paint(self, text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.is_coloured else text


def _place(location: Location) -> str:
    return f"{shown(location.path)}:{location.line + 1}:{location.column + 1}"


def _columns(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
