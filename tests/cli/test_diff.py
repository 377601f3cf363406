"""`tfls diff`. Its actions are held against Terraform's in `tests/differential/`."""

import shutil
from pathlib import Path

import pytest

from tests.cli.repositories import committed, git

TOP = Path(__file__).parents[2]
BLOCK = 'resource "terraform_data" "%s" {\n  input = %s\n}\n'
CALL = 'module "app" {\n  source = "../../modules/app"\n  size   = var.size\n}\nvariable "size" {}\n'
STACKS = {
    "modules/app/main.tf": 'variable "size" {}\nresource "terraform_data" "host" {\n  count = var.size\n}\n',
    "stacks/web/main.tf": CALL,
    "stacks/web/prod.tfvars": "size = 2\n",
    "stacks/web/dev.tfvars": "size = 1\n",
    "stacks/dns/main.tf": BLOCK % ("zone", 'file("${path.module}/zone.txt")'),
    "stacks/dns/zone.txt": "a",
}


def actions(run):
    return {
        (entry["module"], entry["scenario"], row["address"], *row["change"]["actions"])
        for entry in run.json
        for row in entry["resource_changes"]
    }


def diff(tfls, made, *arguments):
    return actions(tfls(made, "diff", "--format", "json", *arguments))


def test_the_readme_shows_what_the_example_gives(project, tfls):
    made = project({})
    shutil.copytree(TOP / "examples/risky-refactoring", made.folder / "examples/risky-refactoring")
    git(committed(made).folder, "apply", "examples/risky-refactoring/change.patch")
    shown = (TOP / "README.md").read_text().partition("$ tfls diff\n")[2].partition("```")[0]
    assert tfls(made, "diff").out.startswith(shown.partition("…")[0]) and shown.count("\n") > 8
    assert [tfls(made, "diff", *flags).status for flags in ((), ("--fail-on", "delete"))] == [0, 1]

    run = tfls(made, "diff", "--write-moves", "--fail-on", "delete")
    assert (run.status, "wrote 2 `moved` blocks" in run.err) == (0, True)
    assert {action for *_, action in diff(tfls, made)} == {"no-op", "update"}
    assert tfls(made, "diff", "--fail-on", "any").status == 1


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("stacks/web/prod.tfvars", "size = 1\n", {("stacks/web", "prod.tfvars", "module.app.terraform_data.host[1]", "delete")}),
        ("stacks/dns/zone.txt", "b", {("stacks/dns", "defaults", "terraform_data.zone", "update")}),
        ("stacks/dns/main.tf", None, {("stacks/dns", "defaults", "terraform_data.zone", "delete")}),
        ("stacks/dns/new.tf", BLOCK % ("b", 1), {("stacks/dns", "defaults", "terraform_data.b", "create")}),
        (
            "modules/app/main.tf",
            STACKS["modules/app/main.tf"].replace("var.size", "min(var.size, 1)"),
            {("stacks/web", "prod.tfvars", "module.app.terraform_data.host[1]", "delete")},
        ),
        ("stacks/web/main.tf", "\ufeff# Windows saved this.\n" + CALL.replace("\n", "\r\n"), set()),
    ],
)  # fmt: skip
def test_a_change_is_followed_to_each_root_and_environment(project, tfls, name, text, expected):
    made = committed(project(STACKS))
    made.write(name, text) if text else (made.folder / name).unlink()
    assert diff(tfls, made) == expected


def test_a_type_for_an_input_changes_no_value_that_is_not_known(project, tfls):
    typed = "type = map(object({ arn = string, port = optional(number, 1) }))"
    child = 'variable "v" {\n  %s\n}\n' + BLOCK % ("a", 'var.v["a"].arn')
    call = (
        'module "far" { source = "a/b/c" }\nmodule "m" {\n  source = "./m"\n  v = { a = { arn = module.far.%s } }\n}\n'
    )
    made = committed(project({"main.tf": call % "one", "m/main.tf": child % ""}))
    made.write("m/main.tf", child % typed)
    assert diff(tfls, made) == set()
    made.write("main.tf", call % "other")
    assert diff(tfls, made) == {(".", "defaults", "module.m.terraform_data.a", "update")}


