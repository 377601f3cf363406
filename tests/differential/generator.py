"""Seeded expressions, and pairs of a type constraint and a value."""

import random
import re
from typing import NamedTuple

from tests.differential.grammar import FORMS, LEAVES, OF_EVERY_SORT, WITHIN

_HOLE = re.compile("«(\\w+)»")
_CALL = re.compile(r"\b([a-z][a-z0-9]*)\(")
_ILL_TYPED = 0.04
_LOOP_NAMES = {"any": ["v", "v", "k", "v.a"], "str": ["v", "k", "v.a"], "name": ["k", "v"], "num": ["v", "k", "v.b"]}
_PRIMITIVES = {"string": ['"a"', '"1"', '""', "2", "true"], "number": ["1", "1.5", '"2"'], "bool": ["true", '"false"']}


class Expression(NamedTuple):
    """`parts` are the expressions inside it that can stand alone, which is how a disagreement is narrowed down."""

    text: str
    parts: tuple[str, ...] = ()


class Generator:
    def __init__(self, seed, program):
        self._random = random.Random(seed)
        self._has_optional = program.has_optional
        self._parts = []
        self._forms = {
            sort: [form for form in forms if not program.missing_functions & functions_in(form)]
            for sort, forms in FORMS.items()
        }

    def expressions(self, count):
        """No two are the same."""
        found = {}
        while len(found) < count:
            self._parts = []
            text = self._draw("any", self._random.choice([1, 2, 2, 2, 3, 3]), in_loop=False, may_stop=False)
            found[text] = Expression(text, tuple(self._parts))
        return list(found.values())

    def pairs(self, count):
        found = {}
        while len(found) < count:
            type_, draw_value = self._constraint(self._random.choice([1, 2, 2, 3]))
            found[type_, draw_value()] = None
        return list(found)

    def _draw(self, sort, depth, in_loop, may_stop=True):
        chance, choose = self._random.random, self._random.choice
        if sort == "type":
            return self._constraint(choose([0, 1, 2]))[0]
        if chance() < _ILL_TYPED:
            sort = "any"
        if in_loop and chance() < 0.5 and (depth == 0 or chance() < 0.5):
            return choose(_LOOP_NAMES.get(sort, ["(v != null)", "(k != 0)"] if sort == "bool" else ["v"]))
        narrow = choose(WITHIN.get(sort, [sort]))
        narrow = choose(WITHIN["seq"]) if (sort, narrow) == ("any", "seq") else narrow
        if depth == 0 or narrow not in FORMS or (may_stop and chance() < 0.3):
            return choose(LEAVES[narrow])
        form = choose(OF_EVERY_SORT if chance() < 0.25 else self._forms[narrow])
        text = self._fill(form, choose([sort, narrow]), depth - 1, in_loop)
        if not in_loop:
            self._parts.append(text)
        return text

    def _fill(self, form, twin, depth, in_loop):
        def hole(match):
            nonlocal in_loop
            sort = {"twin": twin, "element": "seq", "key": "obj"}.get(match[1], match[1])
            text = self._draw(sort, depth, in_loop)
            in_loop |= match[1] in ("element", "key")
            # Without parentheses, `1...` is no number and a step after a splat joins the splat.
            is_followed = form[match.end() : match.end() + 1] in (".", "[")
            return f"({text})" if is_followed and (text[0] in "-0123456789" or "*" in text) else text

        return _HOLE.sub(hole, form)

    def _constraint(self, depth):
        """A type constraint, and a function that draws values that mostly fit it."""
        chance, choose = self._random.random, self._random.choice
        kind = choose(["list", "list", "set", "map", "map", "object", "object", "tuple"] if depth else ["any", ""])
        parts = [self._constraint(choose([depth - 1, depth - 1, 0])) for _ in range(2 if depth else 0)]
        if kind == "any":
            type_, fitting = "any", self._constraint(choose([0, 0, 1]))[1]
        elif not kind:
            type_ = choose(list(_PRIMITIVES))
            fitting = lambda: choose(_PRIMITIVES[type_])  # noqa: E731
        elif kind == "tuple":
            type_ = f"tuple([{parts[0][0]}, {parts[1][0]}])"
            fitting = lambda: f"[{parts[0][1]()}, {parts[1][1]()}]"  # noqa: E731
        elif kind == "object":
            type_, fitting = self._object(parts)
        else:
            type_, fitting = f"{kind}({parts[0][0]})", lambda: self._collection(kind, parts[0][1])
        return type_, lambda: choose(["null", "null", "[]", "{}", '"a"', "1"]) if chance() < 0.1 else fitting()

    def _collection(self, kind, draw_element):
        names = "abc"[: self._random.choice([0, 1, 2, 2, 3])]
        if kind == "map":
            return _braces({name: draw_element() for name in names})
        return f"[{', '.join(draw_element() for _ in names)}]"

    def _object(self, parts):
        chance = self._random.random
        declared, draws = {}, {"c": (0.15, lambda: "1")}
        for name, (type_, draw_value) in zip("ab", parts, strict=True):
            is_optional = self._has_optional and chance() < 0.5
            default = f", {draw_value()}" if chance() < 0.5 else ""
            declared[name] = f"optional({type_}{default})" if is_optional else type_
            draws[name] = (0.5 if is_optional else 0.97, draw_value)
        return (
            f"object({_braces(declared)})",
            lambda: _braces({name: draw() for name, (odds, draw) in draws.items() if chance() < odds}),
        )


def functions_in(form):
    return set(_CALL.findall(form.replace("list(«type»)", "").replace("map(«type»)", "")))


def _braces(entries):
    return f"{{ {', '.join(f'{name} = {text}' for name, text in entries.items())} }}"
