"""The value that `yamldecode` gives for a text. Whatever is in doubt is unknown, and never a failure."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from tfls import limits
from tfls.syntax.numbers import parse_number
from tfls.values import model as values
from tfls.values.constants import as_text
from tfls.values.join import bounded
from tfls.values.model import DYNAMIC, Value

_TRUE = {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"}
_FALSE = {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"}
_NULL = {"", "~", "null", "Null", "NULL"}
_OTHER_NUMBER = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+|[+-]?\.(?:inf|Inf|INF)")
_TIMESTAMP = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ].*)?")
_NEARLY_A_NUMBER = re.compile(r"[+-]?(?:0[xob][0-9a-fA-F_]+|[0-9][0-9_]*\.?[0-9_]*)|\.(?:nan|NaN|NAN)")


@functools.lru_cache(maxsize=64)
def read_yaml(text: str) -> Value:
    import yaml

    # Events, unlike a loaded document, leave aliases unexpanded and the typing of scalars to Terraform's rules.
    try:
        events = iter(yaml.parse(text, Loader=yaml.CSafeLoader))
        next(events)
        return _node(next(events), events, {}, 0) if isinstance(next(events), yaml.DocumentStartEvent) else DYNAMIC
    except (yaml.YAMLError, ValueError):
        return DYNAMIC


def _node(event: Any, events: Iterator[Any], anchors: dict[str, Value], depth: int) -> Value:
    import yaml

    if depth > limits.VALUE_DEPTH:
        raise ValueError("too deep")
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "", DYNAMIC)
    if isinstance(event, yaml.ScalarEvent):
        value = _scalar(event)
    else:
        parts = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            parts.append(_node(inner, events, anchors, depth + 1))
        value = bounded(values.tuple_of(parts) if isinstance(event, yaml.SequenceStartEvent) else _mapping(parts))
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _mapping(parts: list[Value]) -> Value:
    attributes: dict[str, Value] = {}
    for key, value in zip(parts[::2], parts[1::2], strict=True):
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
    if text in _TRUE or text in _FALSE:
        return values.boolean(text in _TRUE)
    if text in _NULL:
        return values.NULL
    if (number := parse_number(text)) is not None or _OTHER_NUMBER.fullmatch(text):
        return values.number(number)
    if _TIMESTAMP.fullmatch(text):
        return values.STRING
    return DYNAMIC if _NEARLY_A_NUMBER.fullmatch(text) else values.string(text)
