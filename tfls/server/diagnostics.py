"""Findings as LSP diagnostics."""

import functools

from tfls import cache_folder
from tfls.checking.catalog import RULES
from tfls.checking.findings import Finding, Location
from tfls.rule_context.pages import rule_page
from tfls.server.client import Json
from tfls.server.documents import Documents

_TAGS = {"unused": 1, "deprecated": 2}
_SEVERITIES = {"error": 1, "warning": 2, "hint": 4}
_INFORMATION = 3


def diagnostic(documents: Documents, finding: Finding) -> Json:
    related = [
        {"location": {"uri": documents.uri(place.path), "range": _range(documents, place)}, "message": text}
        for place, text in finding.related
    ]
    page = finding.rule in RULES and _page_uri(finding.rule)
    parts = {
        "range": _range(documents, finding.location),
        "message": finding.full_text,
        "severity": _SEVERITIES[finding.severity],
        "code": finding.rule,
        "codeDescription": page and {"href": page},
        "source": "tfls",
        "tags": [tag for word, tag in _TAGS.items() if word in finding.rule],
        "relatedInformation": related,
    }
    return {name: part for name, part in parts.items() if part}


def information(documents: Documents, note: Finding) -> Json:
    """For what is no fault, and yet must be seen."""
    return diagnostic(documents, note) | {"severity": _INFORMATION}


def _range(documents: Documents, place: Location) -> Json:
    start, end = (documents.position(place.path, offset)._asdict() for offset in (place.start, place.end))
    return {"start": start, "end": end}


@functools.cache
def _page_uri(rule: str) -> str | None:
    """The page is written to the cache, so that the link needs no network and fits the installed version."""
    page = rule_page(RULES[rule]).encode()
    try:
        path = cache_folder.folder_for("rules") / f"{rule}.md"
        if not path.is_file() or path.read_bytes() != page:
            cache_folder.write_whole(path, page)
    except OSError:
        return None
    return path.as_uri()
