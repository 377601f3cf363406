"""What tfls leaves to terraform-ls or tofu-ls when it runs beside one, so that nothing shows twice."""

import re

from lsprotocol import types as lsp

from tfls.checking.findings import Finding
from tfls.server.server import Server
from tfls.syntax.lexicon import NAME

_SHARED_FEATURES = (
    lsp.TEXT_DOCUMENT_FORMATTING,
    lsp.TEXT_DOCUMENT_RANGE_FORMATTING,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE,
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP,
    lsp.TEXT_DOCUMENT_DEFINITION,
    lsp.TEXT_DOCUMENT_REFERENCES,
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
    lsp.TEXT_DOCUMENT_DOCUMENT_LINK,
    lsp.WORKSPACE_SYMBOL,
)
_VARIABLE_OR_LOCAL = re.compile(rf"(?:var|local)\.{NAME}")
_SHARED_RULES = (
    "syntax-error",
    "unknown-argument",
    "missing-argument",
    "block-or-argument",
    "repeated-block",
    "deprecated",
)


def withdraw_shared_features(server: Server) -> None:
    """Must run before `initialize` is answered, since an editor asks which of two formatters to use."""
    server.is_companion = True
    for method in _SHARED_FEATURES:
        del server.protocol.fm.features[method]


def has_too(finding: Finding, text: str) -> bool:
    """The other server reads no template and no expression in JSON, and resolves only variables and locals."""
    place = finding.location
    is_undeclared = finding.rule == "unknown-reference" and _VARIABLE_OR_LOCAL.fullmatch(text, place.start, place.end)
    return bool(finding.rule in _SHARED_RULES or is_undeclared) and place.path.suffix in (".tf", ".tofu", ".tfvars")
