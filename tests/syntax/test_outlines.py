"""The outlines that one run leaves on disk for the next."""

import os
import subprocess
import sys

import pytest

PROGRAM = """\
import sys
from tfls.cli.main import main
main(["eval", "[for n in [1, 2] : max(n, 1) * 3 if n > 1][0]"])
print("lark" in sys.modules)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "main.tf").write_text("locals {}\n")
    environment = os.environ | {"TFLS_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-c", PROGRAM]
    return lambda: subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()


def test_the_grammar_is_loaded_only_for_a_new_skeleton(run):
    assert [run(), run()] == [["6", "True"], ["6", "False"]]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-9], lambda text: text.replace(b"[", b"[0,"), lambda text: b"\xff\0" * len(text)]
)
def test_a_damaged_outline_is_worked_out_again(run, tmp_path, damage):
    run()
    (file,) = (tmp_path / "cache/grammar").glob("*.outlines")
    file.write_bytes(damage(file.read_bytes()))
    assert run() == ["6", "True"]
    run()
    assert run() == ["6", "False"]
