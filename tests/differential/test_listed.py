"""Corners that chance seldom reaches, each listed in full and put to the real program."""

import itertools

import pytest

from tests.differential.comparison import Comparison
from tests.differential.generator import Expression
from tests.differential.oracle import Program
from tfls.types.printing import quote

SHAPES = [
    *("1", "true", '"1"', "null", "[]", "[1]", '["1", true]', "[null]", "[[1], []]", "[{ a = 1 }]"),
    *("{}", "{ a = 1 }", '{ a = "1" }', "{ a = true, b = 1 }", "{ a = null }", "{ a = [] }", "{ a = { b = 1 } }"),
    *("tolist([])", "tolist([1])", 'tolist(["1"])', "tolist([{ b = 1 }])", 'tolist([{ a = 1, b = "1" }])'),
    *("toset([1])", 'toset(["1"])', "tomap({})", "tomap({ a = 1 })", 'tomap({ a = "1", b = "1" })'),
]
YAML_SCALARS = """
    y Y yes Yes YES yEs n N no NO on On off OFF true True TRUE tRUE false ~ null Null NULL nULL 0 -0 +1 007 010 089
    0x1F 0X1F -0x1F 0o17 0b11 1_000 1. .5 -.5 1.50 1e3 1E+3 1.5e-2 1e 1:30 .inf -.Inf .nan inf nan 2001-01-02 2001-1-2
    2001-13-45 2001-01-02T03:04:05Z 1.2.3 '1' "true" = << a#b
""".split()  # noqa: SIM905
YAML_DOCUMENTS = [
    *("", "---", "a:", "1: a", "true: a", "~: a", "1.0: a", "a: 1\na: 2", "a: |\n  x\n", "a: >-\n  x\n  y\n"),
    *("!!str 1", "!!int '1'", "!!float 1", "!!binary YQ==", "! 1", "!x 1", "!!set {a}", "a: 1\n---\nb: 2"),
    *("x: &x {a: 1}\nz: {<<: *x, a: 2}", "x: &x {a: 1}\nz: {a: 2, <<: *x}", "'<<': {a: 1}", "z: {<<: [{a: 1}]}"),
    *("# c\n", "a: [", "a: b: c", "a: *x", "a: &x [*x]", "\ta: 1", "a: {{ x }}", "a: @x", 'a: "\\q"', 'a: "\\\'"'),
    *(
        "a: 1\n---\n",
        "a: 1\n...\n",
        "[a:]",
        "{a:}",
        "[a:,b]",
        "{a:[1]}",
        "a: 1\n b: 2",
        "- a\nb: 1",
        "a: 'x",
        "a: !x [1]",
    ),
]
CSV_TEXTS = [
    *("", "a", "a,b\n1,2", "a,b\r\n1,2\r\n", "a\n\n1\n\n", 'a\n"x""y"', 'a\n"x\r\ny"', "a, b\n1, 2", "a,a\n1,2"),
    *("a,b\n1", "a\n1,2", 'a\nx"y', 'a\n"x', "a\r1", "a,b\n1,x\ry", "\ufeffa\n1", ",\n,", 'a\n""', "a\n ", "#a\n1"),
]
HEREDOC_BODIES = [
    *("", "a\n", "  a\n    b\n", "  a\n\n  b\n", "  a\n \n   \n  b\n", "\ta\n  b\n", "  ${1}\n    b\n", "${1}\n  b\n"),
    *('  a${" b"}\n  c\n', '  ${"a\\n b"}\n', "  a\\n\\\n", "  $${a} %%{b} $a $$\n", "  a ${~1~} \n  b\n"),
    *("  %{ if true }\n  a\n  %{ endif }\n", "  %{ for v in [1, 2] ~}\n    ${v}\n  %{ endfor ~}\n", "  EOT2\n"),
]


def disagreements(name, texts):
    comparison = Comparison(Program(name))
    comparison.compare_expressions([Expression(text) for text in texts])
    assert comparison.counts["succeed"] > 0
    return [str(found) for found in comparison.disagreements]


@pytest.mark.parametrize(
    ("name", "gaps"),
    [
        ("terraform-1.15.5", []),
        # Terraform 0.13 makes an object of a map that lacks its attributes. tfls expects the failure of later versions.
        ("terraform-0.13.7", ["try(true ? tomap({}) : { a = true, b = 1 }, 0)"]),
    ],
)
def test_every_two_shapes_unify_alike(name, gaps):
    # Inside `try`, a failure that tfls overlooks is a wrong type too.
    forms = ["true ? {} : {}", "tolist([{}, {}])"]
    texts = [f"try({form.format(*pair)}, 0)" for form in forms for pair in itertools.product(SHAPES, repeat=2)]
    assert [found.partition("\n")[0] for found in disagreements(name, texts)] == gaps