def test_a_path_narrows_the_roots(project, tfls):
    made = committed(project(STACKS))
    made.write("stacks/web/prod.tfvars", "size = 1\n")
    made.write("stacks/dns/zone.txt", "b")
    assert {module for module, *_ in diff(tfls, made, "stacks/dns")} == {"stacks/dns"}


def test_a_path_brings_in_the_roots_that_a_change_there_reaches(project, tfls):
    made = committed(project(STACKS))
    made.write("modules/app/main.tf", STACKS["modules/app/main.tf"].replace("var.size", "0"))
    made.write("stacks/dns/zone.txt", "b")
    assert {module for module, *_ in diff(tfls, made, "modules/app")} == {"stacks/web"}
    assert tfls(made, "diff", "modules", "--fail-on", "delete").status == 1


@pytest.mark.parametrize(
    ("body", "is_replaced"),
    [
        ("input = local.n", False),
        ("triggers_replace = local.n", True),
        ('triggers_replace = local.n == 1 ? "k" : nonsensitive(sensitive("k"))', False),
        ('triggers_replace = [["k"], [sensitive("k")]][local.n - 1]', False),
        ("triggers_replace = [uuid(), lower(uuid())][local.n - 1]", False),
        ("triggers_replace = local.n\nlifecycle { ignore_changes = [triggers_replace] }", False),
        ("lifecycle { replace_triggered_by = [terraform_data.a] }", True),
    ],
)
def test_a_replacement_that_no_provider_decides_counts_as_a_destroy(project, tfls, body, is_replaced):
    blocks = BLOCK % ("a", "local.n") + f'resource "terraform_data" "b" {{\n{body}\n}}\n'
    made = committed(project({"main.tf": blocks, "n.tf": "locals { n = 1 }"}))
    made.write("n.tf", "locals { n = 2 }")
    run = tfls(made, "diff", "--fail-on", "delete")
    assert (run.status, "terraform_data.b will be replaced" in run.out) == (is_replaced, is_replaced)


@pytest.mark.parametrize("text", ['size = "x"\n', "size = [\n", "size = max(1)\n", "size = 1\nsize = 1\n"])
def test_a_tfvars_file_that_terraform_refuses_fails_its_own_plan(project, tfls, text):
    made = committed(project(STACKS | {"stacks/web/main.tf": CALL.replace("{}", "{ type = number }")}))
    made.write("stacks/web/prod.tfvars", text)
    assert [entry["scenario"] for entry in tfls(made, "diff", "--format", "json").json if entry["errors"]] == [
        "prod.tfvars"
    ]
    assert "would fail: stacks/web/prod.tfvars:" in (out := tfls(made, "diff").out) and "it is new" not in out
    committed(made).write("stacks/web/prod.tfvars", f"# Moved down.\n{text}")
    assert "would fail" not in tfls(made, "diff").out


def test_terraform_0_11_takes_more_in_a_tfvars_file(project, tfls):
    made = committed(
        project({"main.tf": 'variable "n" {}\n', ".terraform-version": "0.11.14", "terraform.tfvars": "n = 1\n"})
    )
    made.write("terraform.tfvars", 'n = "${a}"\n')
    assert tfls(made, "diff", "--fail-on", "any").status == 0


def test_a_replacement_is_counted_and_its_protection_called_out(project, tfls):
    block = 'resource "terraform_data" "a" {\n  triggers_replace = %s\n  lifecycle { prevent_destroy = true }\n}\n'
    made = committed(project(block % 1))
    made.write("main.tf", block % 2)
    assert "will refuse this plan" in (out := tfls(made, "diff").out) and ": 1 to replace, in" in out


COUNTED = 'resource "terraform_data" "a" {\n  count = %s\n}\n'
SIZED = 'variable "k" { default = 1 }\n' + COUNTED % "var.k"


