import re

import pytest

from tests.ide.marked import marked
from tests.tools import applied_outputs, run_terraform
from tfls.checking.edits import apply
from tfls.ide.refactoring.rename import RenameRefusedError, prepare_rename, rename

SHARED_TFVARS = {"app/main.tf": 'variable "‸a" {}', "vars/p.tfvars": "a = 1", "tfls.toml": 'var-files = ["../vars/*"]'}
OUTPUT = 'output "‸old" { value = 1 }\n'


def carry_out(made, place, new_name):
    edits = rename(*place, new_name)
    for path in {edit.path for edit in edits}:
        made.write(path, apply(made.read(path) if path.exists() else "", [edit for edit in edits if edit.path == path]))


def check(project, files, version=None):
    """Exactly the names between `«` and `»`, and the one after the cursor, must change."""
    files = {"main.tf": files} if isinstance(files, str) else files
    made, place = marked(project, {name: re.sub("[«»]", "", text) for name, text in files.items()}, version)
    carry_out(made, place, "new")
    expected = {name: re.sub("«old»|‸old", "new", text) for name, text in files.items()}
    assert {name: made.read(name) for name in files} == expected


def refusal(project, files, new_name="new"):
    with pytest.raises(RenameRefusedError) as raised:
        rename(*marked(project, files)[1], new_name)
    return str(raised.value)


def run_of(folder, body=""):
    return f'run "{folder}" {{\n  module {{\n    source = "./{folder}"\n  }}\n  {body}\n}}\n'


def caller(expression, repetition=""):
    return f'module "m" {{\n  source = "./child"\n  {repetition}\n}}\nlocals {{\n  a = {expression}\n}}\n'


@pytest.mark.parametrize(
    "files",
    [
        'locals {\n  ‸old = { old = 1 }\n  b = "old ${local.«old».old}" # local.old\n}\nvariable "old" {}',
        "locals {\n  «old» = 1\n  b = [for local in local.‸old : local.old]\n}",
        "locals { a = { for k, ‸old in old : k => [«old», [for old in «old» : old], { old = «old».old }] } }",
        "locals { a = [for «old» in new : [‸old, [for new in «old» : new]]] }",
        {"main.tf": 'locals { a = templatefile("t.tftpl", {}) }', "t.tftpl": "%{ for ‸old in l }${«old»}%{ endfor }"},
        {"main.tf": "locals { ‸old = 1 }", "broken.tf": "locals {\n  b = upper(\n}\n"},
        {
            "main.tf": 'variable "«old»" {\n  validation { condition = var.«old» }\n}\n',
            "override.tf": 'variable "«old»" { default = 1 }',
            "terraform.tfvars": "‸old = { old = 1 }\r\n",
            "prod.tfvars.json": '{"«old»": {"old": 1}}',
            "envs/test.tfvars": "«old» = 1",
            "tfls.toml": 'var-files = ["envs/*.tfvars"]',
            "a.tf.json": r'{"output": {"o": {"value": "\"\u00e9${var.«old»}", "depends_on": ["var.«old»"]}}}',
        },
        {
            "child/main.tf": 'variable "«old»" {}',
            "main.tf": 'variable "old" {}\nmodule "m" {\n  source = "./child"\n  ‸old = var.old\n}\n',
            "main_override.tf": 'module "m" { «old» = 2 }',
            "other/main.tf.json": '{"module": {"n": {"source": "../child", "«old»": 1}}}',
            "third/main.tf": 'module "m" {\n  source = "../other"\n  old = 1\n}\n',
        },
        {"child/main.tf": 'output "«old»" { value = 1 }', "main.tf": caller("module.m.‸old")},
        {
            "child/main.tf": OUTPUT,
            "main.tf": caller("1", "for_each = {}")
            + 'resource "x" "y" {\n  for_each = module.m\n  a = each.value.«old»\n  depends_on = [module.m]\n}\n'
            + "moved {\n  from = module.n\n  to = module.m\n}\n",
        },
        {
            "child/main.tf": 'variable "‸old" {}',
            "child/envs/prod.tfvars": "«old» = 1",
            "child/a.tfquery.hcl": 'list "x" "y" { limit = var.«old» }',
            ".hidden/main.tf": 'module "m" {\n  source = "../child"\n  «old» = 1\n}\n',
            "vendor/main.tf": 'module "m" {\n  source = "../child"\n  «old» = 1\n}\n',
            "tfls.toml": 'exclude = ["vendor"]',
            "main.tf": 'variable "old" {}',
            "envs/prod.tfvars": "old = 1",
            "other/terragrunt.hcl": 'terraform {\n source = "../elsewhere"\n}\ninputs = { old = 1 }',
            "tests/a.tftest.hcl": run_of("child", "variables { «old» = 1 }\n  expect_failures = [var.«old»]")
            + 'run "root" {\n  variables { old = 1 }\n}\n',
        },
        {
            "main.tf": 'variable "«old»" {}',
            "setup/main.tf": "",
            "tests/a.tftest.hcl": "variables { ‸old = 1 }\n"
            + run_of("setup", "variables { b = var.«old» }")
            + 'run "r" {\n  assert { condition = var.«old» }\n}\n',
        },
        {
            "child/main.tf": OUTPUT,
            "main.tf": caller("1") + 'output "old" { value = 1 }',
            "a.tftest.hcl": run_of("child", "assert { condition = output.«old» }")
            + 'run "r" {\n  assert { condition = [output.old, run.child.«old», module.m.«old»] }\n}\n'
            + "override_module {\n  target = module.m\n  outputs = { «old» = 1 }\n}\n",
        },
        {
            "child/main.tf": 'data "x" "‸old" {}\nlocals { a = data.x.«old».id }',
            "main.tf": caller("1") + 'data "x" "old" {}',
            "a.tftest.hcl": "override_data { target = module.m.data.x.«old» }\noverride_data { target = data.x.old }",
        },
    ],
)
def test_rename(project, files):
    check(project, files)


