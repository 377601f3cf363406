"""Environments: tfvars files below a root, layered ones, workspaces, and the state of other roots."""

import pytest

from tests.tools import applied_outputs, run_terraform

SIZES = 'variable "stage" {\n  type = string\n}\nvariable "sizes" {\n  type = map(number)\n}\noutput "size" {\n  value = var.sizes[var.stage]\n}\n'
LAYERS = 'environment-files = ["vars/{env}/common.tfvars", "vars/{env}/{module}.tfvars"]\n'


def found(run):
    return [(one["file"], one["severity"], one["rule"]) for one in run.json]


def test_tfvars_below_a_root_are_its_environments_if_they_fit(project, tfls):
    made = project({
        "main.tf": SIZES,
        **{f"envs/{name}.tfvars": f'stage = "{name}"\nsizes = {{ dev = 1 }}\n' for name in ("dev", "qa", "prod")},
        "envs/backend.tfvars": 'bucket = "a"\n',
        "other/x.tfvars": 'stage = []\na = 1\nb = 2\n',
    })  # fmt: skip
    both = tfls(made, "check", "--format", "json", "--list-unchecked").json
    assert [one["notes"] for one in both["findings"]] == [["this happens with `envs/prod.tfvars` and `envs/qa.tfvars`"]]
    assert [gap["name"] for gap in both["not_checked"]] == ["other/x.tfvars"]


def test_tfvars_that_a_root_in_a_subfolder_fits_better_are_not_taken(project, tfls):
    def root(*names):
        return "".join(f'variable "{name}" {{}}\noutput "{name}" {{ value = var.{name} }}\n' for name in names)

    made = project({
        "main.tf": root("stage", "region", "folder"),
        "db/main.tf": root("stage", "region", "tier"),
        "dns/main.tf": root("stage", "region"),
        "envs/dev.tfvars": "stage = 1\nregion = 1\nfolder = 1\n",
        "envs/dev-db.tfvars": "stage = 1\nregion = 1\ntier = 1\n",
        "envs/dev-dns.tfvars": "stage = 1\nregion = 1\n",
    })  # fmt: skip
    both = tfls(made, "check", "--format", "json", "--list-unchecked").json
    assert both["findings"] == []
    assert {gap["name"] for gap in both["not_checked"]} == {"envs/dev-db.tfvars", "envs/dev-dns.tfvars"}


def test_layered_files_make_one_scenario_for_each_name(project, tfls):
    made = project({
        "tfls.toml": LAYERS,
        "db/main.tf": SIZES,
        "modules/db/main.tf": SIZES,
        **{f"vars/{name}/common.tfvars": f'stage = "{name}"\nsizes = "overridden"\n' for name in ("qa", "live")},
        **{f"vars/{name}/db.tfvars": "sizes = { qa = 10 }\n" for name in ("qa", "live")},
    })  # fmt: skip
    run = tfls(made, "check", "--strict", "--format", "json")
    assert (found(run), run.err) == ([("db/main.tf", "warning", "type-error")], "")
    assert run.json[0]["message"].startswith("with `live`, ")
    assert tfls(made, "eval", "-C", "db", "--scenario", "qa", "output.size").out == "10\n"
    assert found(tfls(made, "check", "--with-callers", "vars/live/db.tfvars", "--format", "json")) == found(run)


@pytest.mark.parametrize(("default", "rules"), [("", []), ("default = { live = 1 }", ["type-error"])])
def test_a_root_that_cannot_run_without_its_own_layer_is_not_tried_there(project, tfls, default, rules):
    made = project({
        "tfls.toml": LAYERS,
        "app/main.tf": SIZES.replace("type = map(number)", default) + 'output "o" { value = index(["live"], var.stage) }\n' * (not default),
        "vars/live/common.tfvars": 'stage = "live"\n',
        "vars/live/app.tfvars": "sizes = { live = 1 }\n",
        "vars/test/common.tfvars": 'stage = "test"\n',
    })  # fmt: skip
    assert [rule for _, _, rule in found(tfls(made, "check", "--format", "json"))] == rules


@pytest.mark.parametrize(
    "patterns", ['["vars/a.tfvars"]', '["vars/{env}/{stack}.tfvars"]', '["{env}.yaml"]', '"{env}.tfvars"']
)
def test_a_bad_pattern_is_named(project, tfls, patterns):
    run = tfls(project({"tfls.toml": f"environment-files = {patterns}\n", "main.tf": ""}), "check")
    assert (run.status, "`environment-files`" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("files", "lacking"),
    [
        ({"dev.tfvars": "a = 1\nb = 1\n", "prod.tfvars": "a = 1\n"}, ["prod.tfvars"]),
        ({"dev/x.tfvars": "a = 1\nb = 1\n", "prod/x.tfvars": "a = 1\n"}, ["prod/x.tfvars"]),
        ({"dev.tfvars": "a = 1\n", "prod.tfvars": "a = 1\n"}, []),
        ({"dev.tfvars": "a = 1\n", "network.tfvars": "b = 1\n"}, []),
        ({"dev.tfvars": "a = 1\n", "common.tfvars": "a = 1\nb = 1\n"}, []),
        ({"dev.tfvars": "a = 1\nb = 1\n", "prod.tfvars": "a = 1\n", "base.tfvars": 'b = "<%= env %>"\n'}, []),
        ({"dev.tfvars": "a = 1\nb = 1\n", "qa.tfvars": "a = 1\n", "base.tfvars": 'a = "<%= env %>"\n'}, ["qa.tfvars"]),
        ({"dev.tfvars": "a = 1\nb = 1\n", "prod.tfvars": "a = 1\n", "Makefile": "terraform plan -var b=2\n"}, []),
    ],
)
def test_a_required_variable_that_only_some_environments_set(project, tfls, files, lacking):
    made = project(
        {"main.tf": 'variable "a" {}\nvariable "b" {}\noutput "o" {\n  value = [var.a, var.b]\n}\n', **files}
    )
    assert found(tfls(made, "check", "--format", "json")) == [(name, "warning", "missing-input") for name in lacking]


