"""A server in this process, to be driven a step at a time."""

from lsprotocol import types as lsp

from tfls.server.checks import Checks
from tfls.server.server import Server
from tfls.server.workers import Workers


class Session:
    """A server with no client, whose published diagnostics are only counted."""

    def __init__(self, folder):
        self.server, self.published = Server(), 0
        self.server.protocol.client_capabilities = lsp.ClientCapabilities()
        self.server.text_document_publish_diagnostics = self._count
        self.server.engine.configure([folder], self.server.engine.overrides)
        self.server.phase = "running"
        self.workers = Workers(self.server)
        self.checks = Checks(self.server, self.workers)

    def write(self, path, text):
        self.checks.edited(self.server.documents.open(lsp.TextDocumentItem(path.as_uri(), "terraform", 1, text)))

    def close(self, path):
        self.checks.edited(self.server.documents.close(path.as_uri()))

    def settle(self):
        while self.checks.step():
            pass

    def _count(self, parameters):
        self.published += parameters.version is not None
