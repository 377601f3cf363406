"""Gives each read the term of its access path, so that `var.a.b`, `var.a["b"]` and a local for either are one."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from tfls.inference.flow.assumptions import Assumptions, Steps
from tfls.syntax.tree import Node
from tfls.values import terms
from tfls.values.conditions import Term
from tfls.values.marks import Bypassed
from tfls.values.model import ALWAYS, MAYBE, NEVER, Value
from tfls.values.terms import Given


def as_given(value: Value, term: Given) -> Value:
    """A variable's value, with a term for each of its parts."""
    if not value.depth:
        return value.with_term(term)
    steps = iter([*value.attributes, *range(len(value.items)), None])
    return value.with_parts(lambda part: as_given(part, terms.given(term, next(steps)))).with_term(term)


def at_address(value: Value, folder: Path, address: Hashable) -> Value:
    if _needs_no_name(value, may_vary=True):
        return value
    return value.with_term(terms.named(folder, address, value.described, is_equivalent=True, is_in_loop=False))


def part_of(owner: Value, step: Hashable, part: Value) -> Value:
    """`step` is a name, a position, the term of a key, or None for a key of which nothing is known."""
    if _needs_no_name(part):
        return part
    meaning = part.described
    if not owner.term or not owner.term.is_exact or step is None:
        return any_element(part)
    is_in_loop = not owner.term.is_fixed or (isinstance(step, Term) and not step.is_fixed)
    is_equivalent = meaning.is_fixed and (step in owner.attributes or (isinstance(step, int) and not owner.rest))
    return part.with_term(terms.named(owner.term, step, meaning, is_equivalent, is_in_loop))


def any_element(element: Value) -> Value:
    """One of the elements that a value stands for, which need not be the one that is taken elsewhere."""
    return element if _needs_no_name(element) else element.with_term(terms.like_any(element.described))


def step_of(key: Value) -> Hashable:
    described = key.described
    return described.value if isinstance(described, terms.Constant) else described if described.is_exact else None


def bound_by(binder: Node, value: Value, stands_for_any: bool) -> Value:
    """The value of a name that a loop or a block binds: one element, or any of them."""
    if _needs_no_name(value, may_vary=not stands_for_any):
        return value
    return value.with_term(terms.named(binder, None, value.described, not stands_for_any, is_in_loop=True))


def result_of(function: str, arguments: Sequence[Value], result: Value) -> Value:
    """The value of a call, which is the same wherever the function gets the same arguments."""
    if _needs_no_name(result, may_vary=True):
        return result
    call = call_of(function, arguments, result.described)
    return result.with_term(call) if call else result


def call_of(function: str, arguments: Sequence[Value], meaning: Term | None = None) -> Term | None:
    """None unless each argument can be told from every other value."""
    given = tuple(argument.described for argument in arguments)
    if not given or not all(term.is_exact for term in given):
        return None
    return terms.named(given, function, meaning, True, not all(term.is_fixed for term in given))


def refined(value: Value, assumptions: Assumptions) -> Value:
    """Without the causes of null that the assumptions rule out.

    Terraform takes the type of a branch also when its condition is false, so what shapes types is left as it is.
    """
    if not (value.null_cause or value.holds_null_cause) or not assumptions.outer or not value.term:
        return value
    for steps in assumptions.present_within(value.term):
        value = _without_null_cause(value, steps)
    if value.null_cause and assumptions.holds(terms.is_null(value.described)) is False:
        return _without_null_cause(value, ())
    return value


def as_taken(value: Value, assumptions: Assumptions) -> Value:
    """The result of a branch or a filter, which is used only where the assumptions do hold."""
    is_present = value.null is MAYBE and value.term and assumptions.holds(terms.is_null(value.term)) is False
    return value.with_null(NEVER).without(Bypassed) if is_present else value


def without_terms(value: Value) -> Value:
    """For a value that leaves its module, where the next call's variables are not those of this one."""
    return (value.with_parts(without_terms) if value.depth and value.has_terms else value).with_term(None)


def _needs_no_name(value: Value, may_vary: bool = False) -> bool:
    if value.term:
        return value.term.is_exact and (may_vary or value.term.is_fixed)
    return value.null is ALWAYS or (value.null is NEVER and value.constant is not None)


def _without_null_cause(value: Value, steps: Steps) -> Value:
    if not steps:
        return value.with_null(MAYBE).without(Bypassed) if value.may_be_unset else value
    if steps[0] not in value.attributes:
        return value
    return value.with_parts(lambda part: _without_null_cause(part, steps[1:]), only=steps[0])
