"""The handler of code lenses. It shares hover's evaluation, so it works in steps on the main thread."""

import asyncio

from lsprotocol import types as lsp

from tfls.ide.instance_lenses import lens_steps
from tfls.server.checks import Checks
from tfls.server.requests.server import Server
from tfls.server.requests.workers import content_modified
from tfls.server.steps import restarting

_SECONDS_BETWEEN_LOOKS = 0.02


def register(server: Server, checks: Checks) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
    async def on_code_lens(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        """Diagnostics, and the requests that follow an edit, go first."""
        if not (path := server.documents.path(params.text_document.uri)):
            return []
        version = server.documents.version(path)
        steps = restarting(server.engine, lambda: lens_steps(server.scenarios, path))
        while server.documents.version(path) == version:
            if checks.is_urgent() or checks.seconds_to_wait() > 0:
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                continue
            try:
                next(steps)
            except StopIteration as done:
                return [
                    lsp.CodeLens(server.places.range(path, place.start, place.end), lsp.Command(title, ""))
                    for place, title in done.value
                ]
            await asyncio.sleep(0)
        raise content_modified()
