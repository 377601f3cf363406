"""Input that would hang tfls or exhaust its memory if a limit were missing, and files that it must not read."""

import json
import os

import pytest

from tfls import limits
from tfls.inference.expressions import handlers
from tfls.syntax import tree


def chain(first, step, length):
    steps = "".join(f"  v{n + 1} = {step.replace('PREVIOUS', f'local.v{n}')}\n" for n in range(length))
    return f'variable "on" {{\n  type = bool\n}}\nlocals {{\n  v0 = {first}\n{steps}}}\noutput "o" {{\n  value = jsonencode({{ last = local.v{length} }})\n}}\n'


@pytest.mark.parametrize(
    ("first", "step", "starts_with"),
    [
        ("[1]", "[PREVIOUS, PREVIOUS]", ("tuple", "sequence")),
        ("{}", "{ a = PREVIOUS, b = PREVIOUS }", ("object", "mapping")),
        ("[1]", "[PREVIOUS]", ("tuple", "sequence")),
        ("[1]", "concat(PREVIOUS, PREVIOUS)", "sequence"),
        ('"ab"', '"${PREVIOUS}${PREVIOUS}"', "string"),
        ('"ab"', "jsonencode({ a = PREVIOUS, b = PREVIOUS })", "string"),
        ('"ab"', 'replace(PREVIOUS, "", PREVIOUS)', "string"),
        ('"ab"', "join(PREVIOUS, range(1000))", "string"),
        ("3", "PREVIOUS * PREVIOUS", "number"),
        ("range(1000)", "setproduct(PREVIOUS, PREVIOUS)", "list"),
        ("range(1000)", "flatten([for a in PREVIOUS : [for b in PREVIOUS : a + b]])", "sequence"),
        ("[1]", "var.on ? [for a in PREVIOUS : { b = PREVIOUS } if var.on] : []", ("sequence", "dynamic")),
    ],
)
def test_values_that_grow_at_each_step_get_a_wider_type(project, monkeypatch, first, step, starts_with):
    monkeypatch.setattr(limits, "STEPS", 5000)
    monkeypatch.setattr(limits, "VALUE_SIZE", 20_000)
    made = project(chain(first, step, 80))
    assert [finding.message for finding in made.findings()] == []
    assert made.type_of("local.v80").startswith(starts_with)


def test_a_chain_may_be_longer_than_the_stack(project):
    assert project(chain("1", "PREVIOUS + 1", 5000)).type_of("local.v5000") == "number"


def test_slow_patterns_and_yaml_aliases_are_harmless(project):
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    made = project({"main.tf": "", "bomb.yaml": aliases, "deep.yaml": "[" * 50_000, "deep.json": "[" * 200_000})
    assert made.type_of(f'can(regex("^(a+)+$", "{"a" * 5000}!"))') == "bool"
    assert made.type_of('yamldecode(file("bomb.yaml"))').startswith(("object", "mapping"))
    assert made.type_of('[yamldecode(file("deep.yaml")), jsondecode(file("deep.json"))]') == "tuple([dynamic, dynamic])"
    assert made.type_of("[1e999999999, range(1e30)]") == "tuple([number, dynamic])"


def test_recursive_templates_and_modules_end(project, monkeypatch):
    monkeypatch.setattr(limits, "MODULE_INSTANCES", 200)
    calls = 'module "a" {{\n  source = "../m{0}"\n  v = [var.v]\n}}\nmodule "b" {{\n  source = "../m{0}"\n  v = {{ v = var.v }}\n}}\n'
    files = {f"m{n}/main.tf": 'variable "v" {}\n' + calls.format(n + 1) for n in range(25)}
    files |= {"m25/main.tf": 'variable "v" {}', "t.tftpl": '${templatefile("t.tftpl", {})}' * 10}
    files["main.tf"] = (
        'module "m" {\n  source = "./m0"\n  v = templatefile("t.tftpl", {})\n}\nmodule "loop" {\n  source = "./loop/loop"\n}\n'
    )
    made = project(files)
    (made.folder / "loop").symlink_to(".")
    assert [finding.rule for finding in made.findings()] == ["missing-module"]
    assert len(list(made.workspace.module_folders(made.folder))) == 27


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.tf", "locals {\n  a = " + "(" * 100_000 + "\n}\n"),
        ("main.tf", "locals {\n  a = " + '"${' * 100_000 + "\n}\n"),
        ("main.tf", "locals {\n  a = 1" + " + 1" * limits.CHAINED_TERMS + "\n}\n"),
        ("main.tf.json", '{"locals": {"a": ' + "[" * 100_000),
        ("main.tf", "#" * (limits.FILE_BYTES + 1)),
    ],
    ids=["brackets", "strings", "terms", "json", "size"],
)
def test_input_past_a_limit_gets_a_clear_finding(project, name, text):
    made = project({name: text, "other.tf": "locals {\n  b = true\n}\n"})
    assert [finding.rule for finding in made.findings()] == ["limit-exceeded"]
    assert made.type_of("local.b") == "bool"


