"""The order in which Terraform walks a set."""

from collections.abc import Sequence
from typing import Any

from tfls.types import model as types
from tfls.values.constants import identity, to_python
from tfls.values.model import ALWAYS, Value
from tfls.values.precision import general_text

_ESCAPES = dict(zip('\a\b\f\n\r\t\v"\\', 'abfnrtv"\\', strict=True))
_DIGITS_COMPARED = 10


def in_set_order(items: Sequence[Value]) -> list[Value] | None:
    """The distinct items, or None unless all are known. Null comes last."""
    distinct: dict[object, Value] = {}
    for item in items:
        if (key := identity(item)) is None:
            return None
        distinct.setdefault(None if item.null is ALWAYS else key, item)
    null = distinct.pop(None, None)
    if len({item.type for item in distinct.values()}) > 1:
        return None
    # Elements that tie are in the order in which they came.
    return [*sorted(distinct.values(), key=_rank), *([null] if null else [])]


def _rank(item: Value) -> Any:
    return to_python(item) if item.kind in types.PRIMITIVE else _spelt(item)


def _spelt(value: Value) -> str:
    """Anything but a primitive is ranked by the text that Terraform hashes it by, so `[10]` comes before `[9]`."""
    if value.null is ALWAYS:
        return "~"
    if value.truth is not None:
        return "T" if value.truth else "F"
    if value.string is not None:
        return _quoted(value.string)
    if value.number is not None:
        return "-" * (value.number < 0) + general_text(value.number, _DIGITS_COMPARED)
    entries = sorted(value.attributes.items())
    if value.kind == "map":
        return "{" + "".join(f"{_quoted(name)}:{_spelt(part)};" for name, part in entries) + "}"
    inner = "".join(f"{_spelt(part)};" for part in (*value.items, *(part for _, part in entries)))
    return f"[{inner}]" if value.kind in ("list", "set") else f"<{inner}>"


def _quoted(text: str) -> str:
    is_plain = text.isprintable() and '"' not in text and "\\" not in text
    return f'"{text if is_plain else "".join(map(_escaped, text))}"'


def _escaped(letter: str) -> str:
    if letter in _ESCAPES:
        return "\\" + _ESCAPES[letter]
    if letter.isprintable():
        return letter
    code = ord(letter)
    return f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
