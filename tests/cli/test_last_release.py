"""What people built on version 0.2.0 keeps working. `released/` has its own output, and what recorded it."""

import json
from pathlib import Path

import pytest

RECORDED = json.loads((Path(__file__).parent / "released/0.2.0.json").read_text("utf-8"))
EACH_RULE = pytest.mark.parametrize("example", RECORDED, ids=lambda example: example["rule"])
# See docs/upgrading.md.
NOW_HINTS = {"duplicate-key", "identical-branches"}
SCHEMAS = {
    "provider_schemas": {
        "example.com/a/own": {
            "resource_schemas": {"own_thing": {"block": {"attributes": {"size": {"type": "number", "computed": True}}}}}
        }
    }
}
MODULE = 'resource "own_thing" "t" {}\noutput "o" {\n  value = [1 == "1", list(1)]\n}\n'
VALUES = """variable "n" {
  type = number
}
variable "host" {}
locals {
  n = sensitive(var.n)
}
output "o" {
  value     = [local.n, upper(var.host.name)]
  sensitive = true
}
"""


@pytest.fixture
def check(project, tfls):
    def run(files, *flags):
        done = tfls(project(files), "check", "--format", "json", *flags)
        assert done.status in (0, 1), done.err
        return done.json

    return run


def flags_of(example):
    version = ["--terraform-version", example["version"]] if example["version"] else []
    return ["--hints", "--select", example["rule"], *version]


def has_fields(new, old):
    """Whether every field is still there, with the same type."""
    if isinstance(old, dict):
        return all(name in new and has_fields(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and all(map(has_fields, new, old))
    return type(new) is type(old) or None in (new, old)


@EACH_RULE
def test_a_finding_keeps_its_rule_its_place_and_its_fields(check, example):
    same = ("file", "line", "column", "rule", *(() if example["rule"] in NOW_HINTS else ("severity",)))
    found = {tuple(map(row.get, same)): row for row in check(example["files"], *flags_of(example))}
    assert example["findings"]
    for old in example["findings"]:
        assert has_fields(found[tuple(map(old.get, same))], old)


@EACH_RULE
def test_what_was_ignored_recorded_or_switched_off_stays_so(check, example):
    files, flags = example["files"], flags_of(example)
    for stored in filter(None, (example["ignored"], example["baseline"])):
        assert check(files | stored, *flags) == []
    switched_off = check(files | {"tfls.toml": f'[rules]\n{example["rule"]} = "off"'}, "--hints", *flags[3:])
    assert example["rule"] not in {row["rule"] for row in switched_off}


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": 'output "o" {\n  value = 1 == "1" # tfls: ignore[impossible-comparison]\n}\n'},
        {
            "main.tf": 'output "o" {\n  // tfls:ignore[lost-order,impossible-comparison]\n  # Why.\n  value = [\n1 == "1"]\n}\n'
        },
        {"main.tf": 'output "o" {\n  /* tfls: ignore[unescaped-placeholder] */\n  value = <<E\n\na${1}\nE\n}\n'},
        {"main.tf": 'output "o" {\n  value = <<E\n# tfls: ignore[unescaped-placeholder]\na${1}\nE\n}\n'},
        {"main.tf.json": json.dumps({"output": {"o": {"//": "tfls: ignore[type-error]", "value": "${[] + 1}"}}})},
    ],
)
def test_each_form_of_ignore_comment(check, files):
    assert check(files) == []
    assert check({name: text.replace("tfls:", "") for name, text in files.items()}) != []


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", ["warning impossible-comparison", "error removed-function"]),
        ('terraform-version = "0.14.11"', ["warning impossible-comparison"]),
        ('exclude = ["main.tf"]', []),
        ('extend = "base.toml"', ["error removed-function"]),
        ('program = "opentofu"', ["warning impossible-comparison", "error removed-function"]),
        ('rules = { impossible-comparison = "error", removed-function = "hint" }', ["error impossible-comparison"]),
        (
            'ignore = [{ path = "*.tf", rule = "removed-function", address = "output.o" }]',
            ["warning impossible-comparison"],
        ),
        ('exclude = ["main.tf"]\nvar-files = ["fixtures/*.tfvars"]', ["error invalid-value"]),
    ],
)
def test_each_key_of_the_settings(check, setting, expected):
    files = {
        "main.tf": MODULE + 'variable "n" {\n  type = number\n}\n',
        "fixtures/a.tfvars": "n = []",
        "base.toml": 'rules = { impossible-comparison = "off" }',
        "tfls.toml": setting,
    }
    assert [f"{row['severity']} {row['rule']}" for row in check(files, "--ignore", "unused-variable")] == expected


@pytest.mark.parametrize(
    ("command", "status", "printed"),
    [
        ("--version", 0, "tfls 0.3.0"),
        ("check . --format text --hints --jobs 2", 1, "error[removed-function]"),
        ("check main.tf --format sarif", 1, '"ruleId": "removed-function"'),
        ("check --format github --terraform-version 0.14.11 --schemas s.json", 1, "::warning "),
        ("check --diff --unsafe-fixes", 1, "+  value = [1 == 1, tolist([1])]"),
        ("check --fix", 1, "1 warning"),
        ("check --fix --unsafe-fixes", 0, "No findings"),
        ("check --add-ignores", 0, "No findings"),
        (
            "type -C . --format json --terraform-version 1.5.7 --schemas s.json own_thing.t.size",
            0,
            '{"own_thing.t.size": "number"}',
        ),
        ("type -C own own_thing.t.size", 0, "number"),
        ("type --format text", 0, "output.o: "),
        ("check --select removed-function --no-cache", 1, "1 error"),
        ("check --ignore removed-function,impossible-comparison", 0, "No findings"),
        ("check --ignore removed-function,impossible-comparison --strict", 1, "Not checked"),
        ("check main.tf --with-callers", 1, "error[removed-function]"),
        ("check --write-baseline --baseline known.json", 0, "No findings"),
        ("eval -C values --var n=2 --show-sensitive local.n", 0, "2"),
        (
            "eval -C values --var-file a.tfvars --format json var.n",
            0,
            '{"var.n": {"value": 3, "unknown": false, "sensitive": false}}',
        ),
        ("annotate values --diff --raise-version --terraform-version 1.5.7", 1, "+  type = object({"),
        ("annotate values", 0, "values/main.tf"),
        ("fmt --check", 1, "a.tfvars"),
        ("fmt --diff --terraform-version 1.5.7", 1, "+n = 3"),
        ("fmt values", 0, "a.tfvars"),
        ("explain", 0, "lossy-conversion"),
        ("serve --stdio --help", 0, "--stdio"),
        *((f"explain {example['rule']}", 0, f"# {example['rule']}") for example in RECORDED),
    ],
)
def test_each_command_and_flag(project, tfls, command, status, printed):
    settings = {"own/main.tf": 'resource "own_thing" "t" {}\n', "own/tfls.toml": 'schemas = "../s.json"'}
    values = {"values/main.tf": VALUES, "values/a.tfvars": "n=3\n"}
    files = {"main.tf": MODULE, "s.json": json.dumps(SCHEMAS), ".git/HEAD": ""} | settings | values
    run = tfls(project(files), *command.split())
    assert run.status == status and printed in run.out
