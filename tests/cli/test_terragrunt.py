"""Terragrunt's units, as `check` and `eval` see them."""

import subprocess

import pytest

SOURCE = 'terraform {\n  source = "../../modules//app"\n}\n'
INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'
NET = {
    "live/net/terragrunt.hcl": "",
    "live/net/main.tf": 'output "id" {\n  value = "a"\n}\noutput "zones" {\n  value = ["a"]\n}\n',
}
DEPENDENCY = 'dependency "net" {\n  config_path = "../net"\n}\n'
UNIT = "live/app/terragrunt.hcl"


def app(declaration="", use="var.v"):
    return {"modules/app/main.tf": f'variable "v" {{\n  {declaration}\n}}\noutput "o" {{\n  value = {use}\n}}\n'}


def unit(value, more=""):
    return {UNIT: f"{SOURCE}{more}inputs = {{\n  v = {value}\n}}\n"}


def generate(contents, name="more.tf"):
    return (
        f'generate "more" {{\n  path = "{name}"\n  if_exists = "overwrite"\n  contents = <<EOT\n{contents}\nEOT\n}}\n'
    )


def found(run):
    return [(one["file"], one["severity"], one["rule"]) for one in run.json]


@pytest.mark.parametrize(
    ("files", "finding"),
    [
        ({**app("type = number"), **unit('"large"')}, (UNIT, "error", "invalid-value")),
        ({**app("type = any"), **unit('"large"')}, (UNIT, "error", "invalid-value")),
        ({**app(use="keys(var.v)"), **unit("{ a = 1 }")}, (UNIT, "warning", "input-as-text")),
        ({**app(use="var.v == true"), **unit("true")}, ("modules/app/main.tf", "warning", "impossible-comparison")),
        ({**app("type = object({ size = optional(number) })"), **unit("{ sise = 1 }")}, (UNIT, "warning", "dropped-attribute")),
        ({**app("type = string", "{ a = 1 }[var.v]"), **unit('"b"')}, ("modules/app/main.tf", "warning", "type-error")),
        ({**app('validation {\n condition = var.v == "a"\n error_message = "No."\n }'), **unit('"b"')}, (UNIT, "warning", "failed-validation")),
        ({**app("default = 1"), UNIT: SOURCE + "inputs = { other = 1 }\n"}, (UNIT, "warning", "unknown-input")),
        ({**app(), UNIT: SOURCE}, (UNIT, "warning", "missing-input")),
        ({**app(), **unit("local.none")}, (UNIT, "error", "unknown-reference")),
        ({**app(), **unit("get_terragrunt_dri()")}, (UNIT, "warning", "type-error")),
        ({**app(), **unit("1", INCLUDE)}, (UNIT, "error", "type-error")),
        ({**app(), **unit("1", 'include {\n  path = "../none.hcl"\n}\n')}, (UNIT, "error", "dangling-path")),
        ({**app(), **unit("1", DEPENDENCY)}, (UNIT, "error", "dangling-path")),
        ({**app(), **unit("1", INCLUDE), "live/root.hcl": "inputs = { a = local.b }\n"}, ("live/root.hcl", "error", "unknown-reference")),
        ({**app(), **unit("1", INCLUDE), "live/root.hcl": "inputs = { a = \n"}, ("live/root.hcl", "error", "syntax-error")),
        ({**app(), **NET, **unit("dependency.net.outputs.idd", DEPENDENCY)}, (UNIT, "error", "type-error")),
        ({**app("type = number"), **NET, **unit("dependency.net.outputs.zones", DEPENDENCY)}, (UNIT, "error", "invalid-value")),
        ({**app(), **NET, **unit("1", DEPENDENCY + "locals {\n  a = dependency.net.outputs.id\n}\n")}, (UNIT, "error", "unknown-reference")),
        ({**app(), **unit("1", generate('variable "v" {}'))}, (UNIT, "error", "duplicate-declaration")),
        ({**app(), **unit("1"), "live/app/more.tf": 'output "p" {\n  value = var.w\n}\n'}, ("live/app/more.tf", "error", "unknown-reference")),
        ({**app("type = number"), **unit("1"), "live/app/terraform.tfvars": 'v = "a"\n'}, ("live/app/terraform.tfvars", "error", "invalid-value")),
    ],
)  # fmt: skip
def test_a_mistake_is_one_finding(project, tfls, files, finding):
    assert found(tfls(project(files), "check", "--format", "json")) == [finding]


