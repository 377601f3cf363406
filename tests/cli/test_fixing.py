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


OLD_IN_JSON = json.dumps({"locals": {"a": '${1 == "1"}', "b": '${2 == "2"}'}})
FIRST = '{ path = "m.tf.json", rule = "impossible-comparison", address = "local.a" }'


@pytest.mark.parametrize(
    "settings",
    [
        f"ignore = [{FIRST}]\n",
        f'# ignore = [\n"ignore"=[ # why\r\n  {FIRST}\r\n]\r\n[rules]\r\nlost-order = "off"',
        "ignore = []",
        '[[ignore]]\npath = "m.tf.json"\nrule = "impossible-comparison"\naddress = "local.a"',
    ],
)
def test_add_ignores_keeps_the_settings_valid_in_any_form(project, tfls, settings):
    made = project({"m.tf.json": OLD_IN_JSON, "tfls.toml": settings})
    assert tfls(made, "check", "--add-ignores").status == tfls(made, "check").status == 0
    assert made.read("tfls.toml").count("local.") == 2


def test_add_ignores_leaves_invalid_settings_alone(project, tfls):
    made = project({"m.tf.json": OLD_IN_JSON, "tfls.toml": "ignore = ["})
    run = tfls(made, "check", "--add-ignores")
    assert (run.status, made.read("tfls.toml")) == (2, "ignore = [")
    assert "Ignored 0 findings" in run.err


def test_add_ignores_edits_only_under_its_paths(project, tfls):
    child = 'variable "v" {\n  type = list(any)\n}\noutput "o" {\n  value = jsonencode(var.v)\n}\n'
    child += 'variable "w" {}\noutput "p" {\n  value = var.w.a\n}\n'
    made = project(
        {"root/main.tf": 'module "m" {\n  source = "../child"\n  v = [1, "a"]\n  w = 1\n}\n', "child/main.tf": child}
    )
    assert "child/main.tf" in [row["file"] for row in tfls(made, "check", "root", "--format", "json").json]
    assert tfls(made, "check", "--add-ignores", "root").status == tfls(made, "check", "root").status == 0
    assert (made.read("child/main.tf"), sorted(os.listdir(made.folder))) == (child, ["child", "root"])


def test_an_ignore_is_never_put_inside_a_string_or_a_comment(project, tfls):
    text = 'locals {\n  a = [<<E\nx\nE\n  , /* a\n  b */ 1 == "1"]\n  b = ["${\n1}", 1 == "1"]\n}\n'
    made = project(text)
    assert tfls(made, "check", "--add-ignores").status == 0
    assert "/* a\n  b */" in made.read() and '"${\n1}"' in made.read()


def test_an_ignore_counts_in_a_scripts_comment_and_not_in_a_string(project, tfls):
    main = 'locals {\n  a = [1 == "1", "# tfls: ignore[impossible-comparison]"]\n  b = templatefile("t.tftpl", {})\n}\n'
    made = project({"main.tf": main, "t.tftpl": "cat <<E\n# tfls: ignore[unescaped-placeholder]\na ${1}\nE\n"})
    assert [row["rule"] for row in tfls(made, "check", "--format", "json").json] == ["impossible-comparison"]


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(("flag", "said"), [("--fix", "Applied 1 fix."), ("--add-ignores", "Ignored 3 findings.")])
def test_a_file_that_is_linked_into_several_modules_is_edited_once(project, tfls, link, flag, said):
    made = project({"shared/common.tf": 'locals {\n  a = list("a")\n}\n', "dev/main.tf": "", "prod/main.tf": ""})
    for module in ("dev", "prod"):
        link(made.folder / "shared/common.tf", made.folder / module / "common.tf")
    run = tfls(made, "check", flag)
    assert (run.status, run.err.strip(), tfls(made, "check").status) == (0, said, 0)


def test_a_linked_file_is_not_fixed_for_one_module_at_the_cost_of_another(project, tfls):
    common = 'output "o" {\n  value = var.region\n}\n'
    made = project(
        {"prod/common.tf": common, "prod/main.tf": 'variable "region" {}', "dev/main.tf": 'variable "regions" {}'}
    )
    (made.folder / "dev/common.tf").symlink_to("../prod/common.tf")
    assert "Applied 0 fixes" in tfls(made, "check", "--fix", "--unsafe-fixes", "dev").err
    assert made.read("prod/common.tf") == common


