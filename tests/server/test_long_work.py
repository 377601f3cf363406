"""Long work holds nothing else up. These go by the order of events, never by the clock."""

import asyncio
import threading

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.server.samples import LOSSY, VARIABLES
from tests.server.session import Session
from tfls.server import steps
from tfls.server.lifecycle import Lifecycle

pytestmark = pytest.mark.asyncio
COMMON = 'variable "name" {\n  default = "x"\n}\noutput "id" {\n  value = var.name\n}\n'
CALLERS = {f"c{n}/main.tf": f'module "m" {{\n  source = "../common"\n  name   = "c{n}"\n}}\n' for n in range(150)}


class Endless:
    """Work that goes on inside an overlay until it is stopped, or told to finish."""

    def __init__(self, path):
        self.path = path
        self.has_begun, self.may_finish, self.has_ended = (threading.Event() for _ in range(3))

    def __call__(self, snapshot):
        try:
            with snapshot.engine.files.overlay({self.path: "# what if"}):
                self.has_begun.set()
                while not self.may_finish.wait(0.001):
                    snapshot.engine.module(self.path.parent)
                return "finished"
        finally:
            self.has_ended.set()

    async def begin(self, session):
        task = asyncio.create_task(session.workers.run("Working", self))
        assert await asyncio.to_thread(self.has_begun.wait, 60)
        return task


@pytest.fixture
def opened(project, tmp_path, monkeypatch):
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path / "cache"))
    folder = project({"main.tf": LOSSY, "variables.tf": VARIABLES}).folder
    session = Session(folder)
    session.write(folder / "main.tf", LOSSY)
    return session, folder / "main.tf"


async def test_a_hover_is_answered_before_the_long_requests_that_came_first(start):
    editor = await start({"common/main.tf": COMMON, **CALLERS})
    editor.open("common/main.tf")
    document, place = editor.document("common/main.tf"), editor.at("common/main.tf", "name")
    requests = [
        editor.client.text_document_references_async(lsp.ReferenceParams(lsp.ReferenceContext(False), document, place)),
        editor.client.text_document_rename_async(lsp.RenameParams(document, place, "label")),
        editor.actions("common/main.tf", "name"),
        editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams("module.m")),
        editor.hover("common/main.tf", "var.‸name"),
    ]
    tasks = list(map(asyncio.create_task, requests))
    first, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    assert tasks[-1] in first
    references, renaming, actions, symbols, _ = await asyncio.gather(*tasks)
    assert (len(references), len(renaming.document_changes), len(symbols)) == (151, 151, 150)
    assert actions[0].title.startswith("Add ")


async def test_the_overlay_of_long_work_is_seen_by_no_other_request(opened):
    session, path = opened
    task = await (work := Endless(path)).begin(session)
    session.settle()
    assert "lossy-conversion" in [finding.rule for finding in session.checks.findings_in(path)]
    assert await session.workers.run("Reading", lambda snapshot: snapshot.engine.files.read(path)) == LOSSY
    work.may_finish.set()
    assert await task == "finished"


async def test_cancelled_work_stops(opened):
    session, path = opened
    (await (work := Endless(path)).begin(session)).cancel()
    assert await asyncio.to_thread(work.has_ended.wait, 60)
    assert await session.workers.run("Reading", lambda snapshot: snapshot.engine.files.read(path)) == LOSSY


async def test_an_edit_ends_long_work_with_an_error_and_opening_a_file_does_not(opened):
    session, path = opened
    task = await (work := Endless(path)).begin(session)
    session.write(path.with_name("variables.tf"), VARIABLES)
    work.may_finish.set()
    assert await task == "finished"
    task = await (work := Endless(path)).begin(session)
    session.write(path, f"\n{LOSSY}")
    with pytest.raises(JsonRpcException) as raised:
        await task
    assert raised.value.code == lsp.LSPErrorCodes.ContentModified
    assert await asyncio.to_thread(work.has_ended.wait, 60)


async def test_long_work_shows_progress_with_a_button_that_cancels_it(opened):
    (session, path), shown, has_shown = opened, [], asyncio.Event()
    client = session.server.client
    client.capabilities = {"window": {"workDoneProgress": True}}
    client.notify = lambda _, parameters: (shown.append(parameters), has_shown.set())
    task = await Endless(path).begin(session)
    await has_shown.wait()
    assert (shown[0]["value"]["title"], shown[0]["value"]["cancellable"]) == ("Working", True)
    Lifecycle(session.server, session.checks).notified("window/workDoneProgress/cancel", {"token": shown[0]["token"]})
    with pytest.raises(asyncio.CancelledError):
        await task
    assert shown[-1]["value"]["kind"] == "end"


async def test_a_check_that_an_edit_interrupts_gives_the_findings_of_the_new_text(opened, monkeypatch):
    session, path = opened
    monkeypatch.setattr(steps, "_STEP_SECONDS", 0)
    survey = session.checks.survey(path.parent, findings := [])
    for _ in zip(range(40), survey, strict=False):
        assert findings == []
    session.write(path, "locals {\n  a = nope.a.b\n}\n")
    assert len(list(survey)) > 40
    assert [finding.rule for finding in findings if finding.severity == "error"] == ["unknown-reference"]
    assert "lossy-conversion" not in [finding.rule for finding in findings]