@pytest.mark.parametrize(
    "files",
    [
        {**app(use="jsondecode(var.v)"), **unit("{ a = 1 }")},
        {**app("type = any"), **unit('get_env("A")')},
        {**app("type = list(string)"), **unit('jsonencode(["a"])')},
        {**app("type = number"), **unit('run_cmd("touch", "ran")')},
        {**app(), **unit("a_newer_function()", "newer_block {}\n")},
        {**app(), **unit("1", INCLUDE), "live/root.hcl": "inputs = { for_others = 1 }\n"},
        {**app("type = object({ a = number })"), UNIT: SOURCE + INCLUDE, "live/root.hcl": "inputs = { v = { a = 1, b = 2 } }\n"},
        {**app(), **unit("1", INCLUDE), ".gitignore": "root.hcl\n"},
        {**app(), UNIT: SOURCE + 'inputs = yamldecode(sops_decrypt_file("a.yaml"))\n'},
        {**app(), UNIT: SOURCE, ".github/workflows/plan.yml": "TF_VAR_v: 1\n"},
        {**app(use="[var.v, var.w]"), **unit("1", generate('variable "w" {\n  default = 1\n}'))},
        {**app(use="[var.v, var.w]"), **unit("1", generate('variable "w" {\n  default = "${get_env("A")}"\n}'))},
        {**app(use="[var.v, local.w]"), **unit("1"), "live/app/more.tf": "locals {\n  w = var.v\n}\n"},
        {**app(), **NET, **unit('try(dependency.net.outputs.id, "")', DEPENDENCY.replace("}", "  mock_outputs = {}\n}"))},
        {**app(), **NET, **unit("dependency.net.outputs.x", DEPENDENCY.replace("}", "  skip_outputs = true\n  mock_outputs = { x = 1 }\n}"))},
        {**app(), **unit("1", "include {\n  path = find_in_parent_folders()\n}\n"), "live/terragrunt.hcl": 'locals {\n  a = find_in_parent_folders("b.txt")\n}\n', "live/b.txt": ""},
        {**app(), **unit('read_terragrunt_config("a.hcl").locals.a'), "live/app/a.hcl": 'locals {\n  a = read_terragrunt_config("a.hcl").locals.a\n}\n'},
        {**app(), **unit("dependency.me.outputs.o", 'dependency "me" {\n  config_path = "."\n}\n')},
        {**app(), UNIT: "\ufeff" + unit("1")[UNIT].replace("\n", "\r\n")},
    ],
)  # fmt: skip
def test_what_works_is_quiet(project, tfls, files):
    made = project(files)
    assert found(tfls(made, "check", "--strict", "--format", "json")) == []
    assert not list(made.folder.rglob("ran"))


def test_one_finding_names_all_the_units_that_have_it(project, tfls):
    units = {f"live/{name}/terragrunt.hcl": SOURCE + f'inputs = {{ v = "{name}" }}\n' for name in "abc"}
    [finding] = tfls(project({**app("type = string", "{ a = 1 }[var.v]"), **units}), "check", "--format", "json").json
    assert finding["notes"] == ["this happens with the unit `live/b` and the unit `live/c`"]


def test_a_source_that_is_not_known_is_named_and_fails_a_strict_check(project, tfls):
    made = project({UNIT: 'terraform {\n  source = get_env("SOURCE")\n}\n', "atmos.yaml": ""})
    run = tfls(made, "check", "--strict", "--list-unchecked")
    assert run.status == 1
    assert "1 Terragrunt unit" in run.out
    assert run.out.endswith("  atmos: atmos.yaml\n  unit: live/app (its source is not known)\n")
    both = tfls(made, "check", "--list-unchecked", "--format", "json").json
    assert (both["findings"], [gap["name"] for gap in both["not_checked"]]) == ([], ["atmos.yaml", "live/app"])
    assert tfls(made, "check", "--format", "json").json == []


def test_of_a_source_under_a_condition_the_local_one_is_taken(project, tfls):
    source = 'terraform {\n  source = get_env("A") == "" ? "git::https://example.com/a?ref=${get_env("B")}" : "../../modules/app"\n}\n'
    made = project({**app("type = number"), UNIT: source + 'inputs = { v = "a" }\n'})
    assert found(tfls(made, "check", "--format", "json")) == [(UNIT, "error", "invalid-value")]


def test_a_cached_result_goes_with_an_included_file(project, tfls):
    made = project({**app("type = number"), UNIT: SOURCE + INCLUDE, "live/root.hcl": "inputs = { v = 1 }\n"})
    assert tfls(made, "check").status == 0
    made.write("live/root.hcl", 'inputs = { v = "a" }\n')
    assert found(tfls(made, "check", "--format", "json")) == [("live/root.hcl", "error", "invalid-value")]


def test_eval_takes_the_unit_of_its_folder_or_the_one_that_is_named(project, tfls):
    made = project({**app("default = 0"), **unit("{ a = 1 }")})
    assert tfls(made, "eval", "-C", "live/app", "output.o").out == '"{\\"a\\":1}"\n'
    assert tfls(made, "eval", "-C", "live/app", "--var", "v=2", "output.o").out == '"2"\n'
    assert tfls(made, "eval", "-C", "modules/app", "output.o").out == "0\n"
    assert tfls(made, "eval", "-C", "modules/app", "--scenario", "live/app", "length(var.v)").out == "7\n"
    assert "only: defaults, live/app" in tfls(made, "eval", "-C", "modules/app", "--scenario", "qa").err


