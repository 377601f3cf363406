"""Each family of built-in functions."""

from tests.inference.tables import check, table


@table(
    "expression expected",
    """
    core::max([1, 3]...) ¦ number is 3
    uper("a")            ¦ fails: did you mean `upper`
    upper("a", "b")      ¦ fails: takes 1 argument
    upper(null)          ¦ fails: is null
    list(1)              ¦ fails: removed in Terraform 0.15
    """,
)
def test_calls(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    range(3, 1)        ¦ list(number) is [3, 2]
    range(2, 2, 0)     ¦ list(number) is []
    range(0, 1, 0.5)   ¦ list(number) is [0, 0.5]
    parseint("ff", 16) ¦ number is 255
    sum([])            ¦ fails: is empty
    """,
)
def test_numbers(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    format("%s-%v", 1, true)    ¦ string is "1-true"
    can(indent(-5, "a"))        ¦ bool is false
    format("%s%", "a")          ¦ fails: starts no verb
    format("%d", 1.5)           ¦ fails: whole number
    formatlist("%s!", ["a", 1]) ¦ list(string) is ["a!", "1!"]
    join(",", var.ss)           ¦ string
    substr("abc", -2, 1)        ¦ string is "b"
    """,
)
def test_texts(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    regex("(a)(b)?", "a")       ¦ tuple([string, string]) is ["a", null]
    regexall("(?P<x>.)", var.s) ¦ list(object({ x = string }))
    regex("(", var.s)           ¦ fails: is invalid
    """,
)
def test_patterns(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    concat(var.ls, var.ln)       ¦ list(string)
    concat(var.ls, [1])          ¦ sequence(number | string)
    concat(var.la, var.ls)       ¦ sequence(dynamic)
    flatten([[1], [["a"]]])      ¦ tuple([number, string]) is [1, "a"]
    coalescelist([], [1], ["a"]) ¦ tuple([number]) is [1]
    sort([10, 9])                ¦ list(string) is ["10", "9"]
    one(var.ss)                  ¦ string
    contains([1], null)          ¦ fails: is null
    """,
)
def test_sequences(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    setunion([2], ["1"])                    ¦ set(string) is ["1", "2"]
    setunion([for v in var.ls : v], var.sn) ¦ set(number | string)
    setproduct(var.ls, var.sn)              ¦ set(tuple([string, number]))
    setunion([1], [true])                   ¦ fails: one element type
    setunion([1], [for v in var.lb : v])    ¦ may fail: does not convert
    """,
)
def test_sets(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    merge(var.ms, var.ms)               ¦ map(string)
    merge({ a = 1 }, null, { a = "x" }) ¦ object({ a = string }) is {"a": "x"}
    lookup(var.ms, "a", 1)              ¦ string
    lookup({ a = "x" }, "b", 1)         ¦ number is 1
    zipmap(["a"], [1])                  ¦ object({ a = number }) is {"a": 1}
    values(var.o)                       ¦ tuple([string, number])
    """,
)
def test_mappings(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    coalesce(false ? var.ms : null, null, "") ¦ string is ""
    coalesce("", null, 1)                  ¦ string is "1"
    coalesce(["a"], toset([false]))        ¦ set(bool) is [false]
    try(var.ls[0], 1)                      ¦ number | string
    tomap({ a = 1, b = true })             ¦ fails: need one type
    tomap(jsondecode(jsonencode(var.opt))) ¦ may fail: need one type
    """,
)
def test_casts(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    r"""
    jsonencode({ b = "<", a = 1 }) ¦ string is "{\"a\":1,\"b\":\"\\u003c\"}"
    jsondecode(jsonencode(var.ss)) ¦ sequence(string)
    yamldecode("[yes, '1', ~]")    ¦ tuple([bool, string, null]) is [true, "1", null]
    csvdecode("a\n\"x\r\ny\"")     ¦ list(object({ a = string })) is [{"a": "x\ny"}]
    csvdecode("a\r1")              ¦ list(object({ "a\r1" = string })) is []
    csvdecode("a,a\n1,2")          ¦ fails: a column twice
    """,
)
def test_encodings(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    list(tomap({ a = 1 }), null)                       ¦ list(map(number)) is [{"a": 1}, null]
    merge()                                            ¦ object({})
    concat(tolist([{}]), tolist([{ b = 1 }])) ¦ list(object({})) is [{}, {}]
    """,
)
def test_before_0_15(infer, expression, expected):
    check(infer(expression, "0.13.7"), expected)
