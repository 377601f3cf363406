"""Generated trees of units, whose inputs must be those of the real Terragrunt."""

import json
import random
import subprocess

import pytest

from tests.tools import run_terragrunt
from tfls.plan.showing import as_json
from tfls.scenarios.listing import exactly
from tfls.scenarios.units import inputs_of
from tfls.values.constants import to_python

PATHS = [
    "get_terragrunt_dir()", "get_original_terragrunt_dir()", "get_repo_root()", "get_path_from_repo_root()",
    "get_path_to_repo_root()", 'find_in_parent_folders("env.hcl")', 'find_in_parent_folders("none.hcl", "fallback")',
    'abspath("x/..")', 'read_terragrunt_config(find_in_parent_folders("env.hcl")).locals',
    'read_terragrunt_config(find_in_parent_folders("env.hcl")).inputs', 'read_terragrunt_config("none.hcl", { a = 1 })',
    'jsondecode(read_tfvars_file(find_in_parent_folders("shared.tfvars")))', "local.own", 'fileexists("none")',
]  # fmt: skip
OF_A_PARENT = [
    "get_parent_terragrunt_dir()",
    "path_relative_to_include()",
    "path_relative_from_include()",
    'file("note.txt")',
]


def value(rng, kind, extra):
    """Terragrunt refuses to merge a list with a map, so a key's first letter decides its kind."""
    if kind == "l":
        return f"[{', '.join(value(rng, 'p', extra) for _ in range(rng.randrange(3)))}]"
    if kind in "mn":
        keys = rng.sample(["p1", "p2", "l1", "n1"][: 4 - (kind == "n")], rng.randrange(4))
        return "{ " + ", ".join(f"{key} = {value(rng, key[0], extra)}" for key in keys) + " }"
    return rng.choice(['"a"', '""', "1", "2.5", "true", "false", "null", '"${local.own}-b"'])


def configuration(rng, name, extra):
    keys = rng.sample(["p1", "p2", "l1", "l2", "m1", "m2"], rng.randrange(2, 6))
    entries = [f"{key} = {value(rng, key[0], extra)}" for key in keys]
    entries += [f"{name}_{at} = {call}" for at, call in enumerate(rng.sample([*PATHS, *extra], 3))]
    return f'locals {{\n  own = "{name}"\n}}\ninputs = {{\n  ' + "\n  ".join(entries) + "\n}\n"


def tree(rng, top):
    files = {f"{top}/{name}.hcl": configuration(rng, name, OF_A_PARENT) for name in ("first", "second")}
    files |= {f"{top}/note.txt": "of the parent", f"{top}/shared.tfvars": 'zones = ["a"]\n'}
    files[f"{top}/live/env.hcl"] = (
        "locals {\n  at = [get_terragrunt_dir(), get_original_terragrunt_dir()]\n}\ninputs = { a = 1 }\n"
    )
    labels = rng.sample(["first", "second"], rng.randrange(3))
    includes = "".join(
        f'include "{label}" {{\n  path = find_in_parent_folders("{label}.hcl")\n  expose = true\n'
        + rng.choice(["", *(f'  merge_strategy = "{one}"\n' for one in ("shallow", "deep", "deep", "no_merge"))])
        + "}\n"
        for label in labels
    )
    exposed = [f"include.{label}.{part}" for label in labels for part in ("locals.own", "inputs")]
    exposed += [f'path_relative_to_include("{label}")' for label in labels]
    files[f"{top}/live/app/terragrunt.hcl"] = includes + configuration(rng, "unit", exposed)
    return files | {f"{top}/live/app/main.tf": ""}


def checkout(project, files):
    made = project(files)
    subprocess.run(["git", "init", "-q"], cwd=made.folder, check=True)
    return made


