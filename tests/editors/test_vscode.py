"""The built extension in real VS Code: code-server on loopback, driven through Chromium."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.server.samples import ESCAPED, LOSSY, VARIABLES
from tests.tools import ROOT, need, tool

VISITS = [
    {
        "file": "main.tf",
        "hint": "bool → string",
        "hover": "3:31",
        "completion": "2:22",
        "fix": "2:13",
        "fixed": "merge(",
    },
    {
        "file": "task.tf.json",
        "hint": ": list(string)",
        "hover": "4:8",
        "completion": "4:26",
        "fix": "5:30",
        "fixed": r"var.keys[\"db\"]",
    },
]


def test_the_lossy_and_the_escaping_fault(tmp_path):
    """One test, as starting the editor takes most of the time."""
    need(shutil.which("chromium"), "chromium")
    need((ROOT / "vscode-client/node_modules/playwright-core").exists(), "playwright-core (`npm ci`)")
    need((ROOT / "vscode-client/tfls.vsix").exists(), "tfls.vsix (`npm run package`)")
    folder = tmp_path / "project"
    folder.mkdir()
    for name, text in {"main.tf": LOSSY, "variables.tf": VARIABLES, "task.tf.json": ESCAPED}.items():
        (folder / name).write_text(text)
    options = {
        "codeServer": tool("code-server", "code-server"),
        "browserProgram": shutil.which("chromium"),
        "serverCommand": [sys.executable, "-m", "tfls"],
        "folder": folder,
        "home": tmp_path / "home",
        "visits": VISITS,
    }
    script = Path(__file__).with_name("vscode_user.cjs")
    command = [tool("code-server", "node"), script, json.dumps(options, default=str)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1200)
    assert run.returncode == 0, f"{run.stderr}\nSee {tmp_path}/home/failure.png"
    lossy, escaped = json.loads(run.stdout).values()

    assert lossy["status"].startswith("tfls: Terraform 1.")
    assert "disks: list(map(string)) = concat(" in lossy["hinted"]
    assert "local.disks: list(map(string))" in lossy["hover"] and "locked was bool" in lossy["hover"]
    assert set(lossy["completion"]) == {"plain", "guarded", "keys"}
    assert len(lossy["actions"]) >= 4
    assert "merge({ locked = false }, item)" in (folder / "main.tf").read_text()

    assert '"names": list(string)' in escaped["hinted"]
    assert "local.names: list(string)" in escaped["hover"]
    assert "keys" in escaped["completion"]
    assert (folder / "task.tf.json").read_text() == ESCAPED.replace(r"\\\"", r"\"")
