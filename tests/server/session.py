"""A server in this process, to be driven a step at a time."""

import io

from tfls.server import session
from tfls.server.checks import Checks
from tfls.server.client import Client
from tfls.server.requests.workers import Workers


class Session:
    """A server with no client, whose published diagnostics are only counted."""

    def __init__(self, folder):
        self.server, self.published = session.Session(Client(io.BytesIO())), 0
        self.server.client.notify = self._count
        self.server.engine.configure([folder], self.server.engine.overrides)
        self.server.phase = "running"
        self.checks = Checks(self.server)
        self.workers = Workers(self.server)

    def write(self, path, text):
        self.checks.edited(self.server.documents.open(path.as_uri(), 1, text))

    def close(self, path):
        self.checks.edited(self.server.documents.close(path.as_uri()))

    def settle(self):
        while self.checks.step():
            pass

    def _count(self, method, parameters):
        self.published += "version" in parameters
