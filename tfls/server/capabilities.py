"""What the server says that it can do. It says so before the handlers in `requests/` are loaded."""

from typing import get_args

from tfls.ide.semantic_tokens import Role
from tfls.server import companion
from tfls.server.client import Client, Json
from tfls.server.session import Session

QUICK_FIX = "quickfix"
REWRITE = "refactor.rewrite"
EXTRACT = "refactor.extract"
INLINE = "refactor.inline"
FIX_ALL = "source.fixAll.tfls"
ACTION_KINDS = (QUICK_FIX, REWRITE, EXTRACT, INLINE, FIX_ALL)
CHECK_WORKSPACE = "tfls.check"
APPLY_EDIT = "tfls.apply"
FETCH = "tfls.fetch"
ROLES = get_args(Role)

_INCREMENTAL = 2


def capabilities(session: Session) -> Json:
    prepares_rename = session.client.supports("textDocument.rename.prepareSupport")
    legend = {"tokenTypes": ROLES, "tokenModifiers": ["declaration"]}
    actions = {"codeActionKinds": ACTION_KINDS, "resolveProvider": True}
    commands = [CHECK_WORKSPACE, FETCH] + ([] if takes_action_literals(session.client) else [APPLY_EDIT])
    offered = {
        "positionEncoding": session.documents.encoding,
        "textDocumentSync": {"openClose": True, "change": _INCREMENTAL, "save": True},
        "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
        "codeActionProvider": actions if takes_action_literals(session.client) else True,
        "codeLensProvider": {"resolveProvider": False},
        "completionProvider": {"triggerCharacters": [".", '"', "/"]},
        "definitionProvider": True,
        "documentFormattingProvider": True,
        "documentHighlightProvider": True,
        "documentLinkProvider": {"resolveProvider": False},
        "documentRangeFormattingProvider": True,
        "documentSymbolProvider": True,
        "executeCommandProvider": {"commands": commands},
        "foldingRangeProvider": True,
        "hoverProvider": True,
        "inlayHintProvider": {"resolveProvider": False},
        "referencesProvider": True,
        "renameProvider": {"prepareProvider": True} if prepares_rename else True,
        "selectionRangeProvider": True,
        "semanticTokensProvider": {"legend": legend, "range": True, "full": True},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "workspaceSymbolProvider": {"resolveProvider": False},
    }
    withheld = companion.SHARED_CAPABILITIES if session.is_companion else ()
    return {name: offer for name, offer in offered.items() if name not in withheld}


def takes_action_literals(client: Client) -> bool:
    return client.supports("textDocument.codeAction.codeActionLiteralSupport") is not None
