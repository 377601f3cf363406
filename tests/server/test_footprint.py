"""What the server loads and keeps, counted in this process."""

import gc

import pytest
from lsprotocol import types as lsp

from tests.server.samples import LOSSY, VARIABLES
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover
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
        self.checks = Checks(self.server, Workers(self.server))

    def write(self, path, text):
        self.checks.edited(self.server.documents.open(lsp.TextDocumentItem(path.as_uri(), "terraform", 1, text)))

    def settle(self):
        while self.checks.step():
            pass

    def _count(self, parameters):
        self.published += parameters.version is not None


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_opening_loads_one_module_and_its_child_and_closing_unloads_them(project):
    call = 'module "m" {\n  source = "../child"\n}\n'
    made = project({"a/main.tf": call, "b/main.tf": call, "child/main.tf": VARIABLES, "other/main.tf": LOSSY})
    session, path = Session(made.folder), made.folder / "a/main.tf"
    session.write(path, call)
    session.settle()
    assert session.server.engine.loaded_characters == len(call + VARIABLES)
    session.checks.edited(session.server.documents.close(path.as_uri()))
    session.settle()
    assert session.server.engine.loaded_characters == 0


def test_a_result_that_an_edit_has_overtaken_is_not_published(project):
    folder = project(VARIABLES).folder
    session = Session(folder)
    for number in range(5):
        session.write(folder / "disks.tf", f"{LOSSY}# {number}\n")
        assert session.checks.step()
    assert session.published == 0
    session.settle()
    assert session.published == 1


def test_memory_is_flat_over_many_edits(project):
    folder = project(VARIABLES).folder
    session, path = Session(folder), folder / "disks.tf"

    def objects_after(numbers):
        for number in numbers:
            session.write(path, LOSSY.replace("false", f"{number} > 0"))
            session.settle()
            hover(cursor_at(session.server.engine, path, LOSSY.index("locks")))
        gc.collect()
        return len(gc.get_objects())

    warm = objects_after(range(400))
    assert objects_after(range(400, 1000)) < warm + 300
