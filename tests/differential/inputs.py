"""The variables that generated expressions read: a type, and a value for each set of inputs."""

import re

_ITEM = "object({ a = string, b = number })"
_OPTIONS = "object({ a = optional(string), b = optional(number, 5), items = optional(list(string)) })"
_FULL = '{ a = "a", b = 1, items = ["x"] }'
_UNSET = "{ a = null, b = null, items = null }"

VARIABLES = {
    "s": ("string", '"a"', '""', '"1"', '"b"'),
    "n": ("number", "1", "0", "2", "0"),
    "b": ("bool", "true", "false", "true", "false"),
    "c": ("bool", "true", "false", "false", "true"),
    "t": ("tuple([string, number])", '["a", 1]', '["", 0]', '["2", 2.5]', '["b", -1]'),
    "o": (_ITEM, '{ a = "a", b = 1 }', '{ a = "", b = 0 }', '{ a = "1", b = 2 }', '{ a = "true", b = 0.5 }'),
    "ls": ("list(string)", '["a", "b"]', "[]", '["1"]', '["b", "", "b"]'),
    "ln": ("list(number)", "[2, 1]", "[]", "[0]", "[]"),
    "lb": ("list(bool)", "[true]", "[]", "[false, true]", "[true]"),
    "ll": ("list(list(string))", '[["a"], ["b", "c"]]', "[]", "[[]]", '[["1"]]'),
    "lm": ("list(map(number))", "[{ a = 1 }, { b = 2 }]", "[]", "[{}]", "[{ a = 0 }]"),
    "lo": (f"list({_ITEM})", '[{ a = "a", b = 1 }, { a = "b", b = 2 }]', "[]", '[{ a = "1", b = 0 }]', "[]"),
    "ss": ("set(string)", '["b", "a"]', "[]", "[]", '["1"]'),
    "sn": ("set(number)", "[10, 9]", "[]", "[1]", "[0, 1, 2]"),
    "so": (f"set({_ITEM})", '[{ a = "b", b = 1 }, { a = "a", b = 2 }]', "[]", "[]", '[{ a = "a", b = 1 }]'),
    "ms": ("map(string)", '{ a = "x", b = "y" }', "{}", '{ a = "1" }', '{ c = "" }'),
    "mn": ("map(number)", "{ a = 1 }", "{}", "{ b = 2 }", "{ a = 0, b = 1 }"),
    "ml": ("map(list(string))", '{ a = ["x"], items = [] }', "{}", '{ b = ["a", "b"] }', "{ a = [] }"),
    "mo": (f"map({_ITEM})", '{ a = { a = "a", b = 1 } }', "{}", '{ b = { a = "", b = 0 } }', "{}"),
    "opt": (_OPTIONS, _FULL, _UNSET, _UNSET, '{ a = "", b = 0, items = [] }'),
    "lopt": (f"list({_OPTIONS})", f"[{_FULL}, {_UNSET}]", "[]", f"[{_FULL}]", f"[{_UNSET}]"),
    "ns": ("string", '"b"', "null", '"2"', "null"),
    "nl": ("list(string)", '["a"]', "null", "null", "[]"),
    "nm": ("map(string)", '{ a = "b" }', "null", "{}", "null"),
    "no": ("object({ a = string, items = list(string) })", _FULL, "null", "null", '{ a = "", items = [] }'),
    "x": ("any", '"a"', "null", "{ a = [1] }", "[1, true]"),
    "la": ("list(any)", "[1, 2]", "[]", '["a"]', "[{ a = 1 }]"),
    "ma": ("map(any)", "{ a = 1 }", "{}", '{ b = "a" }', "{ a = [true] }"),
}
INPUT_SETS = range(4)


def declarations(has_optional):
    """The variables as tfls sees them. One that is ever null says so with its default, as in a real module."""
    return "".join(
        variable(name, _constraint(type_, has_optional), "null" if "null" in given else None)
        for name, (type_, *given) in VARIABLES.items()
    )


def given_values(has_optional):
    """A variable `NAME_N` for each value that `NAME` takes."""
    return "".join(
        variable(f"{name}_{number}", _constraint(type_, has_optional), given[number])
        for name, (type_, *given) in VARIABLES.items()
        for number in INPUT_SETS
    )


def variable(name, type_, default):
    """Always four lines, so that a line number tells which variable is meant."""
    return f'variable "{name}" {{\n  type = {type_}\n  {f"default = {default}" if default else ""}\n}}\n'


def _constraint(type_, has_optional):
    return type_ if has_optional else re.sub(r"optional\((list\(string\)|\w+)(?:, \w+)?\)", r"\1", type_)
