from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfls.syntax import tree
from tfls.syntax.document import parse, parse_expression
from tfls.syntax.source import Lines


def shape(node):
    """The tree as nested brackets, to show how it binds."""
    parts = [shape(child) for child in node.children()]
    label = getattr(node, "operator", "") or (
        f".{node.name}" if isinstance(node, tree.GetAttr) else type(node).__name__
    )
    return f"({label} {' '.join(parts)})" if parts else "*" if isinstance(node, tree.SplatItem) else node.text


def faults(text, legacy=False):
    return [remark for remark in parse(Path("main.tf"), text, legacy).remarks if remark.is_fault]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 == 7 && !x", "(&& (== (+ 1 (* 2 3)) 7) (! x))"),
        ("5 -1", "(- 5 1)"),
        ("!!x", "(! (! x))"),
        ("a ? b : c ? d : e", "(Conditional a b (Conditional c d e))"),
        ("a.*.b[0]", "(Index (Splat a (.b *)) 0)"),
        ("a[ * ].b[0]", "(Splat a (Index (.b *) 0))"),
        ("a[*].b[*].c", "(Splat a (Splat (.b *) (.c *)))"),
        ("(\na\n.b # why\n.0\n)", "(Parentheses (Index (.b a) 0))"),
        ("core::max(é...)", "(Call é)"),
        ("{ if = 1, in : x }", "(ObjectOf (Entry if 1) (Entry in x))"),
        ("{for k, v in(m) : k => v... if(v)}", "(For k v (Parentheses m) k v (Parentheses v))"),
        ('["$${", "}"]', '(TupleOf "$${" "}")'),
        ('"a${~ b ~}%{ if c }d%{ else }e%{ endif }"', "(Template a (Interpolation b) (TemplateIf c d e))"),
    ],
)
def test_expressions_bind_as_in_terraform(text, expected):
    document = parse_expression(text)
    assert (document.remarks, shape(document.whole.value)) == ((), expected)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r'"\u00e9\t\"$${a}%%{b}$$"', 'é\t"${a}%{b}$$'),
        ("<<-E\n    a\n\n      b\n    E", "a\n\n  b\n"),
        ("<<E\r\n a\\n\r\nE", " a\\n\r\n"),
    ],
)
def test_strings_are_decoded(text, value):
    assert parse_expression(text).whole.value.value == value


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("[1, 2", "expected `,` or `]`"),
        ("{", "never closed"),
        ("foo(1,", "expected `)`"),
        ('"abc', "not closed on its line"),
        ('"${var.a"', "never closed"),
        ("<<E", "heredoc is never closed"),
        ("var.", "an attribute name must follow"),
        ("1 +", "an expression must follow `+`"),
        ("a ? b", "needs a `:`"),
        ("", "expected an expression"),
        ("'a'", "double quotes"),
        ("[[1]].0.0", "cannot be chained"),
        ('"%{ for x in y }"', "never closed by `%{ endfor }`"),
    ],
)
def test_a_mistake_costs_one_attribute(project, broken, message):
    made = project(
        f'locals {{\n  before = 1\n  broken = {broken}\n  after  = "a"\n}}\n\noutput "o" {{\n  value = true\n}}\n'
    )
    (finding,) = made.findings()
    assert (finding.rule, finding.location.line in (2, 3)) == ("syntax-error", True)
    assert message in finding.message or "never closed" in finding.message
    assert [made.type_of(name) for name in ("local.before", "local.broken", "output.o")] == [
        "number",
        "dynamic",
        "bool",
    ]
    assert broken == "{" or made.type_of("local.after") == "string"


def test_an_unclosed_block_keeps_its_attributes_and_its_neighbours(project):
    made = project('locals {\n  a = 1\n\noutput "o" {\n  value = local.a\n}\n')
    assert [finding.message for finding in made.findings()] == ["this `locals` block is never closed"]
    assert made.type_of("output.o") == "number"


@pytest.mark.parametrize(
    "text",
    [
        'variable "a" { default { "a/b" = 1 } }',
        'variable "a" { default = 0x1F, description = "\\x41 %{" }',
        'output "a"\n{ "value" = "${var.1st}${a.b.0.c}${a.b.*.c[0]}" }',
    ],
)
def test_the_old_dialect_is_chosen_by_version(text):
    assert faults(text, legacy=True) == []
    assert faults(text) != []


def test_the_old_dialect_has_no_bare_expressions():
    assert "no bare expressions" in faults('output "a" { value = var.a }', legacy=True)[0].message


def test_an_edit_parses_one_attribute_again_and_moves_the_rest():
    first = parse(Path("main.tf"), "locals {\n  a = 1\n  b = 2\n  c = [3]\n}\n")
    a, b, c = first.items[0].items
    second = parse(first.path, "# first\n" + first.text.replace("2", "2 + 20") + "# last\n", previous=first)
    assert [new is old for new, old in zip(second.items[0].items, (a, b, c), strict=True)] == [True, False, True]
    assert second.text[c.value.start : c.value.end] == "[3]"


@pytest.mark.parametrize("text", ['output "a" {\n  value = <', 'output "a" { ' + '""' * 101])
def test_a_fault_at_the_very_end_lies_within_the_file(text):
    assert faults(text, legacy=True)[0].place.end == len(text)


@pytest.mark.parametrize("loop", ["{ for : 1 }", "[for]", "[for, 1]", "[for + 1]"])
def test_for_after_a_bracket_always_starts_a_loop(loop):
    [remark] = parse(Path("main.tf"), f"a = {loop}").remarks
    assert remark.kind == "malformed"


@pytest.mark.parametrize(("label", "faults"), [("${a}", 1), ("%{a", 1), (r"\d", 1), (r"\\d $${a} \u00e9", 0)])
def test_a_label_is_plain_text(label, faults):
    document = parse(Path("main.tf"), f'a "{label}" {{}}')
    assert (len(document.items), len(document.remarks)) == (1, faults)


@given(
    old=st.text("a\r\n", max_size=12),
    start=st.integers(0, 12),
    length=st.integers(0, 4),
    new=st.text("a\r\n", max_size=4),
)
def test_lines_after_an_edit_are_those_of_a_fresh_text(old, start, length, new):
    text = old[:start] + new + old[start + length :]
    edited, fresh = Lines(text, Lines(old)), Lines(text)
    assert [edited.start(line) for line in range(len(edited))] == [fresh.start(line) for line in range(len(fresh))]
