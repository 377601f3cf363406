"""Hands each request to its handler."""

import logging

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tfls.server.checks import Checks
from tfls.server.client import Json
from tfls.server.requests import (
    actions,
    completion,
    fetching,
    formatting,
    language_features,
    lenses,
    reading_features,
    scenario_features,
    searches,
    status,
    type_features,
)
from tfls.server.requests.comparing import Comparing
from tfls.server.requests.server import Server
from tfls.server.requests.workers import Workers
from tfls.server.session import Session


class Router:
    def __init__(self, session: Session, checks: Checks) -> None:
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
        self.server = server = Server(session)
        workers = Workers(session)
        type_features.register(server)
        language_features.register(server)
        completion.register(server)
        reading_features.register(server)
        formatting.register(server)
        searches.register(server, workers)
        scenario_features.register(server, checks, workers)
        lenses.register(server, checks)
        status.register(server, checks, workers)
        fetching.register(server, checks)
        actions.register(server, checks, workers, Comparing(session, checks))

    def handle(self, message: Json) -> None:
        """A request, or its cancellation."""
        if "id" in message and not self._is_a_request(message["method"]):
            reason = f"there is no request `{message['method']}`"
            self.server.client.refuse(message, lsp.ErrorCodes.MethodNotFound, reason)
            return
        try:
            structured = self.server.protocol.structure_message(message)
        except JsonRpcException:
            reason = f"the parameters of `{message['method']}` are not valid"
            self.server.client.refuse(message, lsp.ErrorCodes.InvalidParams, reason)
        else:
            self.server.protocol.handle_message(structured)

    def _is_a_request(self, method: str) -> bool:
        """pygls would take one that is named as a notification for that, and never answer."""
        return method in self.server.protocol.fm.features or method == lsp.WORKSPACE_EXECUTE_COMMAND


def _is_fault(record: logging.LogRecord) -> bool:
    """Not a request that is refused with a reason, such as an unsafe rename, nor one that is cancelled too late."""
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return not is_refusal and not str(record.msg).startswith("Cancel notification for unknown")
