"""Templates that spell out a JSON document, and the values that break one."""

import re
from collections.abc import Iterator

from tfls.inference.facts import Interpolated
from tfls.syntax import tree
from tfls.syntax.json_values import is_json
from tfls.values.marks import JsonText
from tfls.values.model import Value

_NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f]')
_CHARACTERS = {'"': "a quote", "\\": "a backslash", "\n": "a line break"}
_LAST_COMMA = re.compile(r",(?=\s*[\]}])")
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"')


def breaking_values(fact: Interpolated) -> list[tuple[tree.Node, str]]:
    """The interpolations whose values break the document, and how."""
    holes = ((part, quoted) for part, quoted in inside_quotes(fact.node) if part in fact.values)
    return [(part, why) for part, quoted in holes if (why := _why_it_breaks(part, fact.values[part], quoted))]


def loop_with_last_comma(fact: Interpolated) -> tree.Node | None:
    loop = next((part for part in fact.node.parts if isinstance(part, tree.TemplateFor)), None)
    return loop if loop and fact.text and not is_json(fact.text) and is_json(_LAST_COMMA.sub("", fact.text)) else None


def inside_quotes(template: tree.Template) -> Iterator[tuple[tree.Node, bool]]:
    """Each interpolation at the top of a JSON template, and whether it stands inside a JSON string."""
    is_quoted = False
    for part in template.parts:
        if isinstance(part, tree.Literal):
            is_quoted ^= _QUOTE_OR_ESCAPE.findall(str(part.value)).count('"') % 2 == 1
        elif isinstance(part, tree.Interpolation):
            yield part, is_quoted


def _why_it_breaks(part: tree.Node, value: Value, is_quoted: bool) -> str | None:
    text, expression = value.string, tree.unwrap(part.children()[0])
    if not is_quoted:
        return None if not text or _completes_json(text) else "is put into JSON without quotes, which breaks it"
    if any(isinstance(mark, JsonText) for mark in value.marks):
        return "is JSON itself, and its quotes break the string that it is put in"
    found = _NEEDS_ESCAPING.search(text or "")
    is_escaped_by_hand = isinstance(expression, tree.Call) and expression.function in (
        "replace",
        "join",
        "trim",
        "substr",
    )
    if found and not is_escaped_by_hand and not re.fullmatch(r'(?:[^"\\\x00-\x1f]|\\["\\])*', text or ""):
        return f"holds {_CHARACTERS.get(found[0], 'a control character')}, which is not escaped and breaks this JSON"
    return None


def _completes_json(text: str) -> bool:
    """A fragment such as `"a", "b"` or `,"key": 1` is meant as JSON, however it fits in."""
    fragment = text.strip(", \t\r\n")
    return is_json(f"[{fragment}]") or is_json(f"{{{fragment}}}")