def test_rename_in_terraform_0_11(project):
    check(project, 'variable "‸old" {}\noutput "o" {\n  value = "${var.«old»}"\n}\n', "0.11.14")


@pytest.mark.parametrize(
    ("repetition", "expression"),
    [
        ("", 'module.m["«old»"]'),
        ("", 'lookup((module.m), "«old»", 1)'),
        ("", "module.m.other.old"),
        ("count = 1", "module.m[0].«old»"),
        ("count = 1", "module.m[*].«old»"),
        ("count = 1", "module.m.*.«old»"),
        ("count = 1", "length(module.m) > 0 ? one(module.m[*]).«old» : try(module.m[0], null).«old»"),
        ("for_each = {}", "module.m.old.«old»"),
        ("for_each = {}", "values(module.m)[*].«old»"),
        ("for_each = {}", "{ for k, m in module.m : k => m.«old» if m != null }"),
    ],
)
def test_an_output_is_followed(project, repetition, expression):
    check(project, {"child/main.tf": OUTPUT, "main.tf": caller(expression, repetition)})


@pytest.mark.parametrize(
    ("repetition", "expression"),
    [
        ("", "module.m"),
        ("", "module.m[var.which]"),
        ("", "keys(module.m)"),
        ("", "[for value in module.m : value]"),
        ("count = 1", "try(module.m[0], { old = 1 }).old"),
        ("count = 1", "[for m in module.m : m]"),
        ("for_each = {}", 'module.m[*]["a"].old'),
    ],
)
def test_a_module_used_whole_stops_the_rename_of_its_output(project, repetition, expression):
    reason = refusal(project, {"child/main.tf": OUTPUT, "main.tf": caller(expression, repetition)})
    assert re.search(r"is used whole at \w+/main.tf:6", reason)