def test_yaml_is_decoded_alike():
    texts = [f"yamldecode({quote(text)})" for text in YAML_SCALARS + YAML_DOCUMENTS]
    assert disagreements("terraform-1.15.5", texts) == []


def test_csv_is_decoded_alike():
    assert disagreements("terraform-1.15.5", [f"csvdecode({quote(text)})" for text in CSV_TEXTS]) == []


def test_heredocs_read_alike():
    texts = [f"{opener}EOT\n{body}EOT" for opener in ("<<", "<<-") for body in HEREDOC_BODIES]
    assert disagreements("terraform-1.15.5", texts) == []


def test_what_fails_unseen_or_is_one_of_several_shapes_has_the_same_type():
    texts = [
        '(length(var.lo) > 0 ? var.lo[0] : { for k, v in var.o : "a" => v })',
        '(var.c ? { for k, v in var.mn : k => k } : { for k, v in ["a", "", "a"] : "items" => v })',
        '(false ? { for k, v in [true, 1] : "items" => v } : null)',
        "(var.b ? (var.c ? var.c : ([] || var.b)) : null)",
        "[[{ a = 1, b = true }, { a = 2 }], var.lo][var.n].*.b",
        "[toset([0.5]), [for k, v in [1, 2] : [[1], []]]][var.n][*][0]",
        '(var.b ? yamldecode(yamlencode(var.nm)) : { a = "x", b = 2 })',
        "(var.b ? var.o : jsondecode(jsonencode(var.nm)))",
        "(log(1e3, 1.5) - length(var.mo))",
        "range(-1, 1, 0.1)",
        "merge(var.ma, null, var.opt.a)",
    ]
    assert disagreements("terraform-1.15.5", texts) == []


def test_a_null_with_no_type_unifies_with_anything():
    nulls = [
        *("try(var.ls[0], null)", "jsondecode(jsonencode(var.nm))", "jsondecode(jsonencode(var.opt)).a"),
        *("merge({ a = null }, var.ms)", "(var.no == null ? null : var.no.a)", "{ a = try(var.ls[0], null), b = 1 }"),
        'lookup({ for v in var.ls : v => [v] }, "b", null)',
    ]
    others = ["1", "[1, true]", "{ a = 1 }", '{ a = 1, b = "2" }', "var.o"]
    forms = ["(var.b ? {} : {})", "coalesce({}, {})", "merge(var.o, {}, {})"]
    texts = [form.format(*pair) for form in forms for pair in itertools.product(nulls, others)]
    texts += [
        "merge({ a = 1 }, (false ? var.no.a : null), var.ms)",
        "convert(jsondecode(jsonencode(var.opt.a)), object({ a = string }))",
        "setproduct([null, { a = 1 }], var.ls)",
        "alltrue(concat(var.la, var.lo))",
        "convert(try([for v in var.ml : var.lm], 2), list(bool))",
        "(false ? { for k, v in var.ml : k => v } : { for k, v in var.mo : k => v })",
        "(var.b ? [1] : (var.c ? null : rsadecrypt(var.s, var.s)))",
        '(var.s != "" ? ([] ? var.b : var.x) : null)',
        'coalesce({ a = null }, { for k, v in { (var.s) = [1], b = "b" } : k => v if v != null })',
    ]
    assert disagreements("terraform-1.15.5", texts) == []


def test_what_may_fail_for_its_types_alone_may_leave_the_other_side_as_it_is():
    failing = [
        *('(false ? var.x : "007")', "zipmap(var.ls, [])", "setintersection([null], var.la)"),
        *("merge(var.no)", "[for v in var.lb : v if var.ma]", '(var.c ? [{ a = 1 }, { a = "x" }] : var.lo)'),
        *("coalesce([var.o], [for v in var.la : var.opt])", "convert(var.x, tuple([any, any]))"),
        'convert(var.lm, list(object({ a = optional(string, ""), b = optional(bool) })))',
        'convert(var.lo, list(object({ a = any, b = optional(bool, "false") })))',
        'convert(var.ln, list(object({ a = optional(any, "a") })))',
        '(true ? { for v in var.ln : "c" => v } : { a = null })',
        '(var.nl != null ? var.nl : [for v in ["a"] : v.a])',
    ]
    forms = ["try({}, {})", "(var.b ? {} : {})"]
    texts = [form.format(*pair) for form in forms for pair in itertools.product(failing, ['[1, "a"]', "var.o", "1"])]
    assert disagreements("terraform-1.15.5", texts) == []


def test_a_part_that_may_be_converted_is_no_constant():
    texts = ['tomap({ a = 1e3, (base64gzip("a")) = "b" })', "(true ? merge({ b = 2 }, var.no) : merge(var.lopt...))"]
    assert disagreements("terraform-1.15.5", texts) == []
