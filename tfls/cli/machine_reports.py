"""Findings for programs: JSON, SARIF 2.1.0 and GitHub's workflow commands."""

import functools
import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tfls import __version__
from tfls.checking.baseline import first_fingerprint
from tfls.checking.findings import Finding, Location
from tfls.checking.rule_names import RULE_NAMES
from tfls.cli.output import printable_lines
from tfls.cli.setup import shown
from tfls.workspace.files import Files, canonical
from tfls.workspace.workspace_files import repository_root

_LINK_TEXT = re.compile(r"\[([^\[\]]*)\](?=\()")


def _json(findings: list[Finding], files: Files) -> str:
    def start(location: Location) -> dict[str, Any]:
        return {"file": shown(location.path), "line": location.line + 1, "column": location.column + 1}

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
                {"title": fix.title, "safe": fix.is_safe, "preferred": fix is finding.preferred_fix}
                for fix in finding.fixes
            ],
            **_example(finding),
        }
        for finding in findings
    ]
    return json.dumps(rows, indent=2) + "\n"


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
        # In a SARIF message, a single brace starts a placeholder, and `[text](target)` is a link.
        unlinked = _LINK_TEXT.sub(r"\\[\1\\]", printable_lines(text))
        return {"text": unlinked.replace("{", "{{").replace("}", "}}")}

    seen: Counter[tuple[object, str]] = Counter()

    def fingerprints(finding: Finding) -> dict[str, str]:
        """Findings that are alike in one file are told apart by their order."""
        mark = first_fingerprint(finding, files, finding.secrets)
        seen[finding.location.path, mark] += 1
        return {"tfls/v1": f"{mark}:{seen[finding.location.path, mark]}"}

    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": RULE_NAMES.index(finding.rule),
            "level": "note" if finding.severity == "hint" else finding.severity,
            "message": message(finding.full_text),
            "locations": [place(finding.location)],
            "partialFingerprints": fingerprints(finding),
            "relatedLocations": [
                {"id": number, **place(location), "message": message(text)}
                for number, (location, text) in enumerate(finding.related)
            ],
        }
        for finding in findings
    ]
    driver = {"name": "tfls", "version": __version__, "rules": _sarif_rules()}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _github(findings: list[Finding], files: Files) -> str:
    def data(text: str) -> str:
        return "%0D".join(printable_lines(part.replace("%", "%25")) for part in text.split("\r")).replace("\n", "%0A")

    lines = []
    for finding in findings:
        location = finding.location
        fields = {"title": f"tfls ({finding.rule})", "file": _from_top(location.path)}
        fields |= {"line": str(location.line + 1), "endLine": str(location.end_line + 1)}
        if location.line == location.end_line:
            fields |= {"col": str(location.column + 1), "endColumn": str(location.end_column + 1)}
        listed = ",".join(f"{key}={data(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in fields.items())
        level = "notice" if finding.severity == "hint" else finding.severity
        lines.append(f"::{level} {listed}::{data(finding.full_text)}\n")
    return "".join(lines)


def _from_top(path: Path) -> str:
    """A code host knows a file by its path in the checkout: the one that tfls runs in, or else the file's own."""
    top = _top_for(canonical(Path.cwd()), path.parent)
    return path.relative_to(top).as_posix() if top else shown(path)


@functools.cache
def _top_for(here: Path, folder: Path) -> Path | None:
    top = repository_root(here)
    return top if top and folder.is_relative_to(top) else repository_root(folder)


FORMATS: dict[str, Callable[[list[Finding], Files], str]] = {"json": _json, "sarif": _sarif, "github": _github}


def _sarif_rules() -> list[dict[str, object]]:
    # No other format needs the rules loaded.
    from tfls.checking.catalog import RULES
    from tfls.rule_context.pages import rule_page

    return [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.why, "markdown": rule_page(rule)},
        }
        for name, rule in RULES.items()
    ]
