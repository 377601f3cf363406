"""Functions that encode values as text, and decode them again."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any

from tfls import limits
from tfls.inference.facts import EncodedAgain, Withheld, YamlDecoded
from tfls.inference.functions.csv_rows import read_csv
from tfls.inference.functions.json_values import read_json
from tfls.inference.functions.large_data import fitted
from tfls.inference.functions.signatures import Invocation
from tfls.inference.functions.yaml_text import write_yaml
from tfls.inference.functions.yaml_values import read_yaml
from tfls.inference.operations.strings import STARTS_LIKE_JSON
from tfls.language import features
from tfls.syntax.json_values import is_json
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import NotConstantError, from_python, to_json, to_python
from tfls.values.join import bounded, element_of, join_all, keyed, with_bare_null
from tfls.values.marks import JsonText, Retyped, ValuePath
from tfls.values.model import ALWAYS, DYNAMIC, Encoded, Making, Value
from tfls.values.secrets import is_withheld_at

_PLACEHOLDER = re.compile(r"<[A-Za-z_][\w.-]*>")


def jsonencode(call: Invocation) -> Value:
    context, given = call.context, call.arguments[0]
    context.use(given, "encoding", call.node, "jsonencode")
    placeholder = ""
    paths: list[ValuePath] = []
    for path, text in _strings_in(given, ()):
        producer = next((mark.producer for mark in text.marks if isinstance(mark, JsonText)), None)
        if producer or _is_json_document(text.string):
            paths.append(path)
            context.facts.append(EncodedAgain(call.node, path, producer or text.origin, paths))
            context.facts += [Withheld(call.node)] if is_withheld_at(given, path, counts_content=False) else []
        elif text.string and "</" not in text.string and (found := _PLACEHOLDER.search(text.string)):
            placeholder = found[0]
    encoded = _encoded(call, "json", to_json)
    is_document = all(member.kind not in types.PRIMITIVE for member in given.members) and given.kind != "dynamic"
    result = values.string(encoded).made_by(Making("encoding", call.node, (given,)))
    return result.marked(*([JsonText(call.node, placeholder)] if is_document or placeholder else []))


def yamlencode(call: Invocation) -> Value:
    call.context.use(call.arguments[0], "encoding", call.node, "yamlencode")
    return values.string(_encoded(call, "yaml", write_yaml))


def _encoded(call: Invocation, language: str, write: Callable[[Any], str | None]) -> str | Encoded:
    """Outside a scenario, it matters more that a value's marks outlast its decoding than that the text is known."""
    given = call.arguments[0]
    call.context.steps += given.size // limits.ELEMENTS_IN_A_STEP
    if not given.is_marked or call.context.is_scenario:
        with contextlib.suppress(NotConstantError):
            return write(to_python(given)) or Encoded(given, language)
    return Encoded(given, language)


def jsondecode(call: Invocation) -> Value:
    given = call.arguments[0]
    if isinstance(given.constant, Encoded) and given.constant.language == "json":
        return _decoded(given.constant.source)
    if given.string is None:
        call.may_fail()
        return DYNAMIC
    try:
        data = read_json(given.string, call.context.versions.has(features.JSON_KEYS_OF_ONE_TYPE))
        return fitted(from_python(data))
    except RecursionError:
        return DYNAMIC.past("the size of a value")


def yamldecode(call: Invocation) -> Value:
    given = call.arguments[0]
    if isinstance(given.constant, Encoded):
        return _decoded(given.constant.source)
    value = DYNAMIC if given.string is None else read_yaml(given.string, call.context.versions)
    if value.kind == "dynamic":
        call.may_fail()
    elif given.string:
        call.note(YamlDecoded(call.node, given.string, given.origin), *call.given)
    return value


def csvdecode(call: Invocation) -> Value:
    if (text := call.arguments[0].string) is None:
        call.may_fail()
        return values.present(types.list_of(types.DYNAMIC))
    header, *rows = read_csv(text)
    type_ = types.list_of(types.object_of(dict.fromkeys(header, types.STRING)))
    table = values.collection_of(type_, [from_python(dict(zip(header, row, strict=True))) for row in rows])
    return (
        table
        if bounded(table) is table
        else values.collection_of(type_, rest=element_of(table)).past("the size of a value")
    )


def _strings_in(value: Value, path: ValuePath) -> Iterator[tuple[ValuePath, Value]]:
    if value.kind == "string" and (value.marks or value.string):
        yield path, value
    for position, item in enumerate(value.items):
        yield from _strings_in(item, path if value.kind == "union" else (*path, position))
    for name, part in value.attributes.items():
        yield from _strings_in(part, (*path, name))
    if value.rest:
        yield from _strings_in(value.rest, (*path, "*" if value.kind in types.KEYED else None))


def _is_json_document(text: str | None) -> bool:
    return bool(text and STARTS_LIKE_JSON.match(text) and is_json(text))


def _decoded(value: Value) -> Value:
    """What comes back from encoding a value: collections turn structural, and null loses its type."""
    if value.null == ALWAYS:
        return values.NULL
    if value.kind == "union":
        return join_all(map(_decoded, value.items)) or DYNAMIC
    if value.kind in types.ORDERED:
        result = values.sequence_of(_decoded(value.rest)) if value.rest else values.tuple_of(map(_decoded, value.items))
    elif value.kind in types.KEYED:
        attributes = {name: _decoded(part) for name, part in value.attributes.items()}
        result = keyed(attributes, value.optional, value.rest and _decoded(value.rest), {})
    else:
        return with_bare_null(value.without(Retyped))
    return with_bare_null(result.in_place_of(value.with_marks(())).declared_at(None))
