"""Headless Neovim, set up by the very file that the docs give."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.editors.repository import make_repository
from tests.server.samples import ESCAPED, LOSSY, NEVER_EQUAL, NEW_MODULE, UNTYPED, VARIABLES, ZONES
from tests.tools import ROOT, tool


@pytest.fixture
def neovim(tmp_path):
    """Edits a file in `tmp_path`. Each keyword is a step of `neovim_user.lua`, and names what that step saw."""
    script = [tool("nvim", "nvim"), "--headless", "--clean", "-i", "NONE", "-n", "-l"]
    script += [Path(__file__).with_name("neovim_user.lua"), ROOT / "docs/neovim.lua"]
    homes = {f"XDG_{name}_HOME": str(tmp_path / ".home") for name in ("CACHE", "STATE", "DATA")}
    environment = os.environ | homes | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}

    def edit(name, files, **steps):
        for other, text in files.items():
            (tmp_path / other).write_text(text, encoding="utf-8")
        command = [*script, name, json.dumps(list(steps.items()))]
        options = {"cwd": tmp_path, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 300}
        run = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert run.returncode == 0 and run.stdout, run.stderr
        return json.loads(run.stdout)

    return edit


def test_the_lossy_fault_in_a_tf_file(neovim, tmp_path):
    (tmp_path / ".git").mkdir()
    files = {"main.tf": LOSSY.replace("= concat", "= /* 🙂 */ concat"), "variables.tf": VARIABLES}
    steps = {"diagnostics": None, "hover": "disks :", "hints": None, "completion": "plain", "fix": "concat"}
    seen = neovim("main.tf", files, root=None, **steps)
    assert Path(seen["root"]).samefile(tmp_path)
    assert seen["diagnostics"] == ["lossy-conversion"]
    assert "local.disks: list(map(string))" in seen["hover"] and "`locked` was `bool`" in seen["hover"]
    assert {": list(map(string))", "locked: bool → string"} <= set(seen["hints"])
    assert set(seen["completion"]) == {"plain", "guarded"}
    assert "/* 🙂 */ concat([for item in var.plain : merge({ locked = false }, item)], var.guarded)" in seen["fix"]


def test_the_escaping_fault_in_a_tf_json_file(neovim):
    steps = {"diagnostics": None, "hover": "names", "hints": None, "completion": "keys)", "fix": "db"}
    seen = neovim("main.tf.json", {"main.tf.json": ESCAPED}, **steps)
    assert seen["diagnostics"] == ["escaped-interpolation"]
    assert "local.names: list(string)" in seen["hover"]
    assert seen["hints"] == [": list(string)"]
    assert seen["completion"] == ["keys"]
    assert r'"KEY=${var.keys[\"db\"]}"' in seen["fix"]


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("new.tf", NEVER_EQUAL, "impossible-comparison"),
        ("new.tofu", NEVER_EQUAL, "impossible-comparison"),
        ("new.tfvars", "plain = 1", "invalid-value"),
    ],
)
def test_a_new_empty_file_with_no_root_folder(neovim, name, text, rule):
    seen = neovim(name, {"variables.tf": VARIABLES}, root=None, type=text, diagnostics=None)
    assert (seen["root"], seen["diagnostics"]) == (None, [rule])


def test_other_json_is_left_alone(neovim):
    seen = neovim("package.json", {"package.json": "{}"}, is_attached_after_another="main.tf")
    assert seen == {"is_attached_after_another": False}


def test_values_for_a_chosen_tfvars_file(neovim):
    files = {"main.tf": ZONES, "prod.tfvars": 'cidr = "10.9.0.0/16"'}
    seen = neovim("main.tf", files, scenario="prod.tfvars", hover="zones", whole_value="zones")
    assert seen["scenario"] == ["defaults", "prod.tfvars"]
    assert "With `prod.tfvars`" in seen["hover"] and '"10.9.0.0/24"' in seen["hover"] and "10.9.29" not in seen["hover"]
    assert '"10.9.29.0/24"' in seen["whole_value"]


def test_a_lens_follows_the_chosen_scenario(neovim):
    main = 'variable "n" {\n  default = 1\n}\nresource "terraform_data" "a" {\n  count = var.n\n}\n'
    seen = neovim("main.tf", {"main.tf": main, "prod.tfvars": "n = 2"}, scenario="prod.tfvars", lens="prod.tfvars")
    assert "2 instances with prod.tfvars: [0], [1]" in seen["lens"]


def test_a_module_is_written_from_an_empty_file(neovim, tmp_path):
    (tmp_path / "new").mkdir()
    strokes = [
        ["ivari", "variable"], ["vpc<Tab>str", "string"],
        ["<Esc>Go<CR>reso", "resource"], ["aws_subnet", "aws_subnet"], ["main<Tab>var.", "vpc"],
        ["<CR>cidr_bl", "cidr_block"], ['"10.0.0.0/24"'],
        ["<Esc>Go<CR>outp", "output"], ["arn<Tab>aws_subnet.main.ar", "arn"], ["<Esc>"],
    ]  # fmt: skip
    assert neovim("other.txt", {}, write=strokes)["write"] == NEW_MODULE


def test_a_checkout_reaches_a_closed_caller(neovim, tmp_path):
    output = 'output "size" {\n  value = 1\n}\n'
    caller = 'module "child" {\n  source = "./child"\n}\noutput "o" {\n  value = module.child.size\n}\n'
    make_repository(
        tmp_path,
        {"main.tf": caller, "child/main.tf": output},
        renamed={"child/main.tf": output.replace("size", "length")},
    )
    assert neovim("child/main.tf", {}, root=None, checkout="renamed")["checkout"] == "main.tf"


def test_a_type_between_quotes_leaves_no_stray_quote(neovim, tmp_path):
    (tmp_path / "new").mkdir()
    strokes = [['iresource ""<Left>aws_subnet', "aws_subnet"], ["<Esc>"]]
    assert neovim("other.txt", {}, write=strokes)["write"] == 'resource "aws_subnet"\n'


def test_a_type_from_use(neovim):
    seen = neovim("main.tf", {"main.tf": UNTYPED}, root=None, hover="pool", rewrite="pool")
    assert "max_size = optional(number)" in seen["hover"] and "inferred" in seen["hover"]
    assert "  type = object({\n    max_size = optional(number, 3)\n  })\n" in seen["rewrite"]
