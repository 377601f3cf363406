"""A baseline, and what `--add-ignores` writes, hide what was there and nothing that comes later."""

import json
import shutil

import pytest

NET = 'variable "cidr" {\n  type = string\n}\noutput "a" {\n  value = cidrsubnet(var.cidr, 8, 1)\n}\n'
ANY = 'variable "a" {}\noutput "a" {\n  value = jsonencode(tolist([var.a, "x"]))\n}\n'
DISK = 'variable "disk" {\n  type = object({\n    size = number\n    zone = string\n    name = string\n  })\n}\noutput "a" {\n  value = var.disk.size\n}\n'
RUN = 'run "%s" {\n  variables {\n    cidr = "todo"\n  }\n}\n'


def call(name, source="./net", argument='cidr = "todo"'):
    return f'module "{name}" {{\n  source = "{source}"\n  {argument}\n}}\n'


# The files, those that are added later, and words of the finding that those bring.
LATER = {
    "caller": (
        {"net/main.tf": NET, "old/main.tf": call("a", "../net")},
        {"new/main.tf": call("b", "../net")},
        "module.b",
    ),
    "call": ({"net/main.tf": NET, "main.tf": call("a")}, {"more.tf": call("b")}, "module.b"),
    "tfvars": ({"main.tf": NET, "my dev.tfvars": 'cidr = "todo"\n'}, {"prod.tfvars": 'cidr = "todo"\n'}, "prod.tfvars"),
    "run": ({"main.tf": NET, "a.tftest.hcl": RUN % "one"}, {"b.tftest.hcl": RUN % "two"}, "`two`"),
    "conversion": ({"main.tf": ANY, "dev.tfvars": "a = false\n"}, {"prod.tfvars": "a = 1\n"}, "changes from"),
    "argument": (
        {"net/main.tf": NET, "main.tf": call("a", argument="")},
        {"net/more.tf": NET.replace('cidr"', 'size"').replace("var.cidr", "var.size").replace('"a"', '"b"')},
        "`size`",
    ),
    "attribute": (
        {"main.tf": DISK},
        {"main.tf": DISK.replace("string\n  }", "string\n    tier = string\n  }")},
        "`tier`",
    ),
    "json": (
        {
            "net/main.tf.json": '{"variable": {"cidr": {}}, "output": {"a": {"value": "${cidrhost(var.cidr, 1)}"}}}',
            "main.tf": call("a"),
        },
        {"more.tf": call("b")},
        "module.b",
    ),
}


def messages(run):
    return [row["message"] for row in run.json]


@pytest.mark.parametrize("flag", ["--write-baseline", "--add-ignores"])
@pytest.mark.parametrize("name", LATER)
def test_only_what_was_recorded_is_hidden(project, tfls, name, flag):
    files, later, words = LATER[name]
    made = project(files)
    assert tfls(made, "check").status == 1
    tfls(made, "check", flag)
    assert tfls(made, "check").out.startswith("No findings")
    for path, text in later.items():
        comments = [line for line in made.read(path).splitlines(True) if "tfls:" in line] if path in files else []
        made.write(path, text.replace("    zone", "".join(comments) + "    zone"))
    [message] = messages(tfls(made, "check", "--format", "json"))
    assert words in message


def test_an_ignore_with_no_trigger_covers_them_all(project, tfls):
    made = project(
        {"net/main.tf": NET.replace("1)\n", "1) # tfls: ignore[type-error]\n"), "main.tf": call("a") + call("b")}
    )
    assert tfls(made, "check").out.startswith("No findings")


def test_a_second_bad_instance_is_new(project, tfls):
    root = 'module "a" {\n  source = "./net"\n  for_each = toset(%s)\n  cidr = each.key\n}\n'
    made = project({"net/main.tf": NET, "main.tf": root % '["todo"]'})
    tfls(made, "check", "--write-baseline")
    made.write("main.tf", root % '["todo", "10.0.0.0/16"]')
    assert tfls(made, "check").status == 0
    made.write("main.tf", root % '["todo", "wrong"]')
    assert tfls(made, "check").status == 1


def test_entries_outlast_formatting_and_new_names_of_files(project, tfls):
    text = (
        'terraform {\n  required_version = ">= 1.0"\n}\n'
        + NET
        + 'resource "terraform_data" "a" {\n  count = "${[1]}"\n}\n'
    )
    made = project({"main.tf": text, "dev.tfvars": 'cidr="todo"\ncird = 1\n', "qa.tfvars": "cidr = []\n"})
    assert len(tfls(made, "check", "--format", "json").json) == 3
    tfls(made, "check", "--write-baseline")
    tfls(made, "fmt")
    assert "${" not in made.read()
    for old, new in (("main.tf", "network.tf"), ("dev.tfvars", "development.tfvars"), ("qa.tfvars", "test.tfvars")):
        (made.folder / old).rename(made.folder / new)
    assert tfls(made, "check").status == 0
    shutil.copy(made.folder / "development.tfvars", made.folder / "prod.tfvars")
    assert tfls(made, "check").status == 1


def test_writing_for_a_child_keeps_what_its_callers_cause(project, tfls):
    made = project(LATER["caller"][0])
    tfls(made, "check", "--write-baseline")
    before = made.read("tfls-baseline.json")
    for path in ("net", "net/main.tf"):
        tfls(made, "check", path, "--write-baseline")
        assert made.read("tfls-baseline.json") == before != "[]\n"
    shutil.rmtree(made.folder / "old")
    tfls(made, "check", "--write-baseline")
    assert made.read("tfls-baseline.json") == "[]\n"


def test_a_baseline_of_version_1_opens_whole_and_is_rewritten_only_where_all_was_checked(project, tfls):
    """0.2.0 wrote this for these files."""
    first = """[
  {"path": "net/disk.tf", "rule": "unused-attribute", "address": "var.disk", "fingerprint": "c63785f8ae96cb89"},
  {"path": "net/main.tf", "rule": "type-error", "address": "output.a", "fingerprint": "0ca634c2f9ff38c9"}
]
"""
    made = project(
        {
            **LATER["caller"][0],
            "net/disk.tf": DISK.replace('"a"', '"b"')
            .replace('"disk" {', '"disk" {\n  default = null')
            .replace("var.disk.size", "try(var.disk.size, 0)"),
            "tfls-baseline.json": first,
        }
    )
    assert tfls(made, "check").status == 0
    tfls(made, "check", "net", "--write-baseline")
    assert tfls(made, "check").status == 0
    tfls(made, "check", "--write-baseline")
    assert [row["module"] for row in json.loads(made.read("tfls-baseline.json"))] == ["net", "net", "old"]
