import json
from pathlib import Path

import pytest

from tfls.language.file_kinds import model_of
from tfls.syntax.document import parse


def test_ranges_land_in_the_file_as_written(project):
    text = '{"locals": {"a": "\\ud83d\\ude00\\n\\"${local.nope}"}}'
    (finding,) = project({"main.tf.json": text}).findings()
    assert text[finding.location.start : finding.location.end] == "local.nope"


def test_json_has_the_types_of_native_syntax(project):
    configuration = {
        "variable": {"zones": {"type": "list(object({ name = string }))"}, "note": {"default": "${not.read}"}},
        "locals": [{"//": "a comment", "names": "${var.zones[*].name}"}, {"data": {"//": 1, '${"k"}': [True, None]}}],
    }
    made = project({"main.tf.json": json.dumps(configuration), "terraform.tfvars.json": '{"note": "${x:y}"}'})
    assert made.findings() == []
    assert made.type_of("local.names") == "list(string)"
    assert made.type_of("local.data") == 'object({ "//" = number, k = tuple([bool, null]) })'


def test_dynamic_blocks_nested_in_provider_blocks_bind_their_iterators(project):
    rule = {"dynamic": {"match": {"for_each": "${[{ port = 1 }]}", "content": {"port": "${match.value.prot}"}}}}
    made = project({"main.tf.json": json.dumps({"resource": {"acme_firewall": {"a": {"rule": [rule]}}}})})
    assert [finding.message for finding in made.findings()] == [
        "this object has no attribute `prot`; did you mean `port`?"
    ]


@pytest.mark.parametrize("broken", ['"b": [1,', '"b": "open', '"b" 1,', '"b": ,', '"b": "\\x",'])
def test_a_mistake_costs_one_member(project, broken):
    made = project({"main.tf.json": f'{{\n  "locals": {{\n    "a": 1,\n    {broken}\n    "c": true\n  }}\n}}\n'})
    assert [finding.rule for finding in made.findings()] == ["syntax-error"]
    assert (made.type_of("local.a"), made.type_of("local.c")) == ("number", "bool")


@pytest.mark.parametrize(
    "text", ["", "1", '{"locals": {"a": 1,}}', '{"locals": {"a": 1}', "{} {}", '{"locals": {"a": [1,]}}']
)
def test_what_is_not_json_is_an_error(project, text):
    assert [finding.rule for finding in project({"main.tf.json": text}).findings()] == ["syntax-error"]


def test_an_edit_reads_one_member_again_and_moves_the_rest():
    path, shape = Path("main.tf.json"), model_of("main.tf.json")
    boxes = {"a": {"size": 1}, "b": {"size": 2, "name": "${var.n}"}, "c": {"size": 3}}
    first = parse(path, json.dumps({"resource": {"box": boxes}}), shape=shape)
    (a, b, c), (size, name) = first.items, first.items[1].items
    second = parse(path, "\n\n" + first.text.replace("2", "20"), previous=first, shape=shape)
    pairs = zip((*second.items, *second.items[1].items), (a, b, c, size, name), strict=True)
    assert [new is old for new, old in pairs] == [True, False, True, False, True]
    places = (c.keyword, *c.labels, name.references[0])
    assert [second.text[node.start : node.end] for node in places] == ["resource", "box", "c", "var.n"]
