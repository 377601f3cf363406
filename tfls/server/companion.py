"""What tfls leaves to terraform-ls or tofu-ls when it runs beside one, so that nothing shows twice."""

import re

from tfls.checking.findings import Finding
from tfls.syntax.lexicon import NAME

SHARED_CAPABILITIES = (
    "definitionProvider",
    "documentFormattingProvider",
    "documentLinkProvider",
    "documentRangeFormattingProvider",
    "documentSymbolProvider",
    "referencesProvider",
    "semanticTokensProvider",
    "signatureHelpProvider",
    "workspaceSymbolProvider",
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


def has_too(finding: Finding, text: str) -> bool:
    """The other server reads no template and no expression in JSON, and resolves only variables and locals."""
    place = finding.location
    is_undeclared = finding.rule == "unknown-reference" and _VARIABLE_OR_LOCAL.fullmatch(text, place.start, place.end)
    return bool(finding.rule in _SHARED_RULES or is_undeclared) and place.path.suffix in (".tf", ".tofu", ".tfvars")
