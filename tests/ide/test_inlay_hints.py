"""Each test is a file with its hints written into it, between « and »."""

import re
from textwrap import dedent
from typing import get_args

import pytest

from tfls.ide.inlay_hints import HintKind, inlay_hints

KINDS = get_args(HintKind)
EVERY_KIND = """\
locals {
  ports = tolist([80, "auto"])«: list(string)»«number → string»
  names = [for index, port«: string» in local.ports : "p${port}"]«: tuple([string, string])»
}
output "first" {
  value = local.names[0]«: string»
}
"""


@pytest.fixture
def hints_in(project):
    def find(text, kinds=KINDS, name="main.tf", beside=None, start=0):
        plain = re.sub("«.*?»", "", text)
        made = project({name: plain, **(beside or {})})
        return inlay_hints(made.workspace, made.folder / name, start, len(plain), kinds)

    return find


@pytest.fixture
def check(hints_in):
    def compare(text, **options):
        shown = re.sub("«.*?»", "", text := dedent(text).lstrip("\n"))
        for hint in reversed(hints_in(text, **options)):
            shown = f"{shown[: hint.offset]}«{hint.label}»{shown[hint.offset :]}"
        assert shown == text

    return compare


def test_locals_outputs_for_variables_and_conversions(check):
    check(EVERY_KIND)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_stands_alone(hints_in, kind):
    assert {hint.kind for hint in hints_in(EVERY_KIND, [kind])} == {kind}


def test_only_the_range_asked_for(hints_in):
    start = re.sub("«.*?»", "", EVERY_KIND).index("output")
    assert [hint.kind for hint in hints_in(EVERY_KIND, start=start)] == ["outputs"]


def test_no_hint_where_the_type_is_obvious_or_unknown(check):
    check("""
        variable "anything" {}
        locals {
          a = "x${local.b}"
          b = 1 + 2
          c = { d = [1] }
          e = jsonencode(local.c)
          f = var.anything
        }
    """)


def test_a_long_type_is_short_in_the_label_and_whole_in_the_detail(hints_in):
    [hint] = hints_in("locals { a = merge({ first_attribute = 1 }, { second_attribute = true }) }")
    assert hint.label == ": { first_attribute, second_attribute }"
    assert hint.detail == "object({ first_attribute = number, second_attribute = bool })"


def test_in_json_a_hint_follows_the_keys_quote(check):
    check('{ "locals": { "a"«: number»: "${max(1, 2)}" } }', name="main.tf.json")


def test_a_loop_in_a_template(check):
    module = 'locals { a = templatefile("${path.module}/a.tftpl", { ports = [80] }) }'
    check("%{ for port«: number» in ports }${port}%{ endfor }", name="a.tftpl", beside={"main.tf": module})


def test_a_wide_object_goes_by_its_declaration_or_by_what_is_read_of_it(check):
    check("""
        variable "rules" {
          type = list(object({ description = string, priority = number, protocol = string, target = string }))
        }
        resource "aws_subnet" "all" {
          for_each = toset([])
        }
        locals {
          ids = [for subnet«: aws_subnet» in aws_subnet.all : subnet.id]«: sequence(string)»
          targets = [ # One for each.«: sequence(string)»
            for rule«: { target, … }» in var.rules : rule.target
          ]
        }
    """)


def test_several_conversions_at_one_place(hints_in):
    def label(entries):
        return hints_in(f'locals {{ a = tomap({{ {entries}, z = "x" }}) }}', ["conversions"])[0].label

    assert label("a = 1, b = true") == "a: number → string, b: bool → string"
    assert label("a = 1, b = true, c = 2") == "a: number → string, and 2 more attributes"
