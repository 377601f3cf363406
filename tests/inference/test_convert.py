"""A value converted to a type constraint."""

from tests.inference.tables import check, table


@table(
    "expression expected",
    """
    convert("007", number)      ¦ number is 7
    convert(1.50, string)       ¦ string is "1.5"
    convert("1", bool)          ¦ bool is true
    convert(null, list(string)) ¦ list(string) is null
    convert(1, bool)            ¦ fails: does not convert
    convert("a", number)        ¦ fails: is not a number
    """,
)
def test_primitives(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    convert(["b", "a", "b"], set(string))        ¦ set(string) is ["a", "b"]
    convert([1, "a"], list(any))                 ¦ list(string) is ["1", "a"]
    convert([], list(any))                       ¦ list(null) is []
    convert([{ a = 1 }, { b = "x" }], list(any)) ¦ list(map(string)) is [{"a": "1"}, {"b": "x"}]
    convert([1, true], list(any))                ¦ fails: need one type
    convert(var.ln, tuple([number]))             ¦ fails: does not convert
    convert([for v in var.ln : v], list(bool))   ¦ may fail: does not convert
    """,
)
def test_collections(infer, expression, expected):
    check(infer(expression), expected)


@table(
    "expression expected",
    """
    convert({ a = 1, b = 2 }, object({ a = string }))          ¦ object({ a = string }) is {"a": "1"}
    convert({}, object({ a = optional(bool) }))                ¦ object({ a = bool }) is {"a": null}
    convert({ a = null }, object({ a = optional(number, 5) })) ¦ object({ a = number }) is {"a": 5}
    convert(var.ms, object({ a = number }))                    ¦ object({ a = number })
    convert({}, object({ a = any }))                           ¦ fails: `a` is required
    convert({ a = [[]] }, map(list(string)))                   ¦ fails: at `a[0]`
    """,
)
def test_objects(infer, expression, expected):
    check(infer(expression), expected)
