"""`tfls check --validate`, with the real Terraform and the provider `random`."""

import json

import pytest

from tests.fetch.remote import HOST, PROVIDER, calling, requiring
from tfls.programs.terraform import Runner, Scratch
from tfls.rules.refused_argument import RULE
from tfls.schemas.archive import ProviderSchemas, read_archive
from tfls.schemas.packing import pack
from tfls.types import model as types
from tfls.validating.asking import Answer
from tfls.validating.placing import placed
from tfls.validating.writing import lines_of
from tfls.values import model as values

SIZED = 'variable "size" {\n  type = number\n}\nresource "random_string" "s" {\n  length = var.size\n}\n'


@pytest.fixture
def fetched(project, tfls, remote):
    def make(files):
        remote.release_provider("1.0.0")
        made = project({name: requiring("1.0.0") * name.endswith("main.tf") + text for name, text in files.items()})
        assert tfls(made, "fetch").status == 0
        return made

    return make


@pytest.fixture
def given(monkeypatch):
    """The text of each file and the command of each run."""
    seen, write, run = [], Scratch.write, Runner.run
    monkeypatch.setattr(Scratch, "write", lambda self, name, text: seen.append(text) or write(self, name, text))
    monkeypatch.setattr(Runner, "run", lambda self, words, *rest: seen.append(words[1]) or run(self, words, *rest))
    return seen


def refusals(tfls, made, *arguments):
    run = tfls(made, "check", "--validate", "--format", "json", *arguments)
    assert run.status != 2, run.err
    return [one for one in run.json if "unused" not in one["rule"]]


def test_the_example_of_the_page_is_refused_only_on_request_and_can_be_ignored(fetched, tfls):
    made = fetched({**RULE.beside, RULE.file: RULE.before})
    assert tfls(made, "check").status == 0
    run = tfls(made, "check", "--validate")
    assert run.status == 1
    assert "warning[refused-argument]" in run.out and "at least 1, got: 0" in run.out
    assert "|   length = var.suffix_length" in run.out and "terraform.tfvars:1:17: the value is written here" in run.out
    assert tfls(made, "check", "--validate", "--add-ignores").status == 0
    assert "# tfls: ignore[refused-argument" in made.read("main.tf")
    assert tfls(made, "check").out.startswith("No findings")
    assert refusals(tfls, project_with(made, {**RULE.beside, RULE.file: RULE.after})) == []


def project_with(made, files):
    for name, text in files.items():
        made.write(name, requiring("1.0.0") * name.endswith(".tf") + text)
    return made


def test_one_run_judges_every_environment_call_and_unit(fetched, tfls, remote, given):
    remote.modules["acme/sized"] = {"1.0.0": {"main.tf": requiring("1.0.0") + SIZED}}
    unit = 'terraform {\n  source = "../run"\n}\ninputs = {\n  size = 0\n}\n'
    own = 'resource "random_string" "own" {\n  length = 0\n}\n'
    files = {"envs/main.tf": SIZED + own, "run/main.tf": SIZED, "unit/terragrunt.hcl": unit, "child/main.tf": SIZED}
    files |= {f"envs/{name}.tfvars": f"size = {size}\n" for name, size in (("a", 0), ("b", 0), ("fine", 1))}
    files["root/main.tf"] = calling("../child", None, "size = 0") + calling(
        f"{HOST}/acme/sized/any", "1.0.0", "size = 0", "far"
    )
    made = fetched(files)
    given.clear()
    found = refusals(tfls, made)
    assert (given.count("init"), given.count("validate")) == (1, 1)
    assert [(one["file"], one["severity"], one["message"].partition(f"{PROVIDER} 1.0.0")[0]) for one in found] == [
        ("child/main.tf", "warning", "with the arguments of `module.m`, "),
        ("envs/main.tf", "warning", "with `a.tfvars`, "),
        ("envs/main.tf", "error", ""),
        ("root/main.tf", "warning", "with the arguments of `module.far`, "),
        ("run/main.tf", "warning", "with the unit `unit`, "),
    ]
    assert found[1]["notes"] == ["this happens with `a.tfvars` and `b.tfvars`"]


def test_a_baseline_keeps_its_refusals_through_a_check_without_providers(fetched, tfls):
    made = fetched({"main.tf": SIZED, "a.tfvars": "size = 0\n"})
    assert tfls(made, "check", "--validate", "--write-baseline").status == 0
    assert tfls(made, "check", "--write-baseline").status == 0
    made.write("b.tfvars", "size = 0\n")
    assert [one["message"].partition(",")[0] for one in refusals(tfls, made)] == ["with `b.tfvars`"]