def rendered(folder):
    run = run_terragrunt(folder, "render", "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)["inputs"]


@pytest.mark.parametrize("seed", range(4))
def test_inputs_are_those_that_terragrunt_renders(project, seed):
    rng = random.Random(seed)
    made = checkout(project, {name: text for at in range(8) for name, text in tree(rng, f"tree{at}").items()})
    units = made.workspace.terragrunt.units()
    assert len(units) == 8
    for unit in units:
        assert to_python(unit.inputs()) == rendered(unit.folder), made.read(unit.path)
        assert [one.message for one in made.findings(folder=unit.folder) if one.severity == "error"] == []


def test_units_of_stacks_get_their_values(project):
    made = checkout(project, {
        "root.hcl": "inputs = { at = path_relative_to_include() }\n",
        "catalog/app/terragrunt.hcl": 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\ninputs = { name = values.name, size = try(values.size, 1) }\n',
        "catalog/app/main.tf": "",
        "catalog/pair/terragrunt.stack.hcl": 'unit "b" {\n  source = "${get_repo_root()}/catalog/app"\n  path = "b"\n  values = { name = "${values.stage}-b", size = 2 }\n}\n',
        "live/terragrunt.stack.hcl": 'locals {\n  stage = "qa"\n}\nunit "a" {\n  source = "../catalog/app"\n  path = "x/a"\n  values = { name = local.stage }\n}\nstack "s" {\n  source = "../catalog/pair"\n  path = "s"\n  values = { stage = local.stage }\n}\n',
    })  # fmt: skip
    ours = {unit.folder: to_python(unit.inputs()) for unit in made.workspace.terragrunt.units()}
    assert run_terragrunt(made.folder / "live", "stack", "generate").returncode == 0
    assert len(ours) == 2
    assert ours == {path.parent: rendered(path.parent) for path in (made.folder / "live").rglob("terragrunt.hcl")}


GIVEN = [
    ("", "3"), ("", "true"), ("", '{ a = [1, "<"] }'), ("", '"[1]"'), ("", "null"), ("string", "1.50"), ("string", "[1]"),
    ("number", '"3"'), ("bool", '"true"'), ("any", '"3"'), ("any", '"[1, true]"'), ("any", 'toset(["b", "a"])'),
    ("any", "tomap({ a = 1 })"), ("list(string)", "[1, true]"), ("list(string)", 'jsonencode(["a"])'),
    ("map(number)", '{ a = "1" }'), ("object({ a = optional(number, 2) })", "{ b = 1 }"),
]  # fmt: skip


def test_variables_get_what_terraform_makes_of_the_text(project):
    variables = "".join(
        f'variable "v{at}" {{\n  {"type = " * bool(type_)}{type_}\n  default = null\n}}\n'
        for at, (type_, _) in enumerate(GIVEN)
    )
    others = ("by_file", "by_flag", "by_environment", "by_own_tfvars", "generated")
    variables += "".join(f'variable "{name}" {{}}\n' for name in others[:-1])
    names = [*(f"v{at}" for at in range(len(GIVEN))), *others]
    inputs = "".join(f"  v{at} = {given}\n" for at, (_, given) in enumerate(GIVEN)) + "".join(
        f'  {name} = "input"\n' for name in others
    )
    made = checkout(project, {
        "app/main.tf": variables + f'output "all" {{\n  value = [{", ".join(f"var.{name}" for name in names)}]\n}}\n',
        "live/terraform.tfvars": 'by_own_tfvars = "own"\nby_file = "own"\n',
        "live/more.tfvars": 'by_file = "file"\n',
        "live/terragrunt.hcl": f"""
terraform {{
  source = "../app"
  extra_arguments "more" {{
    commands           = get_terraform_commands_that_need_vars()
    arguments          = ["-var", "by_flag=flag"]
    required_var_files = ["${{get_terragrunt_dir()}}/more.tfvars"]
    optional_var_files = ["${{get_terragrunt_dir()}}/none.tfvars"]
    env_vars           = {{ TF_VAR_by_environment = "environment" }}
  }}
}}
generate "more" {{
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = "variable \\"generated\\" {{}}"
}}
inputs = {{
{inputs}}}
""",
    })  # fmt: skip
    [unit] = made.workspace.terragrunt.units()
    given = inputs_of(made.workspace, unit)
    ours = json.loads(as_json(exactly(made.workspace, given.module, given.scenario).value("output.all")))["value"]
    assert run_terragrunt(unit.folder, "apply", "-auto-approve").returncode == 0
    theirs = json.loads(run_terragrunt(unit.folder, "output", "-json").stdout)["all"]["value"]
    assert dict(zip(names, ours, strict=True)) == dict(zip(names, theirs, strict=True))