@pytest.mark.parametrize(
    ("files", "old", "new", "scenario"),
    [
        (
            {"main.tf": "locals { n = { prod = 2 } }\n" + COUNTED % "lookup(local.n, terraform.workspace, 1)"},
            "prod",
            "live",
            "workspace.prod",
        ),
        ({"main.tf": COUNTED % 'terraform.workspace == "prod" ? 2 : 1'}, "prod", "live", "workspace.prod"),
        ({"main.tf": SIZED, "prod.tfvars": "k = 2\n"}, "k", "size", "prod.tfvars"),
        ({"main.tf": SIZED, "envs/prod.tfvars": "k = 2\n"}, "k", "size", "envs/prod.tfvars"),
    ],
)
def test_an_environment_is_still_there_when_the_code_no_longer_names_it(project, tfls, files, old, new, scenario):
    made = committed(project(files))
    made.write("main.tf", files["main.tf"].replace(old, new))
    found = {one for one in diff(tfls, made) if one[1] != f"workspace.{new}"}
    assert found == {(".", scenario, "terraform_data.a[1]", "delete")}


@pytest.mark.parametrize(
    ("link", "target", "text"),
    [
        ("terraform.tfvars", "data/n.tfvars", SIZED),
        ("n.txt", "data/n.tfvars", COUNTED % 'substr(file("n.txt"), 4, 1)'),
        ("linked", "data", COUNTED % 'substr(file("linked/n.tfvars"), 4, 1)'),
    ],
)
def test_a_change_is_followed_through_a_link(project, tfls, link, target, text):
    made = project({"app/main.tf": text, "data/n.tfvars": "k = 2\n"})
    (made.folder / "app" / link).symlink_to(f"../{target}")
    committed(made).write("data/n.tfvars", "k = 1\n")
    assert diff(tfls, made) == {("app", "defaults", "terraform_data.a[1]", "delete")}


def test_a_root_that_has_moved_into_a_path_is_known_by_its_backend(project, tfls):
    backend = 'terraform {\n  backend "s3" { key = "db" }\n}\n'
    made = committed(project({"db/main.tf": backend + COUNTED % 2, "other/main.tf": COUNTED % 1}))
    for name in ("db", "other"):
        shutil.rmtree(made.folder / name)
    made.write("database/main.tf", backend + COUNTED % 1)
    assert diff(tfls, made, "database") == {("database", "defaults", "terraform_data.a[1]", "delete")}


def test_an_input_that_a_units_module_refuses_fails_its_plan(project, tfls):
    files = {"app/main.tf": 'variable "n" { type = number }\n', "app/terragrunt.hcl": "inputs = { n = 1 }\n"}
    made = committed(project(files))
    made.write("app/terragrunt.hcl", 'inputs = { n = "x" }\n')
    assert "! the plan would fail: app/terragrunt.hcl:1" in tfls(made, "diff").out


def test_a_shared_terragrunt_file_reaches_its_units(project, tfls):
    unit = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../../modules/app"\n}\n'
    files = {"live/a/terragrunt.hcl": unit, "live/b/terragrunt.hcl": unit + "inputs = { size = 2 }\n"}
    made = committed(
        project(
            files | {"live/root.hcl": "inputs = { size = 1 }\n", "modules/app/main.tf": STACKS["modules/app/main.tf"]}
        )
    )
    made.write("live/root.hcl", "inputs = { size = 0 }\n")
    assert diff(tfls, made) == {("live/a", "live/a", "terraform_data.host[0]", "delete")}


def test_an_unknown_value_is_compared_by_its_source(project, tfls):
    others = BLOCK % ("a", 1) + BLOCK % ("b", 2)
    made = committed(project(others + BLOCK % ("c", '"x-${terraform_data.a.id}"')))
    made.write("main.tf", others + "locals {\n  id = terraform_data.a.id\n}\n" + BLOCK % ("c", '"x-${local.id}"'))
    assert tfls(made, "diff", "--format", "json").json == []
    made.write("main.tf", others + BLOCK % ("c", '"x-${terraform_data.b.id}"'))
    assert diff(tfls, made) == {(".", "defaults", "terraform_data.c", "update")}


