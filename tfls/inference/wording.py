"""Puts a failure into words. Nothing reads them again."""

from typing import assert_never

from tfls.inference.failures import Failure, Use
from tfls.language.spelling import did_you_mean
from tfls.syntax.masking import MARK
from tfls.types.printing import brief_type, quote
from tfls.values import problems
from tfls.values.describing import describe, difference, excerpt
from tfls.values.marks import format_path
from tfls.values.problems import Problem

_OUT_OF_PLACE = {
    "each": "`each` exists only in a block with `for_each`",
    "count": "`count` exists only in a block with `count`",
    "self": "`self` exists only in a provisioner, a connection or a postcondition",
}
_AMONG = {
    "elements": "all elements need one type",
    "arguments": "all arguments need one type",
    "results": "the two results need one type",
    "sets": "the sets need one element type",
    "keys": "the keys and the search set need one type",
}
_NEEDERS = {
    "condition": "the condition",
    "key": "this key",
    "interpolation": "a value in a string",
    "collection": "the collection of this `for`",
    "indexed": "the value being indexed",
    "index": "the index",
    "splat": "the value before the splat",
    "expansion": "the argument before `...`",
    "count": "`count`",
    "for_each": "`for_each`",
    "enabled": "`enabled`",
    "call": "an argument",
}
_QUOTING_NO_VALUE = problems.Misnaming | problems.Unmet
_WITHHELD_REASONS: dict[type, str] = {
    problems.MissingKey: f"there is no key or attribute {MARK}",
    problems.OutOfRange: f"index {MARK} is past the end",
    problems.DuplicateKey: f"two elements give the key {MARK}; add `...` to group them",
    problems.UnknownName: f"{MARK} names nothing here; a string needs its quotes",
    problems.NoCommonType: "the values have no common type",
}
TAINTS = {"unknown": "known only after apply", "sensitive": "sensitive", "ephemeral": "ephemeral"}


def message_of(failure: Failure) -> str:
    if failure.is_withheld and not isinstance(failure.problem, _QUOTING_NO_VALUE):
        return withheld_message_of(failure)
    reason = _reason(failure.problem, failure.use)
    return _introduction(failure) + (f"at `{format_path(failure.path)}`, {reason}" if failure.path else reason)


def withheld_message_of(failure: Failure) -> str:
    """It quotes no value, no key, and nothing of the expression that fails."""
    use, problem = failure.use, failure.problem
    introduction = "" if use.role in ("branch", "indexed") else _introduction(failure)
    match problem:
        case problems.NoMatch():
            return f"{introduction}the pattern does not match {MARK}"
        case problems.Unparsable() | problems.NotConvertible():
            return f"{introduction}{MARK} is not a {problem.target.kind}"
        case problems.WrongKind():
            return f"{introduction}{MARK} is a {problem.value.kind}, which will not do here"
        case problems.Null() | problems.Empty() | problems.AllBlank() | problems.MissingRequired() | problems.Tainted():
            return introduction + _reason(problem, use)
    return introduction + _WITHHELD_REASONS.get(type(problem), f"Terraform refuses {MARK}")


def needer(use: Use) -> str:
    """What a value is to the expression that needs it."""
    if use.role == "operand":
        return f"{'the' if use.name == '!' else 'an'} operand of `{use.name}`"
    return f"the value before `.{use.name}`" if use.role == "attribute" else _NEEDERS.get(use.role, "it")


def _introduction(failure: Failure) -> str:
    use, problem = failure.use, failure.problem
    if isinstance(problem, problems.Tainted) or (isinstance(problem, problems.Null) and use.role == "variable"):
        return ""
    if isinstance(problem, problems.NotConvertible | problems.Unparsable) and use.role in _NEEDERS.keys() - {"call"} | {
        "operand"
    }:
        if use.role == "indexed":
            return f"this cannot index {describe(failure.values[0])}: "
        return "" if use.role == "for_each" else f"{needer(use)} must be a {problem.target.kind}, but "
    if use == Use("call", "lookup") and isinstance(problem, problems.NotConvertible | problems.Unparsable):
        return "`lookup` fails: the default must have the type of the map's elements, but "
    return {
        "argument": f"invalid `{use.parameter}` for `{use.name}`: ",
        "call": f"`{use.name}` fails: ",
        "branch": f"when the condition is {use.name}, the result must become `{use.parameter}`, but ",
        "variable": f"this does not fit `var.{use.name}`: ",
        "default": "this default does not fit its attribute: ",
        "resource-argument": f"this does not fit the argument `{use.name}`: ",
        "output": f"this does not fit the type of `{use.name}`: ",
    }.get(use.role, "")


