"""Findings for programs: JSON, SARIF 2.1.0, GitHub's workflow commands and GitLab's code quality report."""

import functools
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tfls import __version__
from tfls.checking.baseline import first_fingerprint
from tfls.checking.findings import Finding, Location
from tfls.checking.rule_names import RULE_NAMES
from tfls.cli.output import printable_lines
from tfls.cli.setup import shown
from tfls.rule_context.issues import Edit
from tfls.syntax.source import Lines
from tfls.workspace.files import Files, canonical
from tfls.workspace.workspace_files import repository_root

_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "hint": "info"}
_LINK_TEXT = re.compile(r"\[([^\[\]]*)\](?=\()")


def _json(findings: list[Finding], files: Files) -> str:
    def start(location: Location) -> dict[str, Any]:
        return {"file": shown(location.path), "line": location.line + 1, "column": location.column + 1}

    @functools.cache
    def lines_of(path: Path) -> Lines:
        return Lines(text if isinstance(text := files.read(path), str) else "")

    rows = [
        {
            **start(finding.location),
            "end_line": finding.location.end_line + 1,
            "end_column": finding.location.end_column + 1,
            "severity": finding.severity,
            "rule": finding.rule,
            "message": finding.message,
            "notes": finding.notes,
            "help": finding.help or None,
            "related": [{**start(place), "message": text} for place, text in finding.related],
            "fixes": [
                {
                    "title": fix.title,
                    "safe": fix.is_safe,
                    "preferred": fix is finding.preferred_fix,
                    "edits": None if fix.is_withheld else [_edit(edit, lines_of(edit.path)) for edit in fix.edits],
                }
                for fix in finding.fixes
            ],
            **_example(finding),
        }
        for finding in findings
    ]
    return json.dumps(rows, indent=2) + "\n"


def _edit(edit: Edit, lines: Lines) -> dict[str, Any]:
    numbers = (number + 1 for offset in (edit.start, edit.end) for number in lines.position(offset))
    place = dict(zip(("line", "column", "end_line", "end_column"), numbers, strict=True))
    return {"file": shown(edit.path), **place, "text": edit.text}


def _example(finding: Finding) -> dict[str, Any]:
    if not (example := finding.example):
        return {}
    version = {"terraform": example.terraform} if example.terraform else {}
    return {"example": {"module": shown(finding.module), "variables": json.loads(example.variables), **version}}


def _sarif(findings: list[Finding], files: Files) -> str:
    def place(location: Location) -> dict[str, Any]:
        region = {
            "startLine": location.line + 1,
            "startColumn": location.column + 1,
            "endLine": location.end_line + 1,
            "endColumn": location.end_column + 1,
        }
        uri = quote(_from_top(location.path), errors="surrogateescape")
        return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}

    def message(text: str) -> dict[str, str]:
        # In a SARIF message, `[text](target)` is a link.
        return {"text": _with_no_placeholder(_LINK_TEXT.sub(r"\\[\1\\]", printable_lines(text)))}

    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": RULE_NAMES.index(finding.rule),
            "level": "note" if finding.severity == "hint" else finding.severity,
            "message": message(finding.full_text),
            "locations": [place(finding.location)],
            "partialFingerprints": {"tfls/v1": fingerprint},
            "relatedLocations": [
                {"id": number, **place(location), "message": message(text)}
                for number, (location, text) in enumerate(finding.related)
            ],
        }
        for finding, fingerprint in _fingerprinted(findings, files)
    ]
    driver = {"name": "tfls", "version": __version__, "rules": _sarif_rules()}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _github(findings: list[Finding], files: Files) -> str:
    def data(text: str) -> str:
        return "%0D".join(printable_lines(part.replace("%", "%25")) for part in text.split("\r")).replace("\n", "%0A")

    lines = []
    for finding in _once_each(findings):
        location = finding.location
        fields = {"title": f"tfls ({finding.rule})", "file": _from_top(location.path)}
        fields |= {"line": str(location.line + 1), "endLine": str(location.end_line + 1)}
        if location.line == location.end_line:
            fields |= {"col": str(location.column + 1), "endColumn": str(location.end_column + 1)}
        listed = ",".join(f"{key}={data(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in fields.items())
        level = "notice" if finding.severity == "hint" else finding.severity
        lines.append(f"::{level} {listed}::{data(finding.full_text)}\n")
    return "".join(lines)


def _gitlab(findings: list[Finding], files: Files) -> str:
    rows = [
        {
            "description": printable_lines(finding.message),
            "check_name": finding.rule,
            "fingerprint": hashlib.sha256(ascii((_from_top(finding.location.path), fingerprint)).encode()).hexdigest(),
            "severity": _GITLAB_SEVERITIES[finding.severity],
            "location": {
                "path": _from_top(finding.location.path),
                "lines": {"begin": finding.location.line + 1, "end": finding.location.end_line + 1},
            },
        }
        for finding, fingerprint in _fingerprinted(findings, files)
    ]
    return json.dumps(rows, indent=2) + "\n"


def _fingerprinted(findings: list[Finding], files: Files) -> Iterator[tuple[Finding, str]]:
    """Findings that are alike in one file are told apart by their order."""
    seen: Counter[tuple[str, str]] = Counter()
    for finding in _once_each(findings):
        alike = _from_top(finding.location.path), first_fingerprint(finding, files, finding.secrets)
        seen[alike] += 1
        yield finding, f"{alike[1]}:{seen[alike]}"


def _once_each(findings: list[Finding]) -> Iterable[Finding]:
    """A file that is linked into several modules may have the same finding in each."""
    return {(_from_top(one.location.path), one.location[1:], one.rule, one.message): one for one in findings}.values()


def _from_top(path: Path) -> str:
    """A code host knows a file by its path in the checkout: the one that tfls runs in, or else the file's own.

    It shows nothing on a link, so that stands for the file which it leads to.
    """
    here, target = canonical(Path.cwd()), Path(os.path.realpath(path))
    top = _top_for(here, path.parent)
    path = target if target.is_relative_to(top or here) else path
    return path.relative_to(top).as_posix() if top else shown(path)


@functools.cache
def _top_for(here: Path, folder: Path) -> Path | None:
    top = repository_root(here)
    return top if top and folder.is_relative_to(top) else repository_root(folder)


FORMATS: dict[str, Callable[[list[Finding], Files], str]] = {
    "json": _json,
    "sarif": _sarif,
    "github": _github,
    "gitlab": _gitlab,
}


def _sarif_rules() -> list[dict[str, object]]:
    # No other format needs the rules loaded.
    from tfls.checking.catalog import RULES
    from tfls.rule_context.pages import rule_page

    return [
        {
            "id": name,
            "shortDescription": {"text": _with_no_placeholder(rule.summary)},
            "fullDescription": {"text": _with_no_placeholder(" ".join(rule.why.split()))},
            "help": {"text": _with_no_placeholder(rule.why), "markdown": _with_no_placeholder(rule_page(rule))},
        }
        for name, rule in RULES.items()
    ]


def _with_no_placeholder(text: str) -> str:
    """In any text of SARIF, a single brace starts one."""
    return text.replace("{", "{{").replace("}", "}}")
