"""The value that `yamldecode` gives for a text. Whatever is in doubt is unknown."""

import re
from collections.abc import Iterator
from typing import Any

from tfls import limits
from tfls.cache import by_text
from tfls.inference.functions.large_data import fitted
from tfls.syntax.numbers import parse_number
from tfls.values import model as values
from tfls.values.constants import as_text
from tfls.values.faults import FaultError, refusal
from tfls.values.model import ALWAYS, DYNAMIC, Value
from tfls.values.problems import Problem

_TRUE = {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"}
_FALSE = {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"}
BOOLS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
_NULL = {"", "~", "null", "Null", "NULL"}
_OTHER_NUMBER = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+|[+-]?\.(?:inf|Inf|INF)")
_TIMESTAMP = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ].*)?")
# Terraform's reader and libyaml differ on `\'`, and on a colon before a bracket or a comma.
_READ_DIFFERENTLY = re.compile(r"\\'|:[,?\[\]{}]")
_NEARLY_A_NUMBER = re.compile(r"[+-]?(?:0[xob][0-9a-fA-F_]+|[0-9][0-9_]*\.?[0-9_]*)|\.(?:nan|NaN|NAN)")


def read_yaml(text: str) -> Value:
    """Raises `FaultError` where Terraform surely fails."""
    result = _read(text)
    if isinstance(result, Value):
        return result
    raise FaultError(result)


@by_text
def _read(text: str) -> Value | Problem:
    import yaml

    # Events, unlike a loaded document, leave aliases unexpanded and the typing of scalars to Terraform's rules.
    try:
        events = iter(yaml.parse(text, Loader=yaml.CSafeLoader))
        next(events)
        if not isinstance(next(events), yaml.DocumentStartEvent):
            raise refusal(f"the text {'holds only comments' if text.strip() else 'is empty'}", is_blank=not text)
        value = _node(next(events), events, {}, 0)
        next(events)
        if not isinstance(next(events), yaml.StreamEndEvent):
            raise refusal("the text holds several YAML documents, and only one is allowed")
    except FaultError as fault:
        return fault.problem
    except yaml.MarkedYAMLError as error:
        if error.problem_mark is None or _READ_DIFFERENTLY.search(
            "".join(text.splitlines()[error.problem_mark.line :][:1])
        ):
            return DYNAMIC
        return refusal(f"the text is not YAML: at line {error.problem_mark.line + 1}, {error.problem}").problem
    except (yaml.YAMLError, ValueError):
        return DYNAMIC
    return value


def _node(event: Any, events: Iterator[Any], anchors: dict[str, Value], depth: int) -> Value:
    import yaml

    if depth > limits.VALUE_DEPTH:
        raise limits.LimitError("the size of a value")
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise refusal(f"the alias `*{event.anchor}` has no anchor before it")
        return anchors[event.anchor]
    if (event.tag or "").startswith("!") and isinstance(event, yaml.ScalarEvent):
        raise refusal(f"Terraform does not know the YAML tag `{event.tag}`")
    if isinstance(event, yaml.ScalarEvent):
        value = _scalar(event)
    else:
        parts = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            parts.append(_node(inner, events, anchors, depth + 1))
        value = fitted(values.tuple_of(parts) if isinstance(event, yaml.SequenceStartEvent) else _mapping(parts))
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _mapping(parts: list[Value]) -> Value:
    attributes: dict[str, Value] = {}
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        if key.null is ALWAYS or key.length is not None:
            raise refusal("a YAML key is null or a collection, and only text is allowed")
        name = as_text(key)
        if name is None or (name == "<<" and value.kind != "object"):
            return values.object_of({}, rest=DYNAMIC)
        attributes |= value.attributes if name == "<<" else {name: value}
    return values.object_of(attributes)


def _scalar(event: Any) -> Value:
    text = event.value
    if event.tag:
        return values.string(text) if event.tag.endswith(":str") else DYNAMIC
    if event.style:
        return values.string(text)
    if text in BOOLS:
        return values.boolean(BOOLS[text])
    if text in _NULL:
        return values.NULL
    if (number := parse_number(text)) is not None or _OTHER_NUMBER.fullmatch(text):
        return values.number(number)
    if _TIMESTAMP.fullmatch(text):
        return values.STRING
    return DYNAMIC if _NEARLY_A_NUMBER.fullmatch(text) else values.string(text)
