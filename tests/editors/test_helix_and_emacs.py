"""Helix and Emacs, set up by the very files that the docs give, show a finding and format a file."""

import os
import re
import select
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest

from tests.tools import ROOT, tool

# An output, so that no hint about an unread local stands beside the one finding.
NEVER_EQUAL = 'output "empty" {\n  value = tolist(["a"]) == []\n}\n'
_PATIENCE_SECONDS = 60
_TERMINAL_CODE = re.compile(rb"\x1b\[[0-9;:?<>]*[ -/]*[@-~]")


@pytest.fixture
def session(tmp_path):
    (tmp_path / "main.tf").write_text(NEVER_EQUAL.replace("  value = ", "value="))
    homes = {f"XDG_{name}_HOME": str(tmp_path / ".home") for name in ("CACHE", "CONFIG", "DATA")}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return {"cwd": tmp_path, "env": os.environ | homes | {"PATH": path, "HOME": str(tmp_path), "TERM": "xterm"}}


def test_emacs(session, tmp_path):
    script = Path(__file__).with_name("emacs_user.el")
    command = [tool("emacs", "emacs"), "--batch", "-l", ROOT / "docs/eglot.el", "-l", script]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **session)
    assert (run.returncode, "impossible-comparison" in run.stdout) == (0, True), run.stderr
    assert (tmp_path / "main.tf").read_text() == NEVER_EQUAL


def test_helix(session, tmp_path):
    program = tool("helix", "hx")
    import pty
    import termios

    (tmp_path / ".home/helix").mkdir(parents=True)
    shutil.copy(ROOT / "docs/helix.toml", tmp_path / ".home/helix/languages.toml")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (30, 120))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    helix = subprocess.Popen([program, "main.tf"], start_new_session=True, **streams, **session)

    def press_until(keys, is_done):
        shown, deadline = b"", time.monotonic() + _PATIENCE_SECONDS
        while not is_done(_TERMINAL_CODE.sub(b"", shown)):
            assert time.monotonic() < deadline, shown[-2000:]
            if select.select([screen], [], [], 1)[0]:
                shown += os.read(screen, 65536)
            else:
                os.write(screen, keys)

    def is_saved(_):
        try:
            return (tmp_path / "main.tf").read_text() == NEVER_EQUAL
        except FileNotFoundError:  # Helix moves the file aside while it writes.
            return False

    try:
        # Helix draws only the cells that change, which can tear a word apart.
        press_until(b"]D:redraw\r", lambda shown: b"impossible-comparison" in shown)
        press_until(b":format\r:write\r", is_saved)
    finally:
        helix.terminate()
        os.close(screen)
        os.close(terminal)
        helix.wait()