@pytest.mark.parametrize(
    ("flag", "said"),
    [("--fix", "Applied 0 fixes."), ("--add-ignores", "Ignored 0 findings."), ("--write-baseline", "")],
)
def test_a_write_that_fails_leaves_no_new_file_and_is_not_counted(project, tfls, monkeypatch, flag, said):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    made = project({"main.tf": BOTH, "m.tf.json": OLD_IN_JSON})
    monkeypatch.setattr(os, "fsync", full_disk)
    run = tfls(made, "check", flag)
    assert (run.status, made.read(), sorted(os.listdir(made.folder))) == (2, BOTH, ["m.tf.json", "main.tf"])
    assert said in run.err and "Recorded" not in run.err


def test_a_fix_in_two_files_is_written_to_both_or_to_neither(project, tfls, monkeypatch):
    files = {
        "a.tf": 'variable "c" {\n  type = object({ m = optional(string) })\n}\noutput "a" {\n  value = lookup(var.c, "m", "x")\n}\n',
        "b.tf": 'output "b" {\n  value = lookup(var.c, "m", "x") == "x"\n}\n',
    }
    made = project(files)
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith("b.tf"))
    run = tfls(made, "check", "--fix", "--unsafe-fixes")
    assert (run.status, {name: made.read(name) for name in files}) == (2, files)
    assert "Applied 0 fixes" in run.err


def test_an_entry_with_nothing_left_to_ignore_is_named_by_a_run_that_can_tell(project, tfls):
    settings = (
        'ignore = [{ path = "*.tf.json", rule = "impossible-comparison" }, { path = "gone.tf", rule = "lost-order" }]'
    )
    made = project({"a/m.tf.json": OLD_IN_JSON, "b/m.tf.json": "{}", "tfls.toml": settings})
    said = "tfls: tfls.toml: `ignore`: `gone.tf` has no `lost-order` left to ignore; remove the entry\n"
    for flags in ([], ["--jobs", "2"], []):
        run = tfls(made, "check", *flags)
        assert (run.status, run.err) == (0, said)
    for flags in (["b"], ["--ignore", "lost-order"], ["--ignore", "unused-ignore"]):
        assert tfls(made, "check", *flags).err == ""


@pytest.mark.parametrize(
    "arguments",
    [("check", "--fix"), ("check", "--add-ignores"), ("fmt",), ("annotate",), ("check", "--write-baseline")],
)
def test_nothing_is_written_through_a_link_that_leaves_the_workspace(tfls, project, tmp_path, arguments):
    outside = {
        "shared.tf": 'variable "a" {\n  default="x"\n}\noutput "a" {\n  value = list(var.a)\n}\n',
        "tfls-baseline.json": "[]\n",
    }
    made = project('terraform {\n  required_version = ">= 1.5"\n}\n')
    for name, text in outside.items():
        (tmp_path / name).write_text(text)
        (made.folder / name).symlink_to(tmp_path / name)
    tfls(made, *arguments)
    assert {name: (tmp_path / name).read_text() for name in outside} == outside


@pytest.mark.parametrize("arguments", [("check",), ("check", "--format", "sarif"), ("fmt", "--diff"), ("eval",)])
def test_a_file_that_a_link_passes_off_as_terraform_is_not_quoted(tfls, project, tmp_path, arguments):
    (tmp_path / "env").write_text('TOKEN="PRIVATE"\n')
    made = project('variable "TOKEN" {}\noutput "a" {\n  value = var.TOKEN\n}\n')
    (made.folder / "a.auto.tfvars").symlink_to(tmp_path / "env")
    run = tfls(made, *arguments)
    assert ("outside the workspace" in run.out + run.err, "PRIVATE" in run.out + run.err) == (True, False)


@pytest.mark.parametrize(("constraint", "is_changed"), [("~> 2", False), ("~> 2, != 2.1.0", False), ("~> 3", True)])
def test_a_providers_major_version_alone_allows_no_later_one(tfls, project, constraint, is_changed):
    """Terraform 1.15.5 refuses random 3.9.0 under `~> 2`."""
    text = f"""
        terraform {{
          required_providers {{
            helm = {{ source = "hashicorp/helm", version = "{constraint}" }}
          }}
        }}
        provider "helm" {{
          kubernetes {{
            config_path = "config"
          }}
        }}
    """
    made = project(text)
    tfls(made, "check", "--fix", "--unsafe-fixes")
    assert ("kubernetes = {" in made.read()) == is_changed