@pytest.mark.parametrize(
    ("naming", "is_found"),
    [
        ('local.stage == "live"', True), ('contains(["live"], terraform.workspace)', True), ("local.flags[local.stage]", True),
        ('local.stage == "dev"', False), ('local.stage == "default"', False),
    ],
)  # fmt: skip
def test_workspaces_that_the_code_names_are_tried(project, tfls, naming, is_found):
    made = project(
        f"locals {{\n  stage = terraform.workspace\n  flags = {{ live = true }}\n  named = {naming}\n}}\n"
        'module "m" {\n  source = "./m"\n}\n'
    )
    made.write("m/main.tf", 'output "o" {\n  value = { dev = 1 }[terraform.workspace]\n}\n')
    assert found(tfls(made, "check", "--format", "json")) == [("m/main.tf", "warning", "type-error")] * is_found
    if is_found:
        for command in ("get", "workspace new live"):
            run_terraform(made.folder, *command.split())
        assert "Invalid index" in run_terraform(made.folder, "plan", "-no-color").stderr


def root(backend, outputs='output "queue_name" {\n  value = ["a"]\n}\n'):
    return f"terraform {{\n  {backend}\n}}\n{outputs}"


def reader(backend, settings, read="queue-name"):
    state = f'data "terraform_remote_state" "base" {{\n  backend = "{backend}"\n  config = {{ {settings} }}\n}}\n'
    return state + f'output "o" {{\n  value = data.terraform_remote_state.base.outputs.{read}\n}}\n'


S3 = 'backend "s3" {\n bucket = "b"\n key = "base.tfstate"\n workspace_key_prefix = "w/x"\n }'


@pytest.mark.parametrize(
    ("files", "is_found"),
    [
        ({"base/main.tf": root(S3), "app/main.tf": reader("s3", 'bucket = "b", key = "base.tfstate"')}, True),
        ({"base/main.tf": root(S3), "app/main.tf": reader("s3", 'bucket = "b", key = "w/x/live/base.tfstate"')}, True),
        ({"base/main.tf": root(S3), "app/main.tf": reader("s3", 'bucket = "b", key = "base.tfstate"', "queue_name.id")}, True),
        ({"base/main.tf": root(S3), "app/main.tf": reader("s3", 'bucket = "b", key = "base.tfstate"', "queue_name[0]")}, False),
        ({"base/main.tf": root(S3), "app/main.tf": reader("s3", 'bucket = "c", key = "base.tfstate"')}, False),
        ({"base/main.tf": root(S3), "copy/main.tf": root(S3), "app/main.tf": reader("s3", 'bucket = "b", key = "base.tfstate"')}, False),
        ({"base/main.tf": root('backend "s3" {\n key = "k"\n }'), "app/main.tf": reader("s3", 'bucket = "b", key = "k"')}, False),
        ({"base/main.tf": root(""), "app/main.tf": reader("local", 'path = "../base/terraform.tfstate"')}, True),
        ({"base/main.tf": root('cloud {\n organization = "o"\n workspaces {\n name = "n"\n }\n }'), "app/main.tf": reader("remote", 'organization = "o", workspaces = { name = "n" }')}, True),
        ({"base/main.tf": root(S3), "app/main.tf": 'variable "b" {}\n' + reader("s3", 'bucket = var.b, key = "base.tfstate"'), "app/qa.tfvars": 'b = "b"\n'}, True),
    ],
)  # fmt: skip
def test_remote_state_has_the_outputs_of_the_one_root_that_keeps_it(project, tfls, files, is_found):
    run = tfls(project(files), "check", "--format", "json")
    assert found(run) == [("app/main.tf", "warning", "type-error")] * is_found


def test_roots_may_read_each_others_state(project, tfls):
    made = project({
        "a/main.tf": reader("local", 'path = "../b/terraform.tfstate"', "o") + 'output "n" {\n  value = 1\n}\n',
        "b/main.tf": reader("local", 'path = "../a/terraform.tfstate"', "n"),
    })  # fmt: skip
    assert tfls(made, "check", "--format", "json").json == []
    assert [tfls(made, "type", "-C", name, "output.o").out for name in "ab"] == ["dynamic\n", "number\n"]


def test_terraform_reads_the_state_that_tfls_matches(project, tfls):
    made = project({
        "base/main.tf": root('backend "local" {\n path = "../base.tfstate"\n }'),
        "app/main.tf": reader("local", 'path = "../base.tfstate"', "queue_name"),
    })  # fmt: skip
    run_terraform(made.folder / "base", "init")
    applied_outputs(made.folder / "base")
    assert applied_outputs(made.folder / "app") == {"o": ["a"]}
    assert tfls(made, "type", "-C", "app", "output.o").out == "tuple([string])\n"


@pytest.mark.parametrize(("folder", "findings"), [("_templates", 0), ("web", 1)])
def test_a_template_for_modules_may_lack_names(project, tfls, folder, findings):
    files = {"main.tf": "locals {}\n", f"{folder}/main.tf": 'output "o" {\n  value = var.filled_in_later\n}\n'}
    assert len(found(tfls(project(files), "check", "--format", "json"))) == findings