def _reason(problem: Problem, use: Use) -> str:
    if isinstance(problem, problems.Absence):
        return _absence(problem, use)
    if isinstance(problem, problems.Mistyping):
        return _mistyping(problem, use)
    return _refusal(problem, use) if isinstance(problem, problems.Refusal) else _misnaming(problem)


def _absence(problem: problems.Absence, use: Use) -> str:
    match problem:
        case problems.Null():
            if use.role == "variable":
                return f"`var.{use.name}` is not nullable, and has no default to stand in for this null"
            return "an element is null" if problem.is_element else f"{needer(use)} is null"
        case problems.Empty(kind=kind):
            return (
                f"the {kind} is empty" if use.role == "call" else f"this {kind} is empty, so it has no element to give"
            )
        case problems.AllBlank():
            return "every argument fails" if use.name == "try" else "every argument is null or empty"
        case problems.MissingKey(owner=owner, name=name):
            noun = "key" if owner.kind == "map" else "attribute"
            return f"this {owner.kind} has no {noun} `{excerpt(name)}`{did_you_mean(name, owner.attributes)}"
        case problems.OutOfRange():
            return f"index {problem.index} is past the end of this {problem.kind} of {problem.length}"
        case problems.NoMatch():
            return f'the pattern does not match "{excerpt(problem.subject)}"'
        case problems.DuplicateKey():
            return f"two elements give the key `{excerpt(problem.key)}`; add `...` to group them"
    assert_never(problem)


def _mistyping(problem: problems.Mistyping, use: Use) -> str:
    match problem:
        case problems.WrongKind():
            return _wrong_kind(problem, use)
        case problems.NotConvertible():
            if use.role == "for_each":
                return f"`for_each` needs a set of strings, not {describe(problem.value)}"
            return f"{describe(problem.value)} does not convert to `{brief_type(problem.target)}`"
        case problems.Unparsable():
            return f"`{excerpt(quote(problem.text))}` is not a {problem.target.kind}"
        case problems.MissingRequired():
            return f"the attribute `{problem.name}` is required"
        case problems.NoCommonType():
            return f"{_AMONG[problem.among]}, but {difference(problem.first, problem.second)}"
    assert_never(problem)


def _wrong_kind(problem: problems.WrongKind, use: Use) -> str:
    given, wanted = describe(problem.value), problem.wanted
    if use.role == "attribute":
        return f"{given} has no attributes, so it has no `{use.name}`"
    if use.role == "indexed" and problem.value.kind == "set":
        return "a set has no order, so its elements have no index"
    if use.role == "indexed":
        return f"{given} has no elements to index"
    if use.role == "collection" or use.name == "dynamic":
        return f"{given} is not a collection to go through"
    if use.role == "for_each":
        return f"`for_each` needs a map or a set of strings, not {given}"
    listed = " or ".join(filter(None, [", ".join(wanted[:-1]), wanted[-1]]))
    return f"{'`...`' if use.role == 'expansion' else 'it'} needs a {listed}, not {given}"


def _refusal(problem: problems.Refusal, use: Use) -> str:
    match problem:
        case problems.Refused():
            return problem.reason
        case problems.Tainted(taint=taint):
            place = f"`{use.name}`" if use.role in ("resource-argument", "output", "variable") else needer(use)
            return f"{place} depends on `{taint.name}`, which is {TAINTS[taint.kind]}"
        case problems.Unmet():
            return f"this {use.name} fails" + (f": {excerpt(problem.message, 300)}" if problem.message else "")
        case problems.Uncertain():
            return f"too little is known of a {problem.about}"
    assert_never(problem)


def _misnaming(problem: problems.Misnaming) -> str:
    match problem:
        case problems.Undeclared():
            return f"`{problem.address}` is not declared in this module"
        case problems.UnknownName(name=name):
            if problem.is_in_template:
                text = f"`{name}` is not among the variables that the template is given"
            else:
                text = _OUT_OF_PLACE.get(name, f"`{name}` is not a name that Terraform knows here")
            return text + did_you_mean(name, problem.known)
        case problems.UnknownVariable():
            return f"`{problem.call}` has no variable `{problem.name}`{did_you_mean(problem.name, problem.known)}"
        case problems.UnknownFunction():
            return f"there is no function `{problem.name}`{did_you_mean(problem.name, problem.known)}"
        case problems.RemovedFunction():
            return f"`{problem.name}()` was removed in Terraform 0.15"
        case problems.MissingModule():
            return problem.reason
    assert_never(problem)
