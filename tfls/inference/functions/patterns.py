"""Regular expressions. What one takes too long to find is unknown."""

import functools
import re
import time
from typing import Any

from tfls import limits
from tfls.inference.facts import Matched
from tfls.inference.functions.pattern_syntax import InvalidPatternError, Translation, translate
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


class Pattern:
    """One that has run out of time is not tried again, so that a loop cannot multiply the wait."""

    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        self.names = translation.names
        self.is_too_slow = False

    @functools.cached_property
    def _compiled(self) -> Any:
        import regex

        return regex.compile(self.translation.text, cache_pattern=False)

    def find(self, subject: str, most: int) -> list[Any] | None:
        """The first matches. Unlike Python, Go allows no empty match right after another match."""
        compiled, at = self._compiled, 0
        matches: list[Any] = []
        deadline = time.thread_time() + limits.PATTERN_SECONDS
        while not self.is_too_slow:
            try:
                # The package counts the whole process's time, so no other thread may run meanwhile.
                match = compiled.search(subject, at, concurrent=False, timeout=max(deadline - time.thread_time(), 0))
            except (TimeoutError, MemoryError):
                self.is_too_slow = True
                break
            if match and (not matches or match.end() > matches[-1].end()):
                matches.append(match)
            if not match or len(matches) == most or at == len(subject):
                return matches
            at = max(match.end(), at + 1)
        return None


@functools.lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> Pattern | str | None:
    """The pattern, the reason that it is invalid, or None for one too large to judge."""
    if len(pattern) > limits.PATTERN_LENGTH or pattern.count("(") > limits.PATTERN_GROUPS:
        return None
    try:
        translation = translate(pattern)
    except InvalidPatternError as error:
        return str(error)
    return Pattern(translation) if translation.size <= limits.PATTERN_LENGTH * 2 else None


def matches(pattern: str, text: str) -> bool | None:
    compiled = compile_pattern(pattern)
    found = compiled.find(text, 1) if isinstance(compiled, Pattern) else None
    return None if found is None else bool(found)


def regex(call: Invocation) -> Value:
    pattern, subject = _prepare(call, call.arguments[0].string, 0, call.arguments[1])
    found = pattern.find(subject, 1) if pattern and subject is not None else None
    if pattern is None or found is None:
        test = terms.test("matches", call.arguments[1].described, call.arguments[0].described)
        call.fail_when(not_(test), NoMatch(""), call.arguments[1])
        _note_if_given_up(call, pattern, subject)
        return values.present(_match_type(pattern)) if pattern else values.DYNAMIC
    type_ = _match_type(pattern)
    if not found:
        raise FaultError(NoMatch(subject or ""))
    return values.present(type_) if pattern.translation.repeats_nothing else _match_value(pattern, found[0])


def regexall(call: Invocation) -> Value:
    pattern, subject = _prepare(call, call.arguments[0].string, 0, call.arguments[1])
    if pattern is None:
        call.may_fail()
    type_ = types.list_of(_match_type(pattern) if pattern else types.DYNAMIC)
    if pattern and subject is not None:
        found = _all_matches(pattern, subject)
        if found is not None:
            return values.collection_of(type_, [_match_value(pattern, match) for match in found])
        _note_if_given_up(call, pattern, subject)
    return values.present(type_)


def replace(call: Invocation) -> Value:
    text, wanted, replacement = (argument.string for argument in call.arguments)
    if wanted is None:
        call.may_fail()
    if wanted and len(wanted) > 1 and wanted[0] == wanted[-1] == "/":
        pattern, subject = _prepare(call, wanted[1:-1], 1, call.arguments[0])
        if pattern is None or subject is None or replacement is None:
            return values.STRING
        if (result := _substituted(pattern, subject, replacement)) is None:
            _note_if_given_up(call, pattern, subject)
        return values.string(result)
    if text is None or wanted is None or replacement is None:
        return values.STRING
    if len(text) + text.count(wanted) * len(replacement) > limits.CONSTANT_LENGTH:
        raise limits.LimitError("the size of a value")
    return values.string(normalized(text.replace(wanted, replacement)))


def _note_if_given_up(call: Invocation, pattern: Pattern | None, subject: str | None) -> None:
    """What a loop over nothing matches is unknown whatever the limits."""
    if pattern and subject is not None and (pattern.is_too_slow or not pattern.translation.repeats_nothing):
        call.context.cut_short(call.node, "patterns")


def _all_matches(pattern: Pattern, subject: str) -> list[Any] | None:
    found = pattern.find(subject, limits.KNOWN_ELEMENTS + 1)
    return None if found and (len(found) > limits.KNOWN_ELEMENTS or pattern.translation.repeats_nothing) else found


def _substituted(pattern: Pattern, subject: str, replacement: str) -> str | None:
    found = _all_matches(pattern, subject)
    if found is None or len(replacement) * (len(found) + len(subject)) > limits.CONSTANT_LENGTH * 10:
        return None

    def expanded(match: Any, reference: re.Match[str]) -> str:
        wanted = reference[1] or reference[2]
        texts = (match[at] for at, name in enumerate(("", *pattern.names)) if wanted in (str(at), name))
        return next((text for text in texts if text is not None), "") if wanted else "$"

    pieces, end = list[str](), 0
    for match in found:
        pieces += subject[end : match.start()], _REFERENCE.sub(functools.partial(expanded, match), replacement)
        end = match.end()
    return normalized("".join(pieces) + subject[end:])


def _prepare(call: Invocation, text: str | None, position: int, given: Value) -> tuple[Pattern | None, str | None]:
    if text is None:
        return None, None
    subject = given.string
    if subject is not None and (len(subject) > _LONGEST_SUBJECT or _SURROGATE.search(subject)):
        subject = None
    if "\\" in text:
        call.note(Matched(call.place(position), text, subject), *call.given)
    pattern = compile_pattern(text)
    if pattern is None or len(given.string or "") > _LONGEST_SUBJECT:
        call.context.cut_short(call.node, "patterns")
    if isinstance(pattern, str):
        raise FaultError(Refused(f"the regular expression is invalid: {excerpt(pattern)}"), place=call.place(position))
    return pattern, subject


def _match_type(pattern: Pattern) -> Type:
    if not any(pattern.names):
        return types.tuple_of([types.STRING] * len(pattern.names)) if pattern.names else types.STRING
    if not all(pattern.names):
        raise refusal("a pattern cannot mix named and unnamed groups")
    return types.object_of(dict.fromkeys(pattern.names, types.STRING))


def _match_value(pattern: Pattern, match: Any) -> Value:
    groups = [values.null_of(types.STRING) if text is None else values.string(text) for text in match.groups()]
    if any(pattern.names):
        return values.object_of(dict(zip(pattern.names, groups, strict=True)))
    return values.tuple_of(groups) if groups else values.string(match[0])
