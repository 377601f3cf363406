"""No command prints a planted secret, or leaves it in a file of its own."""

import subprocess
import sys
import zlib

import pytest

from tests.cli.conftest import tfls as tfls
from tests.cli.repositories import committed
from tests.secrets.planting import MARK, PLANNED, SOURCES, USES, leaks, planted

COMMANDS = [
    *(("check", "--hints", "--format", name) for name in ("text", "json", "sarif", "github", "gitlab")),
    ("check", "--diff", "--unsafe-fixes"),
    ("check", "--diff", "--add-ignores"),
    ("fmt", "--diff"),
    ("annotate", "--diff"),
    ("type",),
    ("type", "--format", "json"),
    ("eval",),
    ("eval", "--format", "json"),
    *(("eval", "--var-file", name) for name in ("prod.tfvars.json", "other.tfvars", "broken.tfvars")),
    ("check", "--write-baseline"),
]


@pytest.mark.parametrize("source", SOURCES)
def test_no_command_gives_a_secret_away(project, tfls, tmp_path, monkeypatch, source):
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path / "cache"))
    made = project(planted(source, 0, len(USES)))
    found = {command: leaks("".join(tfls(made, *command)[1:])) for command in COMMANDS}
    entries = [zlib.decompress(entry.read_bytes()).decode() for entry in (tmp_path / "cache/results").iterdir()]
    assert entries
    found["stored"] = leaks("".join([*entries, made.read("tfls-baseline.json")]))
    assert {command: lines for command, lines in found.items() if lines} == {}


@pytest.mark.parametrize("source", SOURCES)
def test_no_plan_or_diff_gives_a_secret_away(project, tfls, source):
    """A secret is changed, which a diff must see and must not show."""
    files = planted(source, 0, 0)
    first = next(iter(files))
    files[first] += PLANNED
    made = committed(project({name: text.replace(MARK, f"{MARK}0") for name, text in files.items()}))
    for name, text in files.items():
        made.write(name, text)
    scenario = ("--scenario", "prod.tfvars.json") if "prod.tfvars.json" in files else ()
    commands = [
        (*command, "--format", name)
        for command in (("plan", *scenario), ("diff",))
        for name in ("text", "json", "markdown")
    ]
    assert {command: lines for command in commands if (lines := leaks("".join(tfls(made, *command)[1:])))} == {}
    assert source in ("test", "mistyped") or leaks(tfls(made, "diff", "--show-sensitive").out)


@pytest.mark.parametrize("source", SOURCES)
def test_withholding_costs_no_finding_and_one_flag_ends_it(project, tfls, source):
    def places(run):
        return [
            (row["file"], row["line"], row["column"], row["rule"], row["severity"])
            for row in run.json
            if "example" not in row and row["rule"] != "missing-file"
        ]

    made = project(planted(source, 1, len(USES)))
    assert places(tfls(made, "check", "--format", "json")) == places(
        tfls(made, "check", "--format", "json", "--show-sensitive")
    )
    assert leaks(tfls(made, "check", "--show-sensitive").out)


def test_a_finding_keeps_its_words_beside_a_secret_and_once_it_is_no_secret(project, tfls):
    made = project("""
        variable "password" {
          sensitive = true
          default   = "open"
        }
        locals {
          a = [var.password, tonumber("plain")]
          b = regex("^y", nonsensitive(var.password))
          c = regex("^x", var.password)
        }
    """)
    assert [row["message"] for row in tfls(made, "check", "--format", "json").json] == [
        '`tonumber` fails: `"plain"` is not a number',
        'with the defaults, `regex` fails: the pattern does not match "open"',
        "with the defaults, `regex` fails: the pattern does not match (sensitive)",
    ]


def test_the_line_of_a_secret_is_quoted_without_it(project, tfls):
    variable = 'variable "pin" {\n  type      = number\n  sensitive = true\n}\n'
    made = project({"main.tf": variable, "terraform.tfvars": 'pin = "open" # or sesame\n'})
    assert "1 | pin = (sensitive)\n  |       ^^^^^^^^^^^\n" in tfls(made, "check").out


def test_a_diff_says_that_it_withholds_and_is_whole_on_request(project, tfls):
    made = project({"main.tf": 'variable "pin" {\n  sensitive = true\n}\n', "terraform.tfvars": 'pin="open"\n'})
    run = tfls(made, "fmt", "--diff")
    assert (run.out.splitlines()[-2:], "--show-sensitive" in run.err) == (
        ["-pin=(sensitive)", "+pin = (sensitive)"],
        True,
    )
    assert tfls(made, "fmt", "--diff", "--show-sensitive").out.endswith('+pin = "open"\n')


def test_an_internal_error_is_logged_without_its_message(project):
    script = "import logging, tfls.runtime as r\nr.prepare_interpreter()\ntry: int('ope' + 'n')\nexcept ValueError: logging.exception('failed')"
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert ("ValueError" in log, "open" in log) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        'provider "aws" {\n  region = "r"\n  secret_key="hunter2"\n}\n',
        'provider "vault" {\n  address = "r"\n  auth_login {\n    parameters={ password = "hunter2" }\n  }\n}\n',
        'terraform {\n  backend "s3" {\n    region = "r"\n    access_key="hunter2"\n  }\n}\n',
        'terraform {\n  cloud {\n    organization = "r"\n    token="hunter2"\n  }\n}\n',
    ],
)
def test_the_credentials_of_a_provider_or_a_backend_are_secrets_by_their_names(project, tfls, text):
    run = tfls(project(text), "fmt", "--diff")
    assert '"r"' in run.out and "hunter2" not in run.out
    assert "hunter2" in tfls(project(text), "fmt", "--diff", "--show-sensitive").out


@pytest.mark.parametrize(
    "text",
    [
        'remote_state {\n  config = { secret_key = "hunter2", bucket = local.gone }\n}\n',
        'terraform {\n  extra_arguments "a" {\n    arguments = ["-var", "pw=hunter2", local.gone]\n  }\n}\n',
        'terraform {\n  extra_arguments "a" {\n    arguments = ["-var=pw=hunter2", local.gone]\n  }\n}\n',
        'terraform {\n  extra_arguments "a" {\n    env_vars = { TF_VAR_pw = "hunter2", b = local.gone }\n  }\n}\n',
    ],
)
def test_a_secret_in_a_units_settings_is_in_no_excerpt(project, tfls, text):
    run = tfls(project({"main.tf": 'variable "pw" { sensitive = true }\n', "terragrunt.hcl": text}), "check")
    assert "(sensitive)" in run.out and "local.gone" in run.out and "hunter2" not in run.out