@pytest.mark.parametrize(
    ("files", "new_name", "reason"),
    [
        ("locals { ‸a = 1 }", "1st", "not a valid name"),
        ("locals { ‸a = 1 }", "", "not a valid name"),
        ("locals {\n  ‸a = 1\n  b = 2\n}", "b", "`local.b` is already declared"),
        ('variable "‸a" {}', "count", "reserves `count`"),
        ({"main.tf": 'variable "‸a" {}', "a.tfvars": "b = 1"}, "b", "already set"),
        ({"main.tf": 'variable "‸a" {}', "a.tftest.hcl": "variables { b = 1 }"}, "b", "already set"),
        ({"main.tf": 'variable "‸a" {}', "terragrunt.hcl": "inputs = { b = 1 }"}, "b", "already set"),
        (SHARED_TFVARS | {"db/main.tf": 'variable "a" {}'}, "b", "also meant for another module"),
        (SHARED_TFVARS | {"db/main.tf": 'variable "b" {}'}, "b", "also meant for another module"),
        ('resource "x" "‸a" {}\nremoved { from = x.b }', "b", "says that `x.b` is gone"),
        ("locals { a = [for ‸x in [] : x] }", "null", "keyword"),
        ("locals { a = [for k, ‸x in [] : x] }", "k", "the other variable"),
        ("locals { a = [for ‸x in [] : var.b] }", "var", "would then mean this variable"),
        ("locals { a = [for y in [] : [for ‸x in [] : y]] }", "y", "would then mean this variable"),
        ("locals { a = [for ‸x in [] : [for y in [] : x]] }", "y", "of the inner `for`"),
    ],
)
def test_a_name_that_will_not_do(project, files, new_name, reason):
    assert reason in refusal(project, files, new_name)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ("locals { a = ‸1 }", "only a local"),
        ('resource "x" "y" {\n  count = 1\n  a = ‸count.index\n}', "only a local"),
        ('terraform { required_version = ">= 1.0" }\nresource "x" "‸y" {}', "`moved` block"),
        ({"main.tf": 'resource "x" "‸y" {}', "a.tf.json": '{"import": {"to": "x.y", "id": "1"}}'}, "in a string"),
        ("locals {\n  ‸a = 1\n  b = upper(local.a\n}", "a syntax error at"),
        ("locals { a = <<EOT\n%{ for ‸x in [] }${x +}%{ endfor }\nEOT\n}", "a syntax error at"),
        ({"child/main.tf": OUTPUT, "main.tf": caller("[module.m.old")}, "a syntax error at"),
        (
            {".terraform/modules/m/main.tf": "locals { ‸a = 1 }", ".terraform/modules/modules.json": "{}"},
            "installed module",
        ),
        ({"main.tf": "locals { ‸a = 1 }", "b.tf": "# @generated\nlocals { b = local.a }"}, "b.tf is generated"),
        ({"main.tf": OUTPUT, "tests/a.tftest.hcl": 'run "r" {\n a = [output.old\n}'}, "a syntax error at"),
        ({"main.tf": OUTPUT, "a.tftest.hcl": 'run "r" {}\nrun "s" {\n variables { old = run.r }\n}'}, "used whole"),
        (
            {
                "main.tf": 'variable "‸a" {}',
                "m/main.tf": 'variable "a" {}',
                "a.tftest.hcl": f"variables {{ a = 1 }}\n{run_of('m')}",
            },
            "also meant for another module",
        ),
        (
            {
                "vpc/main.tf": 'variable "‸a" {}',
                "live/terragrunt.hcl": 'terraform {\n source = "${root()}//vpc"\n}\ninputs = { a = 1 }',
            },
            "live/terragrunt.hcl mentions",
        ),
        (
            {
                "vpc/main.tf": OUTPUT,
                "live/a/terragrunt.hcl": 'terraform {\n source = "../../vpc"\n}',
                "live/b/terragrunt.hcl": 'dependency "a" { config_path = get_env("A") }\n'
                "inputs = { x = dependency.a.outputs.old }",
            },
            "b/terragrunt.hcl mentions",
        ),
        ({"main.tofu": 'variable "‸a" {}', "main.tf": "locals { b = var.a }"}, "main.tf mentions"),
        ({"infra/main.tf": 'variable "‸a" {}', "envs/prod.tfvars": "a = 1"}, "`var-files`"),
        (
            {"a/main.tf": OUTPUT, "b/main.tf": "locals { b = data.terraform_remote_state.a.outputs.old }"},
            "through `terraform_remote_state`",
        ),
    ],
)
def test_refused_before_a_name_is_asked_for(project, files, reason):
    with pytest.raises(RenameRefusedError, match=re.escape(reason)):
        prepare_rename(*marked(project, files)[1])


