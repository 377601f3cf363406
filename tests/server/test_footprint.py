"""What the server loads and keeps, counted in this process."""

import gc
import math
import weakref

import pytest
from lsprotocol import types as lsp
from pygls.capabilities import ServerCapabilitiesBuilder

from tests.server.samples import LOSSY, VARIABLES
from tests.server.session import Session
from tfls.checking.checker import check_steps
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover
from tfls.interning import sweep_interned
from tfls.server import checks, garbage
from tfls.server.capabilities import capabilities
from tfls.server.requests.routing import Router
from tfls.workspace.caller_index import CallerIndex


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path / "cache"))


def test_what_is_offered_before_the_handlers_are_loaded_is_what_they_answer(tmp_path):
    session = Session(tmp_path)
    server = Router(session.server, session.checks).server
    features, sync = server.protocol.fm, lsp.TextDocumentSyncKind.Incremental
    options = dict.fromkeys(
        filter(lambda name: "semanticTokens" in name, features.features), lsp.SemanticTokensLegend([], [])
    )
    built = ServerCapabilitiesBuilder(
        lsp.ClientCapabilities(), set(features.features), options, [*features.commands], sync
    )
    assert set(capabilities(session.server)) == set(server.converter.unstructure(built.build()))


def test_opening_loads_one_module_and_its_child_and_closing_unloads_them(project):
    call = 'module "m" {\n  source = "../child"\n}\n'
    made = project({"a/main.tf": call, "b/main.tf": call, "child/main.tf": VARIABLES, "other/main.tf": LOSSY})
    session, path = Session(made.folder), made.folder / "a/main.tf"
    session.write(path, call)
    session.settle()
    assert session.server.engine.loaded_characters == len(call + VARIABLES)
    session.close(path)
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


def test_a_save_checks_only_the_callers_of_its_module(project, monkeypatch):
    callers = {f"calls_{name}/main.tf": f'module "m" {{ source = "../{name}" }}\n' for name in "ab"}
    made = project({"a/main.tf": "", "b/main.tf": "# b\n"} | callers)
    session, path, checked = Session(made.folder), made.folder / "a/main.tf", []
    session.write(made.folder / "b/main.tf", "# b\n")
    monkeypatch.setattr(checks, "check_steps", lambda *given: checked.append(given[1].name) or check_steps(*given))
    for text in ("# 1\n", "# 22\n", "# 333\n"):
        session.write(path, text)
        session.settle()
        checked.clear()
        path.write_text(text)
        session.checks.saved(path)
        session.checks.poll()
        session.settle()
    assert checked == ["calls_a"]


def test_a_keystroke_looks_at_the_disk_in_its_own_folder_and_a_pause_everywhere(project):
    text = 'module "m" {\n  source = "../child"\n  name   = local.name\n}\n'
    made = project(
        {"a/main.tf": text, "a/locals.tf": "locals {\n  name = 1\n}\n", "child/main.tf": 'variable "name" {}\n'}
    )
    session, path = Session(made.folder), made.folder / "a/main.tf"

    def errors_after_typing(comment):
        session.write(path, f"{text}# {comment}\n")
        session.settle()
        return sum(finding.severity == "error" for finding in session.checks.findings_in(path))

    assert errors_after_typing(1) == 0
    (made.folder / "a/locals.tf").write_text("")
    assert errors_after_typing(2) == 1
    (made.folder / "child/main.tf").write_text('variable "other" {\n  default = 1\n}\n')
    assert errors_after_typing(3) == 1
    session.checks.idle()
    assert errors_after_typing(4) == 2


def test_memory_is_flat_over_many_edits(project):
    folder = project(VARIABLES).folder
    session, path = Session(folder), folder / "disks.tf"

    def objects_after(numbers):
        for number in numbers:
            session.write(path, LOSSY.replace("false", f"{number} > 0"))
            session.settle()
            hover(cursor_at(session.server.engine, path, LOSSY.index("locks")))
        sweep_interned()
        gc.collect()
        return len(gc.get_objects())

    warm = objects_after(range(400))
    assert objects_after(range(400, 1000)) < warm + 300


def test_a_module_that_is_closed_is_collected_without_waiting_for_python(project):
    folder = project(VARIABLES).folder
    session, path = Session(folder), folder / "disks.tf"
    session.write(path, LOSSY)
    session.settle()
    module = weakref.ref(session.server.engine.module(folder))
    session.close(path)
    session.settle()
    assert module() is None


@pytest.mark.parametrize(
    ("seconds", "spare_blocks", "is_collected"),
    [(math.inf, 10**9, False), (0, 10**9, True), (math.inf, -(10**9), True)],
)
def test_a_collection_waits_for_the_client_to_be_silent_unless_there_is_too_much_garbage(
    project, monkeypatch, seconds, spare_blocks, is_collected
):
    collections = []
    monkeypatch.setattr(garbage, "collect_garbage", lambda: collections.append(None))
    monkeypatch.setattr(garbage, "_SILENT_SECONDS", seconds)
    monkeypatch.setattr(garbage, "_MOST_PUT_OFF_BLOCKS", spare_blocks)
    folder = project(VARIABLES).folder
    session, path = Session(folder), folder / "disks.tf"
    session.server.garbage.put_off()
    session.write(path, LOSSY)
    session.settle()
    session.close(path)
    session.settle()
    assert bool(collections) == is_collected
    monkeypatch.setattr(garbage, "_SILENT_SECONDS", 0)
    session.checks.idle()
    assert collections


def test_a_changed_file_has_only_its_own_module_searched_for_calls_again(project):
    call = 'module "m" {\n  source = "../child"\n}\n'
    made = project({"a/main.tf": call, "b/main.tf": "", "child/main.tf": ""})
    engine, (a, b, child) = made.workspace, (made.folder / name for name in ("a", "b", "child"))
    assert engine.calls.callers(child) == [a]
    (a / "main.tf").write_text("# no call")
    (b / "main.tf").write_text(call)
    engine.files.poll()
    engine.forget_callers([a / "main.tf", b / "main.tf"])
    assert (list(engine.index_callers()), engine.calls.callers(child)) == ([], [b])
    assert not engine.ask_index(CallerIndex.is_shared, child / "main.tf")


def test_closed_modules_are_unloaded_even_if_the_client_never_pauses(project, monkeypatch):
    monkeypatch.setattr(checks, "_MOST_SPARE_CHARACTERS", 2 * len(VARIABLES))
    made = project({f"m{number}/main.tf": VARIABLES for number in range(12)})
    session = Session(made.folder)
    for number in range(12):
        session.write(path := made.folder / f"m{number}/main.tf", VARIABLES)
        while session.published <= number:
            session.checks.step()
        session.close(path)
    assert session.server.engine.loaded_characters <= 4 * len(VARIABLES)
