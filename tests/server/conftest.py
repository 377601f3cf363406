import pytest_asyncio

from tests.server.editor import VS_CODE, Editor


@pytest_asyncio.fixture
async def start(tmp_path, monkeypatch, capfd):
    """Starts a server on a folder of files. The server must log no error, and must exit cleanly."""
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path.parent / "cache"))
    editors = []

    async def start_editor(files, profile=VS_CODE, folder="project", logs_errors=False, **options):
        editor = Editor(tmp_path / folder)
        editor.folder.mkdir(exist_ok=True)
        for name, text in files.items():
            editor.write(name, text)
        editors.append((editor, logs_errors))
        await editor.start(profile, **options)
        return editor

    yield start_editor
    for editor, logs_errors in editors:
        await editor.stop()
        assert editor.client._server.returncode == 0
        assert logs_errors or "Traceback" not in capfd.readouterr().err