def test_a_secret_input_is_not_quoted(project, tfls):
    made = project({**app("type = number\n  sensitive = true", "1"), **unit('"hunter2"')})
    run = tfls(made, "check")
    assert "invalid-value" in run.out
    assert "hunter2" not in run.out + tfls(made, "check", "--add-ignores", "--diff").out


def test_an_ignore_is_a_comment_in_the_unit(project, tfls):
    made = project({**app("type = number"), **unit('"a"')})
    tfls(made, "check", "--add-ignores")
    assert "  # tfls: ignore[invalid-value]\n" in made.read(UNIT)
    assert tfls(made, "check", "--hints", "--format", "json").json == []


WHOLE = {
    **app("type = string"),
    **NET,
    **unit("dependency.net.outputs.id", DEPENDENCY + INCLUDE),
    "live/root.hcl": "",
    "other/main.tf": "a = \n",
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("modules/app/main.tf", 'variable "w" {\n  default = 1\n}\n'),
        ("live/net/main.tf", 'output "other" {\n  value = 1\n}\n'),
        ("live/root.hcl", "inputs = local.none\n"),
        ("live/root.hcl", None),
        ("live/app/a.auto.tfvars", "v = {}\n"),
    ],
)
def test_the_hook_checks_all_that_a_staged_change_can_affect(project, tfls, name, text):
    made = project(WHOLE)
    for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=made.folder, check=True)
    assert tfls(made, "check", "--staged").status == 0
    made.write(name, text) if text else (made.folder / name).unlink()
    subprocess.run(["git", "add", "-A"], cwd=made.folder, check=True)
    files = {one["file"] for one in tfls(made, "check", "--staged", "--format", "json").json}
    assert files & {UNIT, name}
    assert "other/main.tf" not in files


def test_a_source_that_leads_nowhere_is_no_empty_module(project, tfls):
    run = tfls(project(unit("1", generate("locals {}"))), "check", "--format", "json")
    assert found(run) == [(UNIT, "error", "dangling-path")]


@pytest.mark.parametrize(("folder", "is_quiet"), [("__stage__", True), ("_templates", True), ("stage", False)])
def test_a_unit_that_is_made_to_be_copied_finds_its_parents_elsewhere(project, tfls, folder, is_quiet):
    shared = 'locals {\n  a = read_terragrunt_config(find_in_parent_folders("account.hcl"))\n}\n'
    files = {
        "root.hcl": shared,
        f"{folder}/app/terragrunt.hcl": SOURCE + INCLUDE + DEPENDENCY + shared,
        **app("default = 1"),
    }
    run = tfls(project(files), "check", "--format", "json")
    assert (not found(run), f"`{folder}/app`" in run.err) == (is_quiet, is_quiet)


@pytest.mark.parametrize(("folder", "findings"), [("examples", 0), ("prod", 1)])
def test_an_example_may_leave_its_values_blank(project, tfls, folder, findings):
    files = {**app(), f"live/{folder}/terragrunt.hcl": SOURCE + "inputs = {\n  v =\n}\n"}
    assert len(found(tfls(project(files), "check", "--format", "json"))) == findings


@pytest.mark.parametrize(("folder", "findings"), [("parts", 0), ("live", 1)])
def test_a_file_among_included_ones_need_not_run_where_it_lies(project, tfls, folder, findings):
    reading = 'locals {\n  region = file(find_in_parent_folders("region.txt"))\n}\ninputs = {\n  v = local.region\n}\n'
    files = {
        **app(),
        "parts/app/terragrunt.hcl": SOURCE + reading,
        f"{folder}/spare/terragrunt.hcl": SOURCE + reading.replace("region.txt", "zone.txt"),
        "live/region.txt": "a",
        UNIT: 'include "app" {\n  path = "../../parts/app/terragrunt.hcl"\n}\n',
    }
    assert len(found(tfls(project(files), "check", "--format", "json"))) == findings


@pytest.mark.parametrize(("name", "findings"), [("GITHUB_PAT", 0), ("vendor_api_key", 0), ("token_ttl", 1), ("key", 1)])
def test_a_unit_need_not_write_down_a_secret(project, tfls, name, findings):
    module = f'variable "{name}" {{}}\noutput "o" {{\n  value = var.{name}\n}}\n'
    run = tfls(project({"modules/app/main.tf": module, UNIT: SOURCE}), "check", "--format", "json")
    assert len(found(run)) == findings


@pytest.mark.parametrize(("source", "findings"), [("", 0), (SOURCE, 1)])
def test_a_parent_that_has_no_units_yet_is_none_itself(project, tfls, source, findings):
    parent = 'inputs = {\n  v = [path_relative_to_include(), find_in_parent_folders("account.yaml")]\n}\n'
    files = {**app("type = list(string)"), "live/account/terragrunt.hcl": source + parent}
    assert len(found(tfls(project(files), "check", "--format", "json"))) == findings
