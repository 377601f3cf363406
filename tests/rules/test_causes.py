"""One cause raises one finding, and a fix is applied in bulk only where its meaning is evident."""

import pytest

from tfls.checking.bulk_fixing import fix_module
from tfls.checking.checker import check_module

CALL = 'module "access" {\n  source = "./access"\n  member = {}\n}\n'
CHILD = """\
variable "member" {
  type = object({ grants = optional(list(string)) })
}
output "grants" {
  value = [for grant in try(var.member.grants, []) : grant]COMMENT
}
"""
OFF = '[rules]\nbypassed-fallback = "off"\n'


@pytest.mark.parametrize(
    ("comment", "settings", "expected"),
    [
        ("", {}, {"bypassed-fallback"}),
        (" # tfls: ignore[bypassed-fallback]", {}, set()),
        ("", {"tfls.toml": OFF}, set()),
        ("", {"access/tfls.toml": OFF}, set()),
    ],
)
def test_a_call_that_fails_on_a_bypassed_fallback_is_that_rules_alone(project, comment, settings, expected):
    made = project({"main.tf": CALL, "access/main.tf": CHILD.replace("COMMENT", comment), **settings})
    assert {finding.rule for finding in made.findings()} == expected


def test_a_call_adds_nothing_to_an_inverted_guard(project):
    child = """\
variable "member" {
  type    = object({ name = string })
  default = null
}
resource "terraform_data" "grant" {
  count = var.member == null ? 1 : 0
  input = var.member.name
}
"""
    made = project({"main.tf": CALL.replace("{}", "null"), "access/main.tf": child})
    assert made.findings() == []
    assert [finding.rule for finding in check_module(made.workspace, made.folder / "access")] == ["type-error"]


READER = """\
variable "create" {
  type    = bool
  default = true
}
variable "features" {
  type    = object({ journal = optional(bool, false), audit = optional(bool, true) })
  default = {}
}
resource "terraform_data" "journal" {
  count = var.create && var.features.journal ? 1 : 0
}
resource "terraform_data" "reader" {
  count = CONDITION ? 1 : 0
  input = terraform_data.journal[0].id
}
"""


@pytest.mark.parametrize(
    ("condition", "is_applied"),
    [
        ("var.create", True),
        ("var.features.journal", True),
        ("var.features.audit", False),
        ("var.create && var.features.audit", False),
    ],
)
def test_a_block_with_a_switch_of_its_own_is_not_left_out_in_bulk(project, condition, is_applied):
    made = project({"main.tf": READER.replace("CONDITION", condition)})
    assert [finding.rule for finding in made.findings()] == ["missing-instance"]
    fix_module(made.workspace, made.folder, unsafe=True, may_edit=lambda finding, path: True)
    assert bool(made.workspace.files.buffers) == is_applied


@pytest.mark.parametrize(
    ("name", "reading", "others", "severity"),
    [
        ("stage", 5, "abc", "hint"),
        ("stage", 4, "abc", "warning"),
        ("stage", 5, "ab", "warning"),
        ("stage", 5, "aaa", "warning"),
        ("tags", 5, "abc", "warning"),
    ],
)
def test_an_input_that_many_modules_take_is_a_convention(project, name, reading, others, severity):
    module = 'variable "%s" {}\nvariable "%s" {}\noutput "o%d" { value = var.%s }\n'
    files = {f"reads{at}/main.tf": module % (name, "z", at, name) for at in range(reading)}
    files |= {
        f"m{at}/main.tf": module % (name, other, at, other) + f"# var.{name}\n" for at, other in enumerate(others)
    }
    made = project(files)
    [finding] = made.findings(hints=True, unused=True, folder=made.folder / "m0")
    assert (finding.rule, finding.severity) == ("unused-variable", severity)
