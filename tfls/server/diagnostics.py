"""Findings as LSP diagnostics."""

import functools
import os

from lsprotocol import types as lsp

from tfls.cache import cache_folder
from tfls.checking.catalog import RULES
from tfls.checking.findings import Finding
from tfls.review.pages import rule_page
from tfls.server.server import Server

_TAGS = {"unused": lsp.DiagnosticTag.Unnecessary, "deprecated": lsp.DiagnosticTag.Deprecated}
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "hint": lsp.DiagnosticSeverity.Hint,
}


def diagnostic(server: Server, finding: Finding) -> lsp.Diagnostic:
    documents = server.documents
    related = [
        lsp.DiagnosticRelatedInformation(documents.location(*place[:3]), text) for place, text in finding.related
    ]
    page = _page_uri(finding.rule)
    return lsp.Diagnostic(
        range=documents.range(*finding.location[:3]),
        message=finding.full_text,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=lsp.CodeDescription(page) if page else None,
        source="tfls",
        tags=[tag for word, tag in _TAGS.items() if word in finding.rule] or None,
        related_information=related or None,
    )


@functools.cache
def _page_uri(rule: str) -> str | None:
    """The page is written to the cache, so that the link needs no network and fits the installed version."""
    path, page = cache_folder("rules") / f"{rule}.md", rule_page(RULES[rule]).encode()
    try:
        if not path.is_file() or path.read_bytes() != page:
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(page)
            draft.replace(path)
    except OSError:
        return None
    return path.as_uri()