def test_the_deepest_input_within_the_limits_is_inferred(project):
    depth = limits.NESTING_DEPTH - 1
    made = project(
        f"locals {{\n  a = {'upper(' * depth}1{')' * depth}\n  b = {'true ? 1 : ' * 450}2\n  c = 1{' + 1' * 990}\n}}\n"
    )
    assert [made.type_of(f"local.{name}") for name in "abc"] == ["string", "number", "number"]


def test_file_reads_nothing_outside_the_workspace_and_no_pipe(project, tmp_path):
    (tmp_path / "outside.json").write_text('{"a": 1}')
    made = project({"main.tf": "", "inside.json": '{"a": 1}'})
    (made.folder / "link.json").symlink_to(tmp_path / "outside.json")
    os.mkfifo(made.folder / "pipe.json")
    assert made.type_of('jsondecode(file("inside.json"))') == "object({ a = number })"
    for path in ("../outside.json", tmp_path / "outside.json", "link.json", "pipe.json"):
        assert made.type_of(f'jsondecode(file("{path}"))') == "dynamic"


def test_a_link_cannot_pass_another_file_off_as_terraform(project, tmp_path):
    (tmp_path / "private").write_text("do not print this")
    made = project("")
    (made.folder / "link.tf").symlink_to(tmp_path / "private")
    os.mkfifo(made.folder / "pipe.tf")
    assert [finding.message for finding in made.findings()] == [
        "cannot read `link.tf`: it is a link to a file outside the workspace",
        "cannot read `pipe.tf`: it is not a regular file",
    ]


def test_an_internal_error_costs_one_value_and_is_logged(project, monkeypatch, caplog):
    monkeypatch.setitem(handlers.HANDLERS, tree.Unary, lambda context, node: 1 / 0)
    made = project("locals {\n  a = !true\n  b = [local.a, 1]\n}\n")
    assert made.type_of("local.b") == "tuple([dynamic, number])"
    assert "internal error while inferring local.a" in caplog.text
    caplog.clear()


@pytest.mark.parametrize(
    ("reading", "text"),
    [
        ('jsondecode(file("${path.module}/data"))', '{"port": 1, "note": "PADDING"}'),
        ('yamldecode(file("${path.module}/data"))', "port: 1\n# PADDING"),
        ('yamldecode(templatefile("${path.module}/data", { n = 1 }))', "port: ${n}\n# PADDING"),
    ],
)
@pytest.mark.parametrize(("excess", "expected"), [(0, "number"), (1, "dynamic")])
def test_a_data_file_is_read_up_to_the_stated_size(project, reading, text, excess, expected):
    padding = "x" * (limits.DATA_FILE_BYTES + excess - len(text.replace("PADDING", "")))
    made = project({"main.tf": f"locals {{\n  port = {reading}.port\n}}\n", "data": text.replace("PADDING", padding)})
    assert made.type_of("local.port") == expected


@pytest.mark.parametrize("function", ["jsondecode", "yamldecode"])
def test_data_with_too_many_parts_loses_only_the_elements_of_its_long_collections(project, monkeypatch, function):
    monkeypatch.setattr(limits, "VALUE_SIZE", 100)
    data = {"port": 1, "rows": [{"n": n} for n in range(99)], "named": {f"k{n}": {"on": True} for n in range(99)}}
    reads = "[local.data.port, local.data.rows[7].n, local.data.named.k7.on]"
    main = f'locals {{\n  data = {function}(file("${{path.module}}/data"))\n  reads = {reads}\n}}\n'
    made = project({"main.tf": main, "data": json.dumps(data)})
    assert (made.type_of("local.reads"), made.findings()) == ("tuple([number, number, bool])", [])
