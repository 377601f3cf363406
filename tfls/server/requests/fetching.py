"""The command that fetches modules and providers. It runs programs that the workspace names, so it needs trust."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Callable
from pathlib import Path

from pygls.exceptions import JsonRpcInvalidParams, JsonRpcInvalidRequest

from tfls.ide.cursor import module_folder
from tfls.programs import fetching
from tfls.programs.terraform import Runner
from tfls.server.capabilities import FETCH
from tfls.server.checks import Checks
from tfls.server.progress import working
from tfls.server.requests.server import Server
from tfls.workspace.workspace import Workspace

_UNTRUSTED = "fetching runs the providers that the workspace names, so it needs the setting `trusted`"
_MOST_TOLD = 3


def register(server: Server, checks: Checks) -> None:
    @server.command(FETCH)
    async def on_fetch(*uris: str) -> dict[str, list[str]]:
        """For the modules of some documents, or with none for the whole workspace."""
        if not server.session.settings.is_trusted:
            raise JsonRpcInvalidRequest(_UNTRUSTED)
        try:
            report = await _fetch(server, [_folder_of(server, uri) for uri in uris])
        except OSError as error:
            raise JsonRpcInvalidRequest(f"cannot write to the cache: {error}") from error
        finally:
            checks.poll()
        missed = [f"could not fetch {one.what}: {one.reason}" for one in report.missed]
        for message in missed[:_MOST_TOLD]:
            server.client.tell(message)
        if more := missed[_MOST_TOLD:]:
            server.client.tell(f"{len(more)} more could not be fetched; `tfls fetch` lists them")
        return {"fetched": report.fetched, "missed": missed}


def _folder_of(server: Server, uri: object) -> Path:
    path = server.documents.path(uri) if isinstance(uri, str) else None
    if not (folder := path and module_folder(server.engine, path)):
        raise JsonRpcInvalidParams(f"{uri!r} is not the URI of a module's file")
    return folder


async def _fetch(server: Server, folders: list[Path]) -> fetching.Report:
    """On a thread of its own, with a copy of the buffers. It mostly waits, so it takes no turns with other work."""
    engine, runner, loop = server.engine, Runner(may_prompt=False), asyncio.get_running_loop()
    workspace = Workspace(engine.roots, engine.overrides, engine.rule_names, knows_all_callers=True)
    workspace.files.buffers.update(engine.files.buffers)
    result = concurrent.futures.Future[fetching.Report]()
    result.set_running_or_notify_cancel()

    def work(show: Callable[[str], None]) -> None:
        def tell(message: str) -> None:
            loop.call_soon_threadsafe(lambda: None if runner.is_stopped else show(message))

        try:
            chosen = folders or [folder for root in workspace.roots for folder in workspace.module_folders(root)]
            result.set_result(fetching.fetch([fetching.Scope(workspace, chosen)], runner, tell))
        except Exception as error:
            result.set_exception(error)

    with working(server.client, "Fetching", asyncio.current_task()) as show:
        threading.Thread(target=work, args=[show], daemon=True).start()
        try:
            return await asyncio.wrap_future(result)
        finally:
            runner.stop()
