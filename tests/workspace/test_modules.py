import json

import pytest

from tfls.versions import Version

CHILD = 'variable "given" {\n  default = 1\n}\noutput "same" {\n  value = var.given\n}\n'


def test_a_child_with_any_inputs_is_inferred_for_each_call(project):
    calls = {
        "text": 'given = "a"',
        "unset": "",
        "counted": "count = 2\n  given = [count.index]",
        "each": "for_each = { a = true }\n  given = each.value",
    }
    main = "".join(f'module "{name}" {{\n  source = "./child"\n  {body}\n}}\n' for name, body in calls.items())
    made = project({"main.tf": main, "child/main.tf": CHILD})
    assert [made.type_of(f"module.{name}") for name in calls] == [
        "object({ same = string })",
        "object({ same = number })",
        "sequence(object({ same = tuple([number]) }))",
        "object({ a = object({ same = bool }) })",
    ]


def test_installed_modules_are_found_through_the_manifest_and_never_blamed(project):
    entries = [
        {"Key": "net", "Source": "registry.terraform.io/acme/net/aws", "Dir": ".terraform/modules/net"},
        {"Key": "net.inner", "Source": "registry.terraform.io/acme/inner/aws", "Dir": ".terraform/modules/net.inner"},
    ]
    made = project(
        {
            "main.tf": 'module "net" {\n  source = "acme/net/aws"\n  given = "a"\n}\nmodule "other" {\n  source = "acme/other/aws"\n}\n',
            ".terraform/modules/modules.json": json.dumps({"Modules": entries}),
            ".terraform/modules/net/main.tf": 'variable "given" {}\nmodule "inner" {\n  source = "acme/inner/aws"\n}\n'
            'output "n" {\n  value = module.inner.same\n}\nlocals {\n  sum = var.given + 1\n}\n',
            ".terraform/modules/net.inner/main.tf": CHILD,
        }
    )
    assert (made.type_of("module.net.n"), made.type_of("module.other")) == ("number", "dynamic")
    (finding,) = made.findings()
    assert (finding.location.path.name, finding.location.line, finding.severity) == ("main.tf", 0, "warning")
    assert finding.location.path.parent == made.folder


@pytest.mark.parametrize(
    ("written", "recorded", "is_installed"),
    [
        ('"acme/net/aws"\n  version = "~> 4.0"', "registry.terraform.io/acme/net/aws", True),
        ('"acme/net/aws"\n  version = "5.0.0"', "registry.terraform.io/acme/net/aws", False),
        ('"acme/net/aws"', "registry.terraform.io/acme/net/aws//modules/a", False),
        ('"github.com/acme/net//a?ref=fix/b"', "git::https://github.com/acme/net.git//a?ref=fix%2Fb", True),
        ('"github.com/acme/net/a"', "git::https://github.com/acme/net.git//a", True),
        ('"git@example.com:acme/net.git?ref=v1.2.0"', "git::ssh://git@example.com/acme/net.git?ref=v1.2.0", True),
        ('"github.com/acme/net?ref=v1.2.2"', "git::https://github.com/acme/net.git?ref=v1.2.0", False),
        ('"github.com/acme/net"', "git::https://github.com/acme/net.git?ref=v1.2.0", False),
    ],
)
@pytest.mark.parametrize("data", [".terraform", "build/data"])
def test_an_installed_module_counts_while_it_is_the_one_asked_for(
    project, monkeypatch, data, written, recorded, is_installed
):
    monkeypatch.setenv("TF_DATA_DIR", data)
    entry = {"Key": "net", "Source": recorded, "Version": "4.1.0", "Dir": f"{data}/modules/net"}
    made = project(
        {
            "main.tf": f'module "net" {{\n  source = {written}\n}}\n',
            f"{data}/modules/modules.json": json.dumps({"Modules": [entry]}),
            f"{data}/modules/net/main.tf": CHILD,
        }
    )
    assert made.type_of("module.net.same") == ("number" if is_installed else "dynamic")
    assert list(made.workspace.module_folders(made.folder)) == [made.folder]


def test_override_and_tofu_files_replace_what_they_name(project):
    made = project(
        {
            "main.tf": 'variable "a" {\n  type = string\n  default = 1\n}\nlocals {\n  b = 1\n}\n',
            "a_override.tf": 'variable "a" {\n  type = number\n}\nlocals {\n  b = true\n}\n',
            "c.tf": "locals {\n  c = 1\n}\n",
            "c.tofu": "locals {\n  c = []\n}\n",
        }
    )
    assert made.findings() == []
    assert [made.type_of(name) for name in ("var.a", "local.b", "local.c")] == ["number", "bool", "tuple([])"]


def test_named_tfvars_are_each_tried(project):
    made = project(
        {
            "main.tf": 'variable "size" {\n  type = string\n}\nlocals {\n  cpu = { small = 1 }[var.size]\n}\n',
            "dev.tfvars": 'size = "small"\n',
            "envs/prod.tfvars": 'size = "large"\n',
            "tfls.toml": 'var-files = ["envs/*.tfvars"]\n',
        }
    )
    assert [finding.message for finding in made.findings()] == [
        "with `envs/prod.tfvars`, this object has no attribute `large`"
    ]


def test_files_with_a_known_path_give_their_real_shape(project):
    made = project({"main.tf": "", "a.yaml": "on: [1, x]", "a.json": '{"a": null}', "a.csv": "x,y\n1,2\n"})
    assert made.type_of('yamldecode(file("${path.module}/a.yaml"))') == "object({ true = tuple([number, string]) })"
    assert made.type_of('jsondecode(file("a.json"))') == "object({ a = null })"
    assert (
        made.type_of('csvdecode(file(format("%s/a.csv", path.module)))') == "list(object({ x = string, y = string }))"
    )
    assert made.type_of('jsondecode(file("made-later.json"))') == "dynamic"


@pytest.mark.parametrize(
    ("files", "constraint", "in_use", "oldest"),
    [
        ({}, None, (1, 15, 5), (1, 15, 5)),
        ({}, ">= 0.13", (1, 15, 5), (0, 13, 0)),
        ({}, "~> 0.13.2", (0, 13, 7), (0, 13, 2)),
        ({}, ">= 0.11.3, < 0.12", (0, 11, 14), (0, 11, 3)),
        ({".terraform-version": "1.5.7\n"}, "~> 1.2", (1, 5, 7), (1, 2, 0)),
        (
            {".terraform-version": "latest\n", ".tool-versions": "node 20\nterraform 1.6.1\n"},
            None,
            (1, 6, 1),
            (1, 6, 1),
        ),
        ({".terraform-version": "1.5.7", "tfls.toml": 'terraform-version = "1.9"'}, None, (1, 9, 0), (1, 9, 0)),
    ],
)
def test_the_version_in_use_and_the_oldest_allowed(project, files, constraint, in_use, oldest):
    made = project(
        {**files, "main.tf": f'terraform {{\n  required_version = "{constraint}"\n}}\n' if constraint else ""}
    )
    assert made.workspace.versions(made.folder)[:2] == (Version(*in_use), Version(*oldest))
