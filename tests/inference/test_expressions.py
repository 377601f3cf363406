"""Operators, conditionals, loops, traversals and templates."""

from tests.inference.tables import check, table


@table(
    "expression expected",
    """
    1 + "2" * 3               ¦ number is 7
    -7 % 2                    ¦ number is -1
    1 / 8                     ¦ number is 0.125
    tostring(-0)              ¦ string
    tostring(0 * -1)          ¦ string
    1 == "1"                  ¦ bool is false
    [1] == tolist([1])        ¦ bool is false
    true + 1                  ¦ fails: must be a number
    null || true              ¦ bool is true
    null || var.b             ¦ may fail: is null
    null || false             ¦ fails: is null
    var.b && null             ¦ bool is false
    false && var.ls[0] == "a" ¦ bool is false
    var.b && 1                ¦ fails: must be a bool
    var.b && sum(var.ln)      ¦ may fail: must be a bool
    """,
)
def test_operators(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    true ? 1 : "a"                ¦ string is "1"
    var.b ? var.o : {}            ¦ map(string)
    var.b ? var.o : null          ¦ object({ a = string, b = number })
    var.b ? [1] : []              ¦ list(number)
    var.b ? 1 : true              ¦ fails: need one type
    false ? var.x : null          ¦ dynamic is null
    false ? var.ma : { a = null } ¦ mapping(dynamic)
    """,
)
def test_conditionals(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    true ? 1 : [][0]                   ¦ number is 1
    var.b ? var.ls[0] : var.lo[0]      ¦ dynamic
    var.b ? var.ls[0] : 1              ¦ number | string
    var.b ? var.no.a : 1               ¦ number | string
    var.b ? upper(var.o.a) : 1         ¦ string
    var.no == null ? [] : var.no.items ¦ sequence(string)
    var.b ? -1 : var.no.items          ¦ may fail: need one type
    """,
)
def test_a_branch_that_fails_unseen_converts_nothing(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    [for v in var.lo : v.b]                     ¦ sequence(number)
    [for k, v in { b = 1, a = 2 } : k]          ¦ tuple([string, string]) is ["a", "b"]
    { for v in var.ss : v => 1 }                ¦ mapping(number)
    { for v in [1, 2] : "a" => v... }           ¦ object({ a = tuple([number, number]) }) is {"a": [1, 2]}
    { for k, v in var.o : k => v if v != null } ¦ object({ a = optional(string), b = optional(number) })
    { for v in [1, 2] : "a" => v }              ¦ fails: two elements give the key
    [for v in 1 : v]                            ¦ fails: not a collection
    """,
)
def test_loops(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    var.so[*].a      ¦ list(string)
    var.ns[*]        ¦ sequence(string)
    null[*]          ¦ tuple([]) is []
    tolist([])[*][0] ¦ list(null) is []
    var.t[var.n]     ¦ number | string
    var.ss[0]        ¦ fails: a set has no order
    var.o.c          ¦ fails: no attribute `c`
    """,
)
def test_traversals(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    r"""
    "${var.ls}"                            ¦ list(string)
    "a${1.50}${true}"                      ¦ string is "a1.5true"
    "%{ for v in [1, 2] }${v},%{ endfor }" ¦ string is "1,2,"
    "e\u0301"                              ¦ string is "\u00e9"
    "${"e"}\u0301"                         ¦ string is "\u00e9"
    keys({ "e\u0301" = 1 })                ¦ tuple([string]) is ["\u00e9"]
    "a${var.ls}"                           ¦ fails: must be a string
    """,
)
def test_templates(infer, expression, expected):
    check(infer(expression), expected)