def test_a_file_that_modules_share_by_a_link_is_not_edited(project):
    made, place = marked(project, {"a/main.tf": 'variable "‸a" {}', "b/main.tf": "locals { b = var.a }"})
    (made.folder / "b/shared.tf").symlink_to(made.folder / "a/main.tf")
    for path in (place[1], made.folder / "b/shared.tf"):
        with pytest.raises(RenameRefusedError, match="is a link"):
            rename(made.workspace, path, place[2], "new")


def test_a_caller_saved_after_an_earlier_search_is_reached(project):
    made, place = marked(project, {"child/main.tf": OUTPUT})
    assert prepare_rename(*place)[1] == "old"
    made.write("main.tf", caller("module.m.old"))
    carry_out(made, place, "new")
    assert made.read() == caller("module.m.new")


def test_terraform_gives_the_same_outputs_and_finds_the_files_formatted(project):
    made = project(
        {
            "terraform.tfvars": 'names = ["a", "b"]\nn     = 2\n',
            "main.tf": """
                variable "names" {}
                variable "n" {}
                locals {
                  all = { for s in var.names : s => upper(s) } # by name
                  one = var.n                                  # a number
                }
                module "m" {
                  source   = "./child"
                  for_each = local.all
                  text     = each.value
                }
            """,
            "out.tf.json": '{"output": {"o": {"value": "${[for m in module.m : [m.echo, local.one]]}"}}}',
            "child/main.tf": 'variable "text" {}\noutput "echo" {\n  value = var.text\n}\n',
        }
    )
    before = applied_outputs(made.folder)
    for name, spelling in [
        ("main.tf", "names"),
        ("main.tf", "one"),
        ("main.tf", "s in"),
        ("child/main.tf", "text"),
        ("child/main.tf", "echo"),
    ]:
        place = made.workspace, made.folder / name, made.read(name).index(spelling)
        carry_out(made, place, f"a_much_longer_{spelling.split()[0]}")
    assert made.read("terraform.tfvars") == 'a_much_longer_names = ["a", "b"]\nn                   = 2\n'
    assert "[m.a_much_longer_echo, local.a_much_longer_one]" in made.read("out.tf.json")
    assert applied_outputs(made.folder) == before == {"o": [["A", 2], ["B", 2]]}
    assert run_terraform(made.folder, "fmt", "-check", "-recursive").returncode == 0


def test_a_variable_that_a_script_may_set_is_renamed_with_a_warning(project):
    told = []
    _, place = marked(project, {"main.tf": 'variable "‸a" {}', "ci/run.sh": "TF_VAR_a=1 terraform plan"})
    assert len(rename(*place, "b", told.append)) == 1
    assert told == ["`a` may also be set in ci/run.sh, which tfls does not edit"]


def test_an_import_in_a_caller_follows_a_resource(project):
    root = caller("1", "count = 1") + "import {\n  to = module.m[0].x.old\n}\n"
    made, place = marked(project, {"main.tf": root, "child/a.tf.json": '{"resource": {"x": {"‸old": {}}}}'})
    carry_out(made, place, "new")
    assert "to = module.m[0].x.new" in made.read()
    assert made.read("child/moved.tf") == "moved {\n  from = x.old\n  to   = x.new\n}\n"


def test_terraform_replaces_nothing_after_renaming_there_and_back(project):
    made = project(
        {
            "main.tf": """
                resource "terraform_data" "first" {
                  count = 1
                } # The first.

                moved {
                  from = terraform_data.earlier
                  to   = terraform_data.first[0]
                }

                module "one" {
                  source = "./child"
                }

                output "ids" {
                  value      = [terraform_data.first[0].id, module.one.id]
                  depends_on = [module.one]
                }
            """,
            "child/main.tf": 'resource "terraform_data" "inner" {}\noutput "id" {\n  value = terraform_data.inner.id\n}\n',
        }
    )
    before = applied_outputs(made.folder)
    for renames in [
        [("main.tf", "first", "second"), ("main.tf", "second", "third"), ("main.tf", "one", "two")],
        [("main.tf", "two", "one"), ("child/main.tf", "inner", "outer")],
    ]:
        for name, old, new in renames:
            carry_out(made, (made.workspace, made.folder / name, made.read(name).index(f'"{old}"') + 1), new)
        assert applied_outputs(made.folder) == before
    assert run_terraform(made.folder, "fmt", "-check", "-recursive").returncode == 0
