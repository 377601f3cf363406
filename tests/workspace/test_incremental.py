"""These count the work that is done, never the time that it takes."""

import itertools
import json
import random
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.projects import Project
from tfls.checking import proving
from tfls.checking.checker import check_module, inference_steps, search_steps
from tfls.checking.drafts import Draft
from tfls.inference import context, pausing
from tfls.inference.expressions.handlers import HANDLERS
from tfls.inference.facts import Failure
from tfls.inference.modules import evaluation
from tfls.inference.modules.module import Module
from tfls.input_uses.unread_attributes import unread_attributes
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree
from tfls.workspace.files import Files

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
    made, keys, evaluate = project(MODULE), [], evaluation.evaluate
    check_module(made.workspace, made.folder)
    monkeypatch.setattr(
        evaluation, "evaluate", lambda owner, unit, *rest: keys.append(unit.key) or evaluate(owner, unit, *rest)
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


@pytest.mark.parametrize(
    ("read", "right", "wrong", "rule"),
    [
        ("split(uuid(), local.a)", 'locals { a = "a b" }', 'locals { a = "," }', "swapped-arguments"),
        ('replace(uuid(), local.a, "")', 'locals { a = "b" }', 'locals { a = "[^a-z]+" }', "pattern-as-text"),
        ("try(aws_vpc.a[0].id, 1)", 'resource "aws_vpc" "a" { count = 1 }', 'resource "aws_vpc" "a" {}', "uncaught-reference"),
        ("try(aws_vpc.a[0].id, 1)", 'resource "aws_vpc" "a" { count = 1 }', 'resource "aws_vpc" "a" { for_each = { k = 1 } }', "dead-fallback"),
    ],
)  # fmt: skip
def test_a_read_is_judged_again_when_only_its_declaration_changes(project, read, right, wrong, rule):
    made = project({"main.tf": f'output "o" {{ value = {read} }}\n', "other.tf": ""})
    for text in (right, wrong, right):
        made.workspace.files.set_buffer(made.folder / "other.tf", f"{text}\n")
        assert (rule in [finding.rule for finding in made.findings()]) == (text is wrong)


def test_an_answer_outlasts_the_edits_that_it_does_not_rest_on(tmp_path):
    files, asked = Files(), []
    one, other = tmp_path / "one.tf", tmp_path / "other.tf"

    def outer():
        return files.derived("outer", lambda: asked.append(1) or files.derived("inner", lambda: files.read(one)))

    files.set_buffer(other, "")
    for path, text, expected in [(one, "a", ("a", 1)), (other, "b", ("a", 1)), (one, "c", ("c", 2))]:
        files.set_buffer(path, text)
        assert (outer(), len(asked)) == expected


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
    findings = made.findings(hints=True, unused=True)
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


@settings(max_examples=60)
@given(edits=st.lists(_EDITS, min_size=4, max_size=12))
def test_reusing_every_expression_ends_as_reusing_none_does(tmp_path_factory, edits):
    state = {
        "a": "[for k, v in var.v : try(v.p, local.b, k)]",
        "b": "module.m.o",
        "argument": "var.v",
        "input": "local.a",
    }
    state |= {"version": ">= 1.3", "type": "any", "child_type": "any", "default": "[1, {}]", "tfvars": "[true]"}
    with mock.patch.object(context, "_CHARACTERS_WORTH_REUSE", 0):
        warm = Project(tmp_path_factory.mktemp("edited"), _files(state))
        for name, text in edits:
            _answers(warm)
            state[name] = text
            for file, content in _files(state).items():
                warm.workspace.files.set_buffer(warm.folder / file, content)
        reused = _answers(warm)
    with mock.patch.object(Module, "reusable", return_value=None):
        assert reused == _answers(Project(warm.folder, _files(state)))


@settings(max_examples=40)
@given(edits=st.lists(st.tuples(_EDITS, st.integers(0, 40)), min_size=3, max_size=8))
def test_checks_that_are_paused_and_left_end_as_a_cold_start_does(tmp_path_factory, edits):
    state = {"a": "local.b", "b": "module.m.o", "argument": "var.v", "input": "upper(var.v.p)", "version": ">= 1.3"}
    state |= {"type": "object({ p = optional(string) })", "child_type": "any", "default": "{}", "tfvars": "{ p = 1 }"}
    warm = Project(tmp_path_factory.mktemp("paused"), _files(state))
    warm.workspace.pauses.is_wanted = True
    with mock.patch.object(pausing, "_LEAST_SECONDS", -1):
        for (name, text), count in edits:
            state[name] = text
            for file, content in _files(state).items():
                warm.workspace.files.set_buffer(warm.folder / file, content)
            steps = (make(warm.workspace, warm.folder) for make in (inference_steps, search_steps))
            list(itertools.islice(itertools.chain.from_iterable(steps), count))
    assert _answers(warm) == _answers(Project(warm.folder, _files(state)))


def test_a_pause_ends_a_step_inside_a_call_and_loses_no_work(project, monkeypatch):
    outputs = "".join(f'output "o{number}" {{\n  value = upper(var.v)\n}}\n' for number in range(20))
    files = {"main.tf": 'module "m" {\n  source = "./m"\n  v = "x"\n}\n', "m/main.tf": 'variable "v" {}\n' + outputs}
    called, infer_call = [], HANDLERS[tree.Call]
    monkeypatch.setitem(HANDLERS, tree.Call, lambda *given: called.append(given[1]) or infer_call(*given))
    monkeypatch.setattr(pausing, "_LEAST_SECONDS", -1)

    def calls_in_each_step(wants_pauses):
        made = project(files)
        made.workspace.pauses.is_wanted = wants_pauses
        return [(len(called), called.clear())[0] for _ in inference_steps(made.workspace, made.folder)]

    whole, paused = calls_in_each_step(False), calls_in_each_step(True)
    assert (max(whole), max(paused)) == (20, 1)
    assert sum(whole) == sum(paused)


def test_the_rules_infer_nothing_that_the_steps_before_them_could_have(project, monkeypatch):
    child = 'variable "v" {}\nresource "terraform_data" "d" {\n  input = tonumber(var.v)\n}\n'
    made = project({"main.tf": 'module "m" {\n  source = "./m"\n  v = "x"\n}\n', "m/main.tf": child})
    called, infer_call = [], HANDLERS[tree.Call]
    list(inference_steps(made.workspace, made.folder))
    monkeypatch.setitem(HANDLERS, tree.Call, lambda *given: called.append(given[1]) or infer_call(*given))
    assert RuleContext(made.workspace, made.workspace.module(made.folder)).facts(Failure)
    assert not called


def test_an_argument_whose_reads_are_the_same_is_not_inferred_again(project, monkeypatch):
    text = 'locals {\n  a = "x"\n}\nresource "aws_vpc" "main" {\n  cidr_block = lower(local.a)\n  tags = tomap({})\n}\n'
    made, called, infer_call = project(text), [], HANDLERS[tree.Call]
    made.findings()
    monkeypatch.setitem(HANDLERS, tree.Call, lambda *given: called.append(given[1].name) or infer_call(*given))
    made.workspace.files.set_buffer(made.folder / "main.tf", text.replace('"x"', '"y"'))
    check_module(made.workspace, made.folder)
    assert called == ["lower"]


_BLOCKS = [
    'variable "{0}" {{\n  type = object({{ p = optional(string), q = optional(number) }})\n  default = {{}}\n}}\n',
    'variable "{0}" {{\n  default = null\n}}\n',
    "locals {{\n  {0} = {1}\n}}\n",
    "locals {{\n  {0} = {1}\n  twin_{0} = {1}\n}}\n",
    'resource "aws_vpc" "{0}" {{\n  cidr_block = {1}\n}}\n',
    'resource "aws_vpc" "{0}" {{\n  count = {1} == null ? 0 : 1\n  cidr_blok = "x"\n}}\n',
    'output "{0}" {{\n  value = {1}\n}}\n',
    'module "{0}" {{\n  source = "./m"\n  v = {1}\n}}\n',
    'provider "aws" {{\n  alias = "{0}"\n}}\n',
    "# {0}\n",
    'locals {{\n  {0} = "^a.*b$"\n}}\n',
    'locals {{\n  {0} = ","\n}}\n',
    'resource "aws_vpc" "{0}" {{\n  for_each = {{ k = {1} }}\n}}\n',
    'output "{0}" {{\n  value = {1}\n  ephemeral = true\n}}\n',
    'terraform {{\n  required_version = "~> 0.13.0"\n}}\n',
    'terraform {{\n  required_providers {{\n    aws = {{ source = "other/aws" }}\n  }}\n}}\n',
]
_READS = [
    "var.{}",
    "var.{}.q",
    "upper(var.{}.p)",
    "local.{}",
    "aws_vpc.{}.id",
    "aws_vpc.{}[0].id",
    "module.{}.o",
    '"$${}"',
    "[1,",
    "try(aws_vpc.{}[0].id, 1)",
    "try(aws_vpc.{}.nope, 1)",
    "split(uuid(), local.{})",
    'replace(uuid(), local.{}, "")',
]


@pytest.mark.parametrize("seed", range(30))
def test_declarations_that_come_and_go_leave_what_a_cold_start_gives(project, seed):
    chance = random.Random(seed)
    files = {"a.tf": [], "b.tf": []}
    warm = project({**dict.fromkeys(files, ""), "m/main.tf": 'variable "v" {}\noutput "o" { value = upper(var.v) }\n'})
    for _ in range(25):
        name = chance.choice(list(files))
        start = chance.randint(0, len(files[name]))
        read = chance.choice(_READS).format(chance.choice("abcde"))
        block = chance.choice(_BLOCKS).format(chance.choice("abcde"), read)
        files[name][start : start + chance.choice([0, 0, 0, 1, 2])] = [block] * chance.choice([0, 1, 1, 1])
        warm.workspace.files.set_buffer(warm.folder / name, "".join(files[name]))
        # Some edits reach only the graph, so that the instances fall behind it.
        graph = warm.workspace.module(warm.folder).graph
        if chance.random() < 0.6:
            cold = project({"m/main.tf": warm.read("m/main.tf")} | {name: "".join(files[name]) for name in files})
            cold_graph = cold.workspace.module(cold.folder).graph
            assert (list(graph.units), list(graph.declared)) == (list(cold_graph.units), list(cold_graph.declared))
            assert graph.in_order(set(graph.units)) == list(graph.units)
            assert list(map(graph.upstream_of, graph.units)) == list(map(cold_graph.upstream_of, graph.units))
            assert str(_answers(warm)).replace(warm.folder.name, cold.folder.name) == str(_answers(cold))


@pytest.mark.parametrize("seed", range(12))
def test_unread_attributes_follow_edits_of_types_locals_and_readers(project, seed):
    chance = random.Random(seed)
    types = [
        "object({ p = string, q = string })",
        "object({ p = object({ q = string, r = string }), s = bool })",
        "any",
    ]
    reads = [
        "var.a",
        "var.a.p",
        "var.b.p.q",
        "local.x",
        "local.x.p",
        "local.y.q",
        "{ p = local.x }",
        "local.y.p.p",
        "1",
    ]
    choices = {"a": types, "b": types, "x": reads, "y": reads, "o": reads, "u": reads}
    text = (
        'variable "a" {{\n  type = {a}\n}}\nvariable "b" {{\n  type = {b}\n}}\nlocals {{\n  x = {x}\n  y = {y}\n}}\n'
        'output "o" {{\n  value = {o}\n}}\noutput "u" {{\n  value = {u}\n}}\n'
    )
    state = {name: chance.choice(among) for name, among in choices.items()}
    warm, seen = project(text.format(**state)), set()

    def unread(made):
        return tuple((path, entry.text) for _, path, entry in unread_attributes(made.workspace.module(made.folder)))

    for name in chance.choices(list(choices), k=40):
        state[name] = chance.choice(choices[name])
        warm.workspace.files.set_buffer(warm.folder / "main.tf", text.format(**state))
        assert unread(warm) == unread(project(text.format(**state)))
        seen.add(unread(warm))
    assert len(seen) > 1


_NAME = 'variable "n" {\n  type = string\n}\n'
_PAIR = 'variable "a" {\n  type = object({ p = optional(string), q = string })\n}\n'
_GUARD = 'output "o" {\n  value = var.n\n  precondition {\n    condition = var.n != null\n    error_message = "No."\n  }\n}\n'
_GUARDED = _PAIR + 'output "o" { value = upper(var.a.p) }\nmodule "m" {\n  source = "./m"\n  n = var.a.p\n}\n'


@pytest.mark.parametrize(
    ("files", "name", "old", "new"),
    [
        ({"main.tf": _NAME + 'resource "aws_vpc" "a" {\n  #\n  cidr_block = "${var.n}${count.index}"\n}\n'}, "main.tf", "#", "count = 1"),
        ({"main.tf": _NAME + 'resource "aws_vpc" "a" {\n  count = 1\n  cidr_block = "${var.n}${each.key}"\n}\n'}, "main.tf", "count = 1", "for_each = { a = 1 }"),
        ({"main.tf": _PAIR + 'output "o" { value = var.a.q }\n', "override.tf": 'variable "a" { description = "x" }\n'}, "override.tf", '"x"', '"y"'),
        ({"main.tf": _PAIR + 'locals { x = 1 }\noutput "o" { value = [var.a.p, local.x.q] }\n', "override.tf": "locals { x = var.a }\n"}, "main.tf", "1", "2"),
        ({"main.tf": _GUARDED, "m/main.tf": _NAME + _GUARD}, "main.tf", "n = var.a.p", 'n = "x"'),
        ({"main.tf": _GUARDED, "m/main.tf": _NAME + _GUARD}, "m/main.tf", "!= null", '!= "a"'),
    ],
)  # fmt: skip
def test_an_edit_reaches_what_does_not_read_it(project, files, name, old, new):
    warm = project(files)
    before = _answers(warm)
    warm.workspace.files.set_buffer(warm.folder / name, edited := files[name].replace(old, new))
    assert _answers(warm) == _answers(Project(warm.folder, files | {name: edited}))
    warm.workspace.files.set_buffer(warm.folder / name, files[name])
    assert _answers(warm) == before


def test_an_attribute_counts_as_read_through_a_local_that_its_validation_reads(project):
    check = 'validation {\n    condition = local.x != var.a.q\n    error_message = "No."\n  }\n}\n'
    made = project(_PAIR.removesuffix("}\n") + check + "locals { x = var.a.p }\n")
    assert [unread.entry.key.text for unread in unread_attributes(made.workspace.module(made.folder))] == ["q"]


def test_bad_fixes_are_told_apart_without_trying_each(project, monkeypatch):
    """To require the attribute would make each default invalid."""
    block = 'variable "v@" {\n  type = object({ a = optional(string) })\n  default = {}\n}\noutput "o@" { value = upper(var.v@.a) }\n'
    made, drafts = project("".join(block.replace("@", str(number)) for number in range(30))), []
    monkeypatch.setattr(proving, "Draft", lambda *given: drafts.append(given) or Draft(*given))
    offered = [[fix.title for fix in finding.fixes] for finding in made.findings()]
    assert offered == [[]] * 30
    assert [len({edit.start for edit in edits}) >= 30 for _, edits in drafts] == [True]
