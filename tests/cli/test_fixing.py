import json
import os
import stat

import pytest

from tests.tools import run_terraform
from tfls.cli import changes

BOTH = 'variable "l" {\n  type = list(string)\n}\nlocals {\n  safe   = "\\d"\n  unsafe = var.l == []\n}\n'
SAFE_FIXED = BOTH.replace("\\d", "\\\\d")
ALL_FIXED = SAFE_FIXED.replace("var.l == []", "try(length(var.l) == 0, false)")


@pytest.mark.parametrize(
    ("flags", "expected", "status"),
    [(["--fix"], SAFE_FIXED, 1), (["--fix", "--unsafe-fixes"], ALL_FIXED, 0), (["--unsafe-fixes"], BOTH, 1)],
)
def test_fix_applies_what_it_is_allowed_and_reports_the_rest(project, tfls, flags, expected, status):
    made = project(BOTH)
    assert tfls(made, "check", *flags).status == status
    assert made.read() == expected


def test_diff_shows_the_edits_and_writes_nothing(project, tfls):
    made = project(BOTH.rstrip("\n"))
    run = tfls(made, "check", "--diff", "--unsafe-fixes")
    assert (run.status, made.read()) == (1, BOTH.rstrip("\n"))
    assert run.out.startswith("--- a/main.tf\n+++ b/main.tf\n")
    assert run.out.endswith("+  unsafe = try(length(var.l) == 0, false)\n }\n\\ No newline at end of file\n")


def test_fix_keeps_every_other_byte_the_mode_and_the_links(project, tfls):
    def as_saved(text):
        return "\ufeff# é\u2028\r\n" + text.replace("\n", "\r\n").replace("  ", "\t").rstrip()

    made = project({"shared/real.txt": as_saved(BOTH), "plain/main.tf": as_saved(BOTH)})
    real, plain = made.folder / "shared/real.txt", made.folder / "plain/main.tf"
    (made.folder / "main.tf").symlink_to(real)
    os.link(real, made.folder / "shared/twin.txt")
    plain.chmod(0o640)
    tfls(made, "check", "--fix", "--unsafe-fixes")
    assert [made.read(name) for name in ("main.tf", "shared/twin.txt", "plain/main.tf")] == [as_saved(ALL_FIXED)] * 3
    assert (made.folder / "main.tf").is_symlink()
    assert (stat.S_IMODE(plain.stat().st_mode), os.listdir(plain.parent)) == (0o640, ["main.tf"])


def test_a_file_that_changed_on_disk_is_not_overwritten(project, tfls, monkeypatch):
    made, fix_module = project(BOTH), changes.fix_module
    monkeypatch.setattr(
        changes, "fix_module", lambda *given: [fix_module(*given), made.write("main.tf", "# newer\n")][0]
    )
    run = tfls(made, "check", "--fix")
    assert (run.status, made.read()) == (2, "# newer\n")
    assert "main.tf was not written: it changed on disk" in run.err


def test_a_write_that_fails_leaves_the_file_whole(project, tfls, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    made = project(BOTH)
    monkeypatch.setattr(os, "fsync", full_disk)
    run = tfls(made, "check", "--fix")
    assert (run.status, made.read(), os.listdir(made.folder)) == (2, BOTH, ["main.tf"])
    assert "no space left on device" in run.err


def test_fix_edits_only_the_paths_that_it_was_given(project, tfls):
    child = 'variable "v" {\n  type = list(any)\n}\noutput "o" {\n  value = jsonencode(var.v)\n}\n'
    made = project({"root/main.tf": 'module "m" {\n  source = "../child"\n  v = [1, "a"]\n}\n', "child/main.tf": child})
    assert (tfls(made, "check", "--fix", "--unsafe-fixes", "root").status, made.read("child/main.tf")) == (1, child)
    assert tfls(made, "check", "--fix", "--unsafe-fixes").status == 0


def test_many_fixes_are_proved_together_and_a_bad_one_is_still_refused(project, tfls):
    good = "".join(f"  a{n} = local.o.prots\n" for n in range(5))
    made = project(f"locals {{\n  o = {{ ports = [] }}\n{good}  bad = local.o.prots + 1\n}}\n")
    assert [len(found["fixes"]) for found in tfls(made, "check", "--format", "json").json] == [1] * 5 + [0]


def test_ignore_comments_cover_a_line_an_attribute_or_a_json_block(project, tfls):
    native = """
    locals {
      a = 1 == "1" # tfls: ignore[impossible-comparison]
      # tfls: ignore[lost-order, unescaped-placeholder]
      b = <<-E
        ${HOME}
      E
      c = 1 == "1" # tfls: ignore[lost-order]
      d = 1 == "1"
    }
    """
    in_json = {"output": {"o": {"//": "tfls: ignore[type-error]", "value": "${[] + 1}"}, "p": {"value": "${[] + 1}"}}}
    made = project({"main.tf": native, "o.tf.json": json.dumps(in_json, indent=1)})
    found = tfls(made, "check", "--format", "json").json
    assert [(row["file"], row["line"]) for row in found] == [("main.tf", 8), ("main.tf", 9), ("o.tf.json", 8)]


def test_add_ignores_gates_a_repository_from_today(project, tfls):
    native = """\
locals {
  first  = 1
  second = 1 == "1"
  third_one = [
    2 == "2",
  ]
  script = <<-E
    ${1}
  E
  page   = templatefile("t.tftpl", {})
}
"""
    generated = json.dumps({"output": {"o": {"value": '${1 == "1"}'}}})
    made = project({"main.tf": native, "t.tftpl": "${1} ", "[s]/cdk.tf.json": generated, "tfls.toml": "[rules]"})
    before = run_terraform(made.folder, "fmt", "-check").returncode
    assert tfls(made, "check", "--add-ignores").status == tfls(made, "check").status == 0
    assert (made.read().count("# tfls: ignore"), made.read("[s]/cdk.tf.json"), made.read("t.tftpl")) == (
        3,
        generated,
        "${1} ",
    )
    assert before == run_terraform(made.folder, "fmt", "-check").returncode == 0
    made.write("[s]/cdk.tf.json", generated.replace('"o"', '"new"'))
    assert tfls(made, "check").status == 1
