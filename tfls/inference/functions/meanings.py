"""What a condition on a function's result says of its arguments, as `length(x) > 0` says that `x` is not empty."""

import re
from collections.abc import Callable, Sequence

from tfls.inference.flow.access import any_element
from tfls.inference.operations.comparing import equality
from tfls.types import model as types
from tfls.values import terms
from tfls.values.conditions import FALSE, UNDECIDED, WHICHEVER, Condition, Term, all_of, any_of, not_
from tfls.values.join import element_of
from tfls.values.model import Value

_Arguments = Sequence[Value]
_MOST_ALTERNATIVES = 64
_SPECIAL_IN_PATTERNS = re.compile(r"[\\.+*?()|\[\]{}^$]")


def meaning_of(function: str, arguments: _Arguments, expands: bool) -> Term | None:
    """For a call that Terraform accepts."""
    if expands:
        return _of_any(arguments[:-1], arguments[-1]) if _MEANINGS.get(function) is _of_any else None
    return meaning(arguments) if (meaning := _MEANINGS.get(function)) and arguments else None


def _filled(value: Value) -> Condition:
    return terms.is_filled(value.described)


def _of_any(arguments: _Arguments, expanded: Value | None = None) -> Term:
    more = _holds_any(expanded, _filled) if expanded else FALSE
    several = any_of(*(terms.has_several(argument.described) for argument in arguments))
    return terms.filled(any_of(*map(_filled, arguments), more), all_of(several, WHICHEVER))


def _of_all(arguments: _Arguments) -> Term:
    return terms.filled(all_of(*map(_filled, arguments)))


def _holds_any(collection: Value, test: Callable[[Value], Condition]) -> Condition:
    """When some element passes a test."""
    if collection.length is not None and collection.length <= _MOST_ALTERNATIVES:
        return any_of(*map(test, collection.parts))
    elements = [element for member in collection.members if (element := element_of(member))]
    return all_of(_filled(collection), any_of(*(test(any_element(one)) for one in elements)) if elements else UNDECIDED)


def _has_leaf(value: Value) -> Condition:
    if all(member.kind in types.ORDERED for member in value.members):
        return _holds_any(value, _has_leaf)
    return UNDECIDED if value.kind in ("dynamic", "union") else not_(FALSE)


def _has_several_on_some_level(value: Value) -> Condition:
    if not all(member.kind in types.ORDERED for member in value.members):
        return FALSE
    inner = _holds_any(value, _has_several_on_some_level)
    return inner if value.length is not None else any_of(inner, terms.has_several(value.described))


def _flatten(arguments: _Arguments) -> Term:
    has_leaf = _has_leaf(arguments[0])
    return terms.filled(has_leaf, all_of(has_leaf, _has_several_on_some_level(arguments[0]), WHICHEVER))


def _contains(arguments: _Arguments) -> Term:
    collection, wanted = arguments
    if collection.length is not None:
        return terms.truth(_holds_any(collection, lambda element: equality(wanted, element)))
    return terms.truth(terms.test("has", collection.described, wanted.described))


def _text_test(before: str, after: str) -> Callable[[_Arguments], Term | None]:
    def meaning(arguments: _Arguments) -> Term | None:
        text, part = arguments
        if part.string is None:
            return None
        pattern = before + _SPECIAL_IN_PATTERNS.sub(r"\\\g<0>", part.string) + after
        return terms.truth(terms.test("matches", text.described, terms.constant(pattern)))

    return meaning


def _like(arguments: _Arguments) -> Term:
    return terms.like(arguments[0].described)


def _as_many(arguments: _Arguments) -> Term:
    return terms.filled(_filled(arguments[0]), terms.has_several(arguments[0].described))


def _much_the_same(arguments: _Arguments) -> Term:
    """An example may take a string for unchanged."""
    return terms.like_any(arguments[0].described)


_MEANINGS: dict[str, Callable[[_Arguments], Term | None]] = {
    "length": lambda arguments: terms.length(arguments[0].described),
    **dict.fromkeys(("keys", "sort", "reverse"), _like),
    **dict.fromkeys(("distinct", "zipmap"), lambda arguments: terms.like(arguments[0].described, merges=True)),
    "values": _as_many,
    "range": lambda arguments: _as_many(arguments) if len(arguments) == 1 else None,
    **dict.fromkeys(("concat", "merge", "setunion", "max"), _of_any),
    **dict.fromkeys(("setproduct", "min"), _of_all),
    **dict.fromkeys(("lower", "upper", "trimspace"), _much_the_same),
    "flatten": _flatten,
    "compact": lambda arguments: terms.filled(_holds_any(arguments[0], _filled)),
    "contains": _contains,
    "anytrue": lambda arguments: terms.truth(_holds_any(arguments[0], _filled)),
    "alltrue": lambda arguments: terms.truth(not_(_holds_any(arguments[0], lambda element: not_(_filled(element))))),
    "regexall": lambda arguments: terms.filled(terms.test("matches", arguments[1].described, arguments[0].described)),
    "startswith": _text_test("^", ""),
    "endswith": _text_test("", "$"),
    "strcontains": _text_test("", ""),
}
