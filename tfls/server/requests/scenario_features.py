"""Requests of our own: which inputs hover shows values for, and a value and its type in full."""

import functools
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from tfls.ide.cursor import module_folder
from tfls.ide.hover import whole_text
from tfls.ide.scenarios import ScenarioChoice
from tfls.inference.modules.module import Module
from tfls.server.checks import Checks
from tfls.server.requests.server import Server
from tfls.server.requests.workers import Snapshot, Workers

SCENARIO = "tfls/scenario"
SCENARIOS = "tfls/scenarios"
CHOOSE_SCENARIO = "tfls/chooseScenario"
WHOLE_VALUE = "tfls/wholeValue"


def register(server: Server, checks: Checks, workers: Workers) -> None:
    @server.feature(SCENARIO)
    def on_scenario(params: Any) -> dict[str, str] | None:
        module = _module_of(server, params)
        current = module and server.scenarios.current(module)
        return {"name": current.name, "description": current.description} if current else None

    @server.feature(SCENARIOS)
    async def on_scenarios(params: Any) -> list[dict[str, str]]:
        module = _module_of(server, params)
        if not module:
            return []
        offered = functools.partial(_offered, module.environment.folder)
        return await workers.run("Reading the callers", offered, outlasts_edits=True)

    @server.feature(CHOOSE_SCENARIO)
    async def on_choose_scenario(params: Any) -> None:
        names, name = [scenario["name"] for scenario in await on_scenarios(params)], getattr(params, "name", None)
        module = _module_of(server, params)
        if not module or name not in names:
            raise JsonRpcInvalidParams(f"there is no scenario {name!r} here, only: {', '.join(names)}")
        server.scenarios.chosen[module.environment.folder] = str(name)
        checks.refresh_hints()

    @server.feature(WHOLE_VALUE)
    def on_whole_value(params: Any) -> str | None:
        try:
            document = lsp.TextDocumentIdentifier(params.textDocument.uri)
            position = lsp.Position(params.position.line, params.position.character)
        except (AttributeError, TypeError, ValueError):
            raise JsonRpcInvalidParams("expected `textDocument` and `position`, as for a hover") from None
        cursor = server.cursor(document, position)
        return whole_text(cursor, server.scenarios) if cursor else None


def _offered(folder: Path, snapshot: Snapshot) -> list[dict[str, str]]:
    offered = ScenarioChoice(snapshot.engine).offered(snapshot.engine.as_deployed(folder))
    return [{"name": scenario.name, "description": scenario.description} for scenario in offered]


def _module_of(server: Server, params: Any) -> Module | None:
    uri = getattr(params, "uri", None)
    path = server.documents.path(uri) if isinstance(uri, str) else None
    folder = module_folder(server.engine, path) if path else None
    return server.engine.as_deployed(folder) if folder and server.engine.is_module(folder) else None
