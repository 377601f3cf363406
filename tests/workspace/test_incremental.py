"""These count the work that is done, never the time that it takes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.projects import Project
from tfls.checking.checker import check_module
from tfls.inference.modules import instance

MODULE = """\
variable "size" {
  type        = number
  description = "How big."
}
locals {
  source  = "a"
  reader  = [local.source]
  counter = length(local.reader)
  far     = local.counter + var.size
  apart   = 1
}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}
output "id" {
  value = aws_vpc.main.id
}
"""


@pytest.fixture
def inferred_by(project, monkeypatch):
    """Edits `MODULE`, and gives the units that are then inferred."""
    made, keys, evaluate = project(MODULE), [], instance.evaluate
    check_module(made.workspace, made.folder)
    monkeypatch.setattr(
        instance, "evaluate", lambda owner, unit, *rest: keys.append(unit.key) or evaluate(owner, unit, *rest)
    )

    def edit(old, new):
        made.workspace.files.set_buffer(made.folder / "main.tf", MODULE.replace(old, new))
        check_module(made.workspace, made.folder)
        return sorted(key.address if key.part == "value" else f"{key.address} {key.part}" for key in keys)

    return edit


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("apart   = 1", "apart   = 2", ["local.apart"]),
        ("apart   = 1", "apart   = [1,", ["local.apart"]),
        ('"a"', "true", ["local.counter", "local.reader", "local.source"]),
        ("variable", "# moves everything\nvariable", []),
        ("How big.", "How large.", ["var.size"]),
        ("= number", "= string", ["local.far", "var.size"]),
        ("10.0.0.0", "10.1.0.0", ["aws_vpc.main", "aws_vpc.main body"]),
    ],
)
def test_an_edit_infers_only_what_it_changes(inferred_by, old, new, expected):
    assert inferred_by(old, new) == expected


def test_a_change_in_a_child_or_a_template_reaches_the_caller(project):
    made = project(
        {
            "main.tf": 'module "m" {\n  source = "./m"\n}\nlocals {\n  n = module.m.n + 1\n  t = templatefile("t.tftpl", {})\n}\n',
            "m/main.tf": 'output "n" {\n  value = 1\n}\n',
            "t.tftpl": "plain",
        }
    )
    assert made.findings() == []
    made.write("m/main.tf", 'output "n" {\n  value = []\n}\n')
    made.write("t.tftpl", "${HOME}")
    assert [finding.rule for finding in made.findings()] == ["type-error", "unescaped-placeholder"]


def test_only_the_modules_that_are_needed_are_read(project):
    made = project(
        {"main.tf": 'module "m" {\n  source = "./m"\n}\n', "m/main.tf": "# called", "other/main.tf": "# not called"}
    )
    made.findings()
    assert made.workspace.loaded_characters == len(made.read()) + len("# called")


_NAMES = st.sampled_from("abcd")
_EXPRESSIONS = st.recursive(
    st.sampled_from(["1", '"x"', "true", "null", "[]", "{}", "var.v", "module.m.o", "module.m.j", "[1,", '"${', "terraform_data.r.output"])
    | _NAMES.map("local.{}".format),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["[{}, {}]", "{{ p = {}, q = {} }}", "(var.on ? {} : {})", "try({}.p, {})", "jsonencode([{}, {}])", "({} == {})", "tolist([{}, {}])"]
        ),
        inner,
        inner,
    ),
    max_leaves=4,
)  # fmt: skip
_EDITS = st.one_of(
    st.tuples(_NAMES, st.none() | _EXPRESSIONS),
    st.tuples(st.sampled_from(["argument", "input"]), _EXPRESSIONS),
    st.tuples(
        st.sampled_from(["type", "child_type"]),
        st.sampled_from(["any", "string", "list(any)", "object({ p = optional(bool) })"]),
    ),
    st.tuples(
        st.sampled_from(["default", "tfvars"]), st.sampled_from(["1", '[1, "x"]', "null", "{ p = true, z = 1 }"])
    ),
    st.tuples(st.just("version"), st.sampled_from([">= 1.3", "~> 0.13.0", "< 0.12"])),
)


def _files(state):
    locals_ = "".join(f"  {name} = {state[name]}\n" for name in "abcd" if state.get(name))
    return {
        "main.tf": f'locals {{\n{locals_}}}\nmodule "m" {{\n  source = "./m"\n  v = {state["argument"]}\n}}\n'
        f'resource "terraform_data" "r" {{\n  input = {state["input"]}\n}}\noutput "o" {{\n  value = local.a\n}}\n',
        "variables.tf": f'terraform {{\n  required_version = "{state["version"]}"\n}}\nvariable "on" {{}}\n'
        f'variable "v" {{\n  type = {state["type"]}\n  default = {state["default"]}\n}}\n',
        "terraform.tfvars": f"v = {state['tfvars']}\n",
        "m/main.tf": f'variable "v" {{\n  type = {state["child_type"]}\n}}\n'
        'output "o" {\n  value = var.v\n}\noutput "j" {\n  value = jsonencode(var.v)\n}\n',
    }


def _json_files(state):
    def template(name):
        return f"${{{state[name]}}}"

    main = {
        "locals": {name: template(name) for name in "abcd" if state.get(name)},
        "module": {"m": {"source": "./m", "v": template("argument")}},
        "resource": {"terraform_data": {"r": {"input": template("input")}, "s": {"input": "${local.c}", "nope": 1}}},
        "output": {"o": {"value": "${local.a}"}},
    }
    others = {name: text for name, text in _files(state).items() if name != "main.tf"}
    return others | {"main.tf.json": json.dumps(main, indent=2)}


def _answers(made):
    findings = made.findings(hints=True)
    return findings, {key: made.type_of(key) for key in made.workspace.module(made.folder).graph.declared}


@pytest.mark.parametrize("files", [_files, _json_files])
@settings(max_examples=60)
@given(edits=st.lists(_EDITS, min_size=4, max_size=12))
def test_any_sequence_of_edits_ends_as_a_cold_start_does(tmp_path_factory, files, edits):
    state = {"a": "local.b", "b": "module.m.o", "argument": "var.v", "input": "1", "version": ">= 1.3"}
    state |= {"type": "any", "child_type": "any", "default": "1", "tfvars": "1"}
    warm = Project(tmp_path_factory.mktemp("edited"), files(state))
    for name, text in edits:
        _answers(warm)
        state[name] = text
        for file, content in files(state).items():
            warm.workspace.files.set_buffer(warm.folder / file, content)
    assert _answers(warm) == _answers(Project(warm.folder, files(state)))
