"""The built extension in real VS Code: code-server on loopback, driven through Chromium."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors.repository import make_repository
from tests.server.samples import ESCAPED, LOSSY, NEVER_EQUAL, NEW_MODULE, UNTYPED, VARIABLES, ZONES
from tests.tools import ROOT, need, tool
from tfls import __version__

VISITS = [
    {
        "file": "faults/main.tf",
        "hint": "bool → string",
        "hover": "3:31",
        "completion": "2:22",
        "fix": "2:13",
        "fixed": "merge(",
    },
    {
        "file": "faults/task.tf.json",
        "hint": ": list(string)",
        "hover": "4:8",
        "completion": "4:26",
        "fix": "5:30",
        "fixed": r"var.keys[\"db\"]",
    },
]


SERVER = [sys.executable, "-m", "tfls"]
STATUS, PROBLEMS, TOAST = '[id="tfls.tfls.status"]', ".markers-panel .monaco-list-row", ".notification-toast"
FILES = {
    "faults/main.tf": LOSSY,
    "faults/variables.tf": VARIABLES,
    "faults/task.tf.json": ESCAPED,
    "caller/main.tf": 'module "child" {\n  source = "../child"\n}\noutput "o" {\n  value = module.child.size\n}\n',
    "child/outputs.tf": 'output "size" {\n  value = 1\n}\n',
    "child/.terraform-version": "1.9.8",
    "caller/pool.tf": UNTYPED,
    "caller/zones.tf": ZONES,
    "caller/prod.tfvars": 'cidr = "10.9.0.0/16"\n',
    "new/main.tf": "",
    "unopened/never.tf": NEVER_EQUAL,
}
WRITING_A_MODULE = [
    ["open", "new/main.tf"],
    ["until", STATUS, "Terraform"],
    ["type", "vari"], ["accept", "variable"], ["type", "vpc\t"], ["type", "str"], ["accept", "string"],
    ["press", "Escape"], ["press", "Control+End"],
    ["type", "\n\nreso"], ["accept", "resource"], ["type", "aws_subnet"], ["accept", "aws_subnet"],
    ["type", "main\tvar."], ["accept", "vpc"],
    ["type", "\ncidr_bl"], ["accept", "cidr_block"], ["type", '"10.0.0.0/24"'],
    ["press", "Escape"], ["press", "Control+End"],
    ["type", "\n\noutp"], ["accept", "output"], ["type", "arn\taws_subnet.main.ar"], ["accept", "arn"],
    ["press", "Escape"], ["press", "Control+End"], ["press", "Enter"],
    ["command", "Format Document"], ["untilLine", "  vpc_id     = var.vpc"],
    ["save"],
]  # fmt: skip
FOLLOWING_A_CHECKOUT = [
    ["open", "child/outputs.tf"],
    ["until", STATUS, "1.9.8"],
    ["command", "Problems: Focus on Problems View"],
    ["git", "checkout", "renamed"],
    ["until", PROBLEMS, "size"],
    ["until", STATUS, "1.5.7"],
    ["read", "problems on the branch", PROBLEMS],
    ["git", "checkout", "-"],
    ["untilNo", PROBLEMS, "size"],
]
CHECKING_THE_WORKSPACE = [
    ["command", "tfls: Check the Whole Workspace"],
    ["until", TOAST, "tfls found"],
    ["read", "summary", f"{TOAST} .notification-list-item-message"],
    ["until", PROBLEMS, "impossible-comparison"],
    ["read", "problems", PROBLEMS],
    ["click", f"{PROBLEMS} a", "impossible-comparison"],
    ["until", ".tab", "Preview impossible-comparison.md"],
    ["read", "tabs", ".tab"],
]
SCENARIO, HOVER = '[id="tfls.tfls.scenario"]', ".monaco-hover:visible"
CHOOSING_A_SCENARIO = [
    ["open", "caller/zones.tf"],
    ["click", SCENARIO, "defaults"],
    ["click", ".quick-input-list .monaco-list-row", "prod.tfvars"],
    ["until", SCENARIO, "prod.tfvars"],
    ["open", "caller/zones.tf"],
    ["summon", "2:11", ["Control+k", "Control+i"], f"{HOVER} .monaco-tokenized-source"],
    ["read", "value", HOVER],
    ["command", "tfls: Open the Whole Value and Type"],
    ["until", ".view-line", "10.9.20.0/24"],
    ["command", "View: Revert and Close Editor"],
]
WRITING_A_TYPE = [
    ["open", "caller/pool.tf"],
    ["summon", "1:12", ["Control+."], '.action-widget .monaco-list-row.focused:has-text("Write the type")'],
    ["press", "Enter"],
    ["until", ".view-line", "optional(number, 3)"],
    ["save"],
]
REPAIRING_THE_SETTING = [
    ["open", "child/outputs.tf"],
    ["useServer", ["no-such-tfls"]],
    ["until", TOAST, "does not work"],
    ["read", "advice", TOAST],
    ["useServer", SERVER],
    ["untilNo", TOAST, "does not work"],
    ["until", STATUS, "1.9.8"],
]
BUTTON = f"{TOAST} .monaco-button"
ACCEPTING_A_STALE_OFFER = [
    ["useServer", []],
    ["until", TOAST, "was not found"],
    ["read", "buttons", f'{TOAST}:has-text("was not found") .monaco-button'],
    ["useServer", SERVER],
    ["until", STATUS, "1.9.8"],
    ["click", BUTTON, "Set up the server"],
    ["until", TOAST, "running already"],
    ["read", "after a stale offer", TOAST],
]
SETTING_UP_A_SERVER = [
    ["useServer", []],
    ["click", BUTTON, "Set up the server"],
    ["until", TOAST, "Setting up"],
    ["untilNo", TOAST, "Setting up", 600_000],
    ["until", STATUS, "1.9.8"],
]
FAILING_AND_RETRYING = [
    ["constrainPip", "tfls==0"],
    ["command", "tfls: Set Up the Server"],
    ["until", TOAST, "could not be set up"],
    ["untilNo", TOAST, "Setting up"],
    ["read", "failure", TOAST],
    ["read", "status after the failure", STATUS],
    ["constrainPip", ""],
    ["click", f"{TOAST} a", "Try again"],
    ["click", f'{TOAST}:has-text("Setting up") .monaco-button', "Cancel"],
    ["untilNo", TOAST, "Setting up"],
    ["command", "Notifications: Show Notifications"],
    ["until", ".notifications-center.visible", "otifications"],
    ["read", "after the retry", ".notifications-center .notification-list-item-message"],
]


def _path_without_tfls(home):
    """It starts with the Python that this environment was made from."""
    (home / "bin").mkdir(parents=True)
    (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    others = (entry for entry in os.get_exec_path() if not shutil.which("tfls", path=entry))
    return os.pathsep.join([str(home / "bin"), *others])


def use_vs_code(folder, home, steps):
    need(shutil.which("chromium"), "chromium")
    need((ROOT / "vscode-client/node_modules/playwright-core").exists(), "playwright-core (`npm ci`)")
    need((ROOT / "vscode-client/tfls.vsix").exists(), "tfls.vsix (`npm run package`)")
    options = {
        "codeServer": tool("code-server", "code-server"),
        "browserProgram": shutil.which("chromium"),
        "serverCommand": SERVER,
        "searchPath": _path_without_tfls(home),
        "folder": folder,
        "home": home,
        "steps": steps,
    }
    script = Path(__file__).with_name("vscode_user.cjs")
    command = [tool("code-server", "node"), script, json.dumps(options, default=str)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1200)
    assert run.returncode == 0, f"{run.stderr}\nSee {home}/failure.png"
    return json.loads(run.stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    renamed = {"child/outputs.tf": 'output "length" {\n  value = 1\n}\n', "child/.terraform-version": "1.5.7"}
    make_repository(folder, FILES, renamed=renamed)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def seen(folder, home):
    """One session for all the tests, as starting the editor takes most of the time."""
    steps = [*(["visit", visit] for visit in VISITS), *WRITING_A_MODULE, *CHOOSING_A_SCENARIO, *WRITING_A_TYPE]
    steps += [*FOLLOWING_A_CHECKOUT, *CHECKING_THE_WORKSPACE, *REPAIRING_THE_SETTING]
    steps += [*ACCEPTING_A_STALE_OFFER, *SETTING_UP_A_SERVER, *FAILING_AND_RETRYING]
    return use_vs_code(folder, home, steps)


def test_a_module_is_written_from_an_empty_file(seen, folder):
    assert (folder / "new/main.tf").read_text() == NEW_MODULE


def test_hover_shows_the_value_for_the_scenario_of_the_status_bar(seen):
    [hover] = seen["value"]
    assert "With prod.tfvars" in hover and '"10.9.0.0/24"' in hover and "10.9.20" not in hover


def test_a_code_action_writes_the_type_that_the_uses_call_for(seen, folder):
    assert "  type = object({\n    max_size = optional(number, 3)\n  })\n" in (folder / "caller/pool.tf").read_text()


def test_a_checkout_reaches_a_closed_caller(seen):
    rows = seen["problems on the branch"]
    [problem] = [row for file, row in itertools.pairwise(rows) if file.startswith("main.tfcaller")]
    assert "'size'" in problem


def test_a_workspace_check_fills_the_problems_panel(seen):
    assert any(summary.endswith("in 5 modules.") for summary in seen["summary"])
    assert any("a 'list(string)' never equals" in row for row in seen["problems"])
    assert not any("`" in row for row in seen["problems"])


def test_a_rule_page_opens_beside_the_file(seen):
    assert len(seen["tabs"]) > 1 and seen["tabs"][-1].startswith("Preview")


def test_a_wrong_server_command_is_to_be_corrected(seen):
    [advice] = [text for text in seen["advice"] if "does not work" in text]
    assert "Correct it" in advice and "pipx" not in advice


def test_accepting_the_offer_is_a_button(seen):
    assert seen["buttons"] == ["Set up the server", "Try again"]


def test_a_stale_offer_sets_nothing_up(seen):
    assert not any("Setting up" in text for text in seen["after a stale offer"])


def test_a_failed_set_up_leaves_the_server_running(seen):
    assert any("could not be set up: ERROR" in text for text in seen["failure"])
    assert seen["status after the failure"] == ["tfls: Terraform 1.9.8"]


def test_a_retry_clears_the_error(seen):
    left = seen["after the retry"]
    assert any("running already" in text for text in left)
    assert not any("could not be set up" in text or "was not found" in text for text in left)


def test_the_extension_sets_up_a_server_of_its_own(seen, home):
    [server] = home.glob("data/User/globalStorage/tfls.tfls/server-*/bin/tfls")
    assert subprocess.check_output([server, "--version"], text=True) == f"tfls {__version__}\n"
    assert json.loads((ROOT / "vscode-client/package.json").read_text())["version"] == __version__


def test_the_lossy_and_the_escaping_fault(seen, folder):
    lossy, escaped, folder = seen["faults/main.tf"], seen["faults/task.tf.json"], folder / "faults"
    assert lossy["status"].startswith("tfls: Terraform 1.")
    assert "disks = concat(" in lossy["hinted"] and ": list(map(string))" in lossy["hinted"]
    assert "local.disks: list(map(string))" in lossy["hover"] and "locked was bool" in lossy["hover"]
    assert set(lossy["completion"]) == {"plain", "guarded", "keys"}
    assert len(lossy["actions"]) >= 4
    assert "merge({ locked = false }, item)" in (folder / "main.tf").read_text()

    assert '"names": list(string)' in escaped["hinted"]
    assert "local.names: list(string)" in escaped["hover"]
    assert "keys" in escaped["completion"]
    assert (folder / "task.tf.json").read_text() == ESCAPED.replace(r"\\\"", r"\"")