QUIET = """\
variable "secret" {
  default   = { key = "hunter2", size = -4711 }
  sensitive = true
}
variable "blank" {
  type    = number
  default = null
}
variable "open" {}
resource "random_string" "secret" {
  length  = var.secret.size
  keepers = { for name, text in var.secret : name => text }
}
resource "random_string" "text" {
  length           = 4
  override_special = "$${file(\\"x\\")} %%{ if } $$${a} \\\\ \\n}"
  keepers          = { "a\\" = 1, \\"$${b}" = "c", open = var.open }
}
resource "random_string" "stand_in" {
  length = var.blank
}
resource "random_string" "off" {
  count  = 0
  length = var.open
}
resource "random_string" "told" {
  length = 3
  id     = "read-only"
}
resource "other_thing" "a" {}
"""


def test_secrets_stay_off_the_disk_text_stays_text_and_nothing_is_told_twice(project, tfls, remote, given):
    remote.release_provider("1.0.0")
    made = project(requiring("1.0.0") + QUIET)
    tfls(made, "fetch")
    run = tfls(made, "check", "--validate", "--show-sensitive", "--format", "json")
    assert [one["rule"] for one in run.json] == ["read-only-argument"]
    assert "the own checks of the provider other (`tfls fetch`)" in run.err
    assert any("override_special" in text for text in given)
    assert [text for text in given if "hunter2" in text or "4711" in text] == []


def test_each_version_of_a_provider_has_a_run_and_a_missing_program_is_an_error(project, tfls, remote, monkeypatch):
    for version in ("1.0.0", "2.0.0"):
        remote.release_provider(version)
    empty = 'resource "random_string" "s" {\n  length = 0\n}\n'
    made = project({"a/main.tf": requiring("1.0.0") + empty, "b/main.tf": requiring("2.0.0") + empty})
    tfls(made, "fetch")
    assert [one["message"].split()[1] for one in refusals(tfls, made)] == ["1.0.0", "2.0.0"]
    monkeypatch.setenv("PATH", "")
    run = tfls(made, "check", "--validate")
    assert (run.status, "not complete" in run.out, "was not found on PATH" in run.err) == (2, True, True)
    assert "needs `--validate`" in tfls(made, "check", "--select", "refused-argument").err


OPTIONAL = {"type": "string", "optional": True}
LOGIN = {"nesting_mode": "single", "attributes": {"password": OPTIONAL | {"sensitive": True}}}
RULES = {"nesting_mode": "set", "block": {"attributes": {"kind": {"type": "string", "required": True}}}}
THING = {
    "attributes": {"a": OPTIONAL, "b": OPTIONAL, "login": {"nested_type": LOGIN, "optional": True}},
    "block_types": {"rule": RULES},
}


def schema_of_thing():
    listing = {"provider_schemas": {"acme/x": {"resource_schemas": {"x_thing": {"block": THING}}}}}
    (members,) = read_archive(pack(json.dumps(listing).encode(), with_descriptions=False)).values()
    return ProviderSchemas(members, is_bundled=False).get("resource", "x_thing")


def test_nested_secrets_and_blocks_that_are_not_known_go_as_unknown():
    login = values.object_of({"password": values.string("hunter2")})
    arguments = values.object_of({"login": login, "rule": values.sequence_of(values.DYNAMIC)})
    assert " ".join(line.text for line in lines_of(arguments, schema_of_thing(), False)) == (
        'login = var.unknown dynamic "rule" { for_each = var.unknown content { kind = var.unknown } }'
    )


def answered(project, body, arguments, *answers):
    """The answers are to each way of writing it, in turn, and name a line by how it starts."""
    made = project(f'resource "x_thing" "t" {{\n{body}}}\n')
    unit = made.workspace.module(made.folder).graph.declared["x_thing.t"]
    variants = []
    for omits, own in zip((False, True), answers, strict=True):
        lines = lines_of(values.object_of(arguments), schema_of_thing(), omits)
        numbers = {line.text.split()[0]: number for number, line in enumerate(lines)}
        variants.append((lines, [Answer(numbers.get(name), *words) for name, *words in own]))
    return [one.place.text for one in placed(unit, *variants)]


def test_arguments_that_exclude_each_other_are_one_fault_and_none_if_one_may_be_null(project):
    both = [("b", "Conflict", '"b": conflicts with a'), ("a", "Conflict", '"a": conflicts with b')]
    one, body = values.string("1"), "a = 1\nb = 1\n"
    assert answered(project, body, {"a": one, "b": one}, both, both) == ["a = 1"]
    assert answered(project, body, {"a": one, "b": values.unknown(types.STRING)}, both, []) == []


def test_an_answer_about_a_set_of_blocks_is_put_at_the_argument_that_it_quotes(project):
    body = 'rule {\nkind = "S"\n}\ndynamic "rule" {\nfor_each = ["Y", "Z"]\ncontent {\nkind = rule.value\n}\n}\n'
    rules = values.tuple_of(values.object_of({"kind": values.string(kind)}) for kind in "SYZ")
    refused = [(None, 'expected kind to be one of ["S" "Y"], got Z', "")]
    assert answered(project, body, {"rule": rules}, refused, refused) == ["kind = rule.value"]
