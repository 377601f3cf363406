"""What tfls leaves to terraform-ls or tofu-ls when it runs beside one, so that nothing shows twice."""

from lsprotocol import types as lsp

from tfls.checking.findings import Finding
from tfls.server.server import Server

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
_SHARED_RULES = ("syntax-error",)


def withdraw_shared_features(server: Server) -> None:
    """Must run before `initialize` is answered, since an editor asks which of two formatters to use."""
    server.is_companion = True
    for method in _SHARED_FEATURES:
        del server.protocol.fm.features[method]


def has_too(finding: Finding) -> bool:
    """The other server reads no template, and no expression in JSON."""
    return finding.rule in _SHARED_RULES and finding.location.path.suffix in (".tf", ".tofu", ".tfvars")