def test_unknown_instances_are_not_compared_and_their_removal_counts_as_a_destroy(project, tfls):
    data, block = (
        'data "aws_vpcs" "all" {}\n',
        'resource "terraform_data" "a" {\n  for_each = toset(data.aws_vpcs.all.ids)\n  input = %d\n}\n',
    )
    made = committed(project(data + block % 1))
    made.write("main.tf", data + block % 2)
    run = tfls(made, "diff", "--format", "json", "--fail-on", "delete")
    assert (run.status, actions(run), run.json[0]["not_planned"][0]["address"]) == (0, set(), "terraform_data.a")
    made.write("main.tf", data)
    assert tfls(made, "diff", "--fail-on", "delete").status == 1


def test_a_syntax_error_invents_no_destroy(project, tfls):
    made = committed(project(BLOCK % ("a", 1) + BLOCK % ("b", 2)))
    made.write("main.tf", 'resource "terraform_data" "a" {\n  input = "\n')
    run = tfls(made, "diff", "--format", "json")
    assert (actions(run), bool(run.json[0]["not_planned"])) == (set(), True)


def test_three_dots_mean_where_the_branch_left(project, tfls):
    made = committed(project(BLOCK % ("a", 1)))
    git(made.folder, "branch", "topic")
    made.write("later.tf", BLOCK % ("later", 1))
    git(committed(made).folder, "checkout", "topic")
    made.write("main.tf", BLOCK % ("a", 2))
    committed(made)
    assert {row[2:] for row in diff(tfls, made, "--base", "main...")} == {("terraform_data.a", "update")}
    assert ("terraform_data.later", "delete") in {row[2:] for row in diff(tfls, made, "--base", "main")}


def test_reading_a_revision_runs_and_changes_nothing(project, tfls, tmp_path):
    made, trace = (
        committed(project({"main.tf": BLOCK % ("a", 1), ".gitattributes": "* filter=f diff=d\n"})),
        tmp_path / "ran",
    )
    script = tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch '{trace}'\ncat\n")
    script.chmod(0o755)
    for key in ("filter.f.clean", "filter.f.smudge", "diff.d.textconv", "diff.external", "core.fsmonitor"):
        git(made.folder, "config", key, str(script))
    for hook in ("post-checkout", "post-index-change"):
        (made.folder / ".git/hooks").mkdir(exist_ok=True)
        shutil.copy(script, made.folder / ".git/hooks" / hook)
    made.write("main.tf", BLOCK % ("a", 2))

    def contents():
        return {path: path.read_bytes() for path in made.folder.rglob("*") if path.is_file()}

    before = contents()
    assert diff(tfls, made) == {(".", "defaults", "terraform_data.a", "update")}
    assert (trace.exists(), contents()) == (False, before)


def test_a_revision_that_cannot_be_read_is_refused_with_its_cause(project, tfls):
    made = project(BLOCK % ("a", 1))
    assert "not a git repository" in tfls(made, "diff").err
    committed(made).write("main.tf", BLOCK % ("a", 2))
    run = tfls(committed(made), "diff", "--base=--output=x")
    assert (run.status, "git knows no revision" in run.err) == (2, True)
    shallow = project({})
    git(shallow.folder, "clone", "--depth=1", made.folder.as_uri(), ".")
    run = tfls(shallow, "diff", "--base", "HEAD~1")
    assert (run.status, "this clone is shallow" in run.err) == (2, True)


def test_users_text_stays_text_in_a_comment(project, tfls):
    made = committed(project({"a`b <img>/main.tf": BLOCK % ("a", '"x"')}))
    made.write("a`b <img>/main.tf", BLOCK % ("a", '"\\n```\\n@all \\u001b"'))
    lines = tfls(made, "diff", "--format", "markdown").out.splitlines()
    opening = next(at for at, line in enumerate(lines) if line.endswith("`diff"))
    closing = lines.index(lines[opening].removesuffix("diff"))
    assert lines[opening - 2] == "In `` a`b <img> ``:"
    assert [at for at, line in enumerate(lines) if "@all" in line] == [closing - 1]
    assert "\x1b" not in "".join(lines)


def test_a_comment_is_never_longer_than_github_takes(project, tfls):
    block = 'resource "terraform_data" "%s" {\n  count = 1000\n  input = "%s"\n}\n'
    made = committed(project(block % ("a" * 60, "x")))
    made.write("main.tf", block % ("a" * 60, "y"))
    comment = tfls(made, "diff", "--format", "markdown").out
    assert (len(comment) < 65_536, "1000 to update" in comment, "would not fit" in comment) == (True, True, True)


