"""Regular expressions. RE2 reads the same syntax as Terraform does, and takes linear time on any pattern."""

import functools
import re
from typing import Any

from tfls import limits
from tfls.inference.facts import Matched
from tfls.inference.functions.signatures import Invocation
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import not_
from tfls.values.constants import normalized
from tfls.values.describing import excerpt
from tfls.values.faults import FaultError, refusal
from tfls.values.model import Value
from tfls.values.problems import (
    NoMatch,
    Refused,
)

_LONGEST_SUBJECT = 100_000
_REFERENCE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)\})")
_SURROGATE = re.compile("[\ud800-\udfff]")


@functools.lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> Any:
    """The compiled pattern, the reason that it is invalid, or None for one too large to judge."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(errors="replace").decode(), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        return None if "too large" in reason else reason


def regex(call: Invocation) -> Value:
    pattern, subject = _prepare(call, call.arguments[0].string, 0, call.arguments[1])
    if pattern is None or subject is None:
        matches = terms.test("matches", call.arguments[1].described, call.arguments[0].described)
        call.fail_when(not_(matches), NoMatch(""), call.arguments[1])
        return values.present(_match_type(pattern)) if pattern else values.DYNAMIC
    _match_type(pattern)
    if match := pattern.search(subject):
        return _match_value(pattern, match)
    raise FaultError(NoMatch(subject))


def regexall(call: Invocation) -> Value:
    pattern, subject = _prepare(call, call.arguments[0].string, 0, call.arguments[1])
    if pattern is None:
        call.may_fail()
    type_ = types.list_of(_match_type(pattern) if pattern else types.DYNAMIC)
    if pattern and subject is not None:
        matches = _all_matches(pattern, subject)
        if matches is not None:
            return values.collection_of(type_, [_match_value(pattern, match) for match in matches])
    return values.present(type_)


def replace(call: Invocation) -> Value:
    text, wanted, replacement = (argument.string for argument in call.arguments)
    if wanted is None:
        call.may_fail()
    if wanted and len(wanted) > 1 and wanted[0] == wanted[-1] == "/":
        pattern, subject = _prepare(call, wanted[1:-1], 1, call.arguments[0])
        is_known = pattern and subject is not None and replacement is not None
        return values.string(_substituted(pattern, subject or "", replacement or "") if is_known else None)
    if text is None or wanted is None or replacement is None:
        return values.STRING
    is_short = len(text) + text.count(wanted) * len(replacement) <= limits.CONSTANT_LENGTH
    return values.string(normalized(text.replace(wanted, replacement)) if is_short else None)


def _all_matches(pattern: Any, subject: str) -> list[Any] | None:
    """Unlike Python, Go allows no empty match right after another match."""
    matches: list[Any] = []
    for match in pattern.finditer(subject):
        if not matches or match.end() > matches[-1].end():
            matches.append(match)
        if len(matches) > limits.KNOWN_ELEMENTS:
            return None
    return matches


def _substituted(pattern: Any, subject: str, replacement: str) -> str | None:
    matches = _all_matches(pattern, subject)
    if matches is None or len(replacement) * (len(matches) + len(subject)) > limits.CONSTANT_LENGTH * 10:
        return None
    groups = {str(position): position for position in range(pattern.groups + 1)} | pattern.groupindex

    def expanded(match: Any, reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        return "$" if not name else (match[groups[name]] or "") if name in groups else ""

    pieces, end = list[str](), 0
    for match in matches:
        pieces += subject[end : match.start()], _REFERENCE.sub(functools.partial(expanded, match), replacement)
        end = match.end()
    return normalized("".join(pieces) + subject[end:])


def _prepare(call: Invocation, text: str | None, position: int, given: Value) -> tuple[Any, str | None]:
    if text is None:
        return None, None
    subject = given.string
    if subject is not None and (len(subject) > _LONGEST_SUBJECT or _SURROGATE.search(subject)):
        subject = None
    if "\\" in text:
        call.context.facts.append(Matched(call.place(position), text, subject))
    pattern = compile_pattern(text)
    if isinstance(pattern, str):
        raise FaultError(Refused(f"the regular expression is invalid: {excerpt(pattern)}"), place=call.place(position))
    return pattern, subject


def _match_type(pattern: Any) -> Type:
    if not pattern.groupindex:
        return types.tuple_of([types.STRING] * pattern.groups) if pattern.groups else types.STRING
    if len(pattern.groupindex) < pattern.groups:
        raise refusal("a pattern cannot mix named and unnamed groups")
    return types.object_of(dict.fromkeys(pattern.groupindex, types.STRING))


def _match_value(pattern: Any, match: Any) -> Value:
    groups = [values.null_of(types.STRING) if text is None else values.string(text) for text in match.groups()]
    if pattern.groupindex:
        return values.object_of({name: groups[position - 1] for name, position in pattern.groupindex.items()})
    return values.tuple_of(groups) if groups else values.string(match[0])