def test_no_move_is_suggested_where_it_is_not_evident(project, tfls):
    made = committed(project(BLOCK % ("a", 1) + BLOCK % ("b", 1)))
    made.write("main.tf", BLOCK % ("c", 1) + BLOCK % ("d", 1))
    run = tfls(made, "diff", "--write-moves", "--format", "json")
    assert (run.json[0]["suggested_moves"], "moved" in made.read()) == ([], False)


def test_a_written_move_keeps_the_files_line_ends(project, tfls):
    made = committed(project((BLOCK % ("a", 1)).replace("\n", "\r\n")))
    made.write("main.tf", (BLOCK % ("b", 1)).replace("\n", "\r\n"))
    tfls(made, "diff", "--write-moves")
    assert made.read().endswith("}\r\n\r\nmoved {\r\n  from = terraform_data.a\r\n  to   = terraform_data.b\r\n}\r\n")


def test_a_unit_with_a_remote_source_differs_only_by_that_and_its_inputs(project, tfls):
    unit = 'terraform {\n  source = "git::https://example.invalid/all.git//modules/app?ref=v1"\n}\ninputs = {\n  size = 1\n}\n'
    made = committed(project({"live/terragrunt.hcl": unit}))
    made.write("live/terragrunt.hcl", f"# Pinned.\n{unit}")
    assert tfls(made, "diff", "--format", "json").json == []
    made.write("live/terragrunt.hcl", unit.replace("1", "2"))
    assert all(text in tfls(made, "diff").out for text in ("is not compared", "inputs.size: 1 -> 2", "ref=v2"))


def test_a_unit_that_reads_another_output_of_its_dependency_changes(project, tfls):
    unit = 'dependency "net" {\n  config_path = "../net"\n}\ninputs = {\n  id = dependency.net.outputs.%s\n}\n'
    outputs = "".join(
        BLOCK % (name, 1) + f'output "{name}" {{\n  value = terraform_data.{name}.id\n}}\n' for name in "ab"
    )
    files = {
        "net/terragrunt.hcl": "",
        "net/main.tf": outputs,
        "app/main.tf": 'variable "id" {}\n' + BLOCK % ("c", "var.id"),
    }
    made = committed(project(files | {"app/terragrunt.hcl": unit % "a"}))
    made.write("app/terragrunt.hcl", "\n" + unit % "a")
    assert diff(tfls, made) == set()
    made.write("app/terragrunt.hcl", unit % "b")
    assert diff(tfls, made) == {("app", "app", "terraform_data.c", "update")}
    for name in ("terragrunt.hcl", "main.tf"):
        made.write(f"lan/{name}", files[f"net/{name}"])
    committed(made).write("app/terragrunt.hcl", (unit % "b").replace("../net", "../lan"))
    assert diff(tfls, made) == {("app", "app", "terraform_data.c", "update")}


def test_a_partial_or_sparse_clone_needs_only_what_is_read(project, tfls):
    made = committed(project(STACKS | {"README.md": "Old."}))
    git(made.folder, "config", "uploadpack.allowFilter", "true")
    for name, text in {"README.md": "New.", "stacks/dns/zone.txt": "b", "stacks/web/main.tf": f"\n{CALL}"}.items():
        made.write(name, text)
    clone = project({})
    git(clone.folder, "clone", "--filter=blob:none", "--sparse", committed(made).folder.as_uri(), ".")
    assert diff(tfls, clone, "--base", "HEAD~1") == set()
    git(clone.folder, "sparse-checkout", "add", "stacks/dns")
    run = tfls(clone, "diff", "--base", "HEAD~1")
    assert (run.status, "is partial, and lacks stacks/dns/zone.txt" in run.err) == (2, True)
    git(clone.folder, "diff", "HEAD~1")
    assert diff(tfls, clone, "--base", "HEAD~1") == {("stacks/dns", "defaults", "terraform_data.zone", "update")}
