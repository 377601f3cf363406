"""Values as HCL and as JSON, with a mark in place of each part that is unknown or secret."""

import functools
import json
from collections.abc import Callable
from typing import Any

from tfls.syntax.masking import MARK
from tfls.types import model as types
from tfls.types.printing import format_key, quote
from tfls.values.conditions import TRUE
from tfls.values.constants import as_text
from tfls.values.formulas import is_open
from tfls.values.model import ALWAYS, NEVER, Value, taints_in

AFTER_APPLY = "(known after apply)"
NOT_KNOWN = "(not known to tfls)"
_INDENT = "  "


def as_hcl(
    value: Value,
    shows_secrets: bool = False,
    width: int = 80,
    indent: str = "",
    word: Callable[[Value], str | None] | None = None,
) -> str:
    """An object has a line for each attribute, as has a list that does not fit in `width`.

    `word` may have better words for a part that is not known.
    """
    if (whole := _as_word(value, shows_secrets)) is not None:
        return (word and whole in (AFTER_APPLY, NOT_KNOWN) and word(value)) or whole
    inner = indent + _INDENT
    if value.kind in types.ORDERED:
        items = [as_hcl(item, shows_secrets, width, inner, word) for item in value.items]
        line = f"[{', '.join(items)}]"
        if "\n" not in line and len(indent + line) <= width:
            return line
        return "".join(["[\n", *(f"{inner}{item},\n" for item in items), f"{indent}]"])
    entries = [
        (_key(name), as_hcl(part, shows_secrets, width, inner, word)) for name, part in sorted(value.attributes.items())
    ]
    return "".join(["{\n", *(f"{inner}{line}\n" for line in aligned(entries)), f"{indent}}}"]) if entries else "{}"


def as_line(value: Value, width: int) -> str:
    """On one line, cut to a width."""
    line = _as_word(value, False)
    if line is None:
        entries = [("", item) for item in value.items[:width]]
        entries += [(f"{_key(name)} = ", part) for name, part in sorted(value.attributes.items())[:width]]
        inner = ""
        for key, part in entries:
            if len(inner) <= width:
                inner += f"{', ' if inner else ''}{key}{as_line(part, width)}"
        line = f"[{inner}]" if value.kind in types.ORDERED else f"{{ {inner} }}" if inner else "{}"
    return line if len(line) <= width else line[: width - 1] + "…"


def aligned(entries: list[tuple[str, str]]) -> list[str]:
    """As in `terraform fmt`, the `=` of neighbours line up unless a value takes several lines."""
    lines: list[str] = []
    group: list[tuple[str, str]] = []
    for name, text in [*entries, ("", "\n")]:
        if "\n" not in text:
            group.append((name, text))
            continue
        column = max((len(key) for key, _ in group), default=0)
        lines += [*(f"{key:{column}} = {short}" for key, short in group), f"{name} = {text}"]
        group = []
    return lines[:-1]


def as_json(value: Value, shows_secrets: bool = False) -> str:
    """With the masks of Terraform's plan. It is written by hand so that a number keeps all its digits."""
    masks = {"unknown": unknown_mask(value, shows_secrets), "sensitive": sensitive_mask(value)}
    return f'{{"value": {json_value(value, shows_secrets)}, {json.dumps(masks)[1:]}'


def unknown_mask(value: Value, shows_secrets: bool, by_name: bool = False) -> Any:
    """`by_name` leaves out the attributes that have nothing to say, as a plan does."""
    return _mask(value, _is_unknown, lambda part: not shows_secrets and is_marked_secret(part), by_name)


def sensitive_mask(value: Value, by_name: bool = False) -> Any:
    return _mask(value, is_marked_secret, _is_unknown, by_name)


def as_secret_as(value: Value, other: Value) -> Value:
    """With each part a secret that is one in another value of the same argument."""
    secrets = [taint for taint in taints_in(other) if taint.kind != "unknown"]
    if not secrets or value.null is ALWAYS:
        return value
    if is_marked_secret(other) or value.kind not in types.KEYED or other.kind not in types.KEYED:
        return value.tainted(secrets[0])
    for name in value.attributes.keys() & other.attributes.keys():
        value = value.with_parts(functools.partial(as_secret_as, other=other.attributes[name]), name)
    return value


def as_in_the_code(value: Value) -> Value:
    """Terraform knows the `output` of a `terraform_data` only after the apply, though the code says what it is."""
    if not value.is_tainted or is_open(value):
        return value
    kept = [taint for taint in value.taints if taint.kind != "unknown"]
    return (value.with_parts(as_in_the_code) if value.depth else value).with_taints(kept)


def is_wholly_known(value: Value) -> bool:
    return not _is_unknown(value) and (value.null is ALWAYS or all(map(is_wholly_known, value.parts)))


def says_something(value: Value) -> bool:
    """Whether there is more to show than that tfls does not know it."""
    return _as_word(value, False) != NOT_KNOWN


def is_marked_secret(value: Value) -> bool:
    return any(taint.kind != "unknown" for taint in value.taints)


def _is_unknown(value: Value) -> bool:
    if any(taint.kind == "unknown" for taint in value.taints):
        return True
    return value.null is not ALWAYS and (value.null is not NEVER or (value.length is None and as_text(value) is None))


def _as_word(value: Value, shows_secrets: bool) -> str | None:
    """None for a collection whose parts are to be shown."""
    if is_marked_secret(value) and not shows_secrets:
        return MARK
    if _is_unknown(value):
        return AFTER_APPLY if any(t.kind == "unknown" and t.when is TRUE for t in value.taints) else NOT_KNOWN
    return "null" if value.null is ALWAYS else as_text(value) if value.string is None else _quoted(value.string)


def _quoted(text: str) -> str:
    """With an escape for whatever would act on a terminal."""
    spelt = quote(text)
    return spelt if spelt.isprintable() else "".join(map(printable, spelt))


def printable(letter: str) -> str:
    return (
        letter if letter.isprintable() else f"\\u{ord(letter):04x}" if letter <= "\uffff" else f"\\U{ord(letter):08x}"
    )


def _key(name: str) -> str:
    return name if format_key(name) == name else _quoted(name)


def json_value(value: Value, shows_secrets: bool) -> str:
    if value.null is ALWAYS or _is_unknown(value) or (is_marked_secret(value) and not shows_secrets):
        return "null"
    if value.kind in types.ORDERED:
        return f"[{', '.join(json_value(item, shows_secrets) for item in value.items)}]"
    if value.kind in types.KEYED:
        entries = sorted(value.attributes.items())
        return "{" + ", ".join(f"{json.dumps(name)}: {json_value(part, shows_secrets)}" for name, part in entries) + "}"
    return str(as_text(value)) if value.string is None else json.dumps(value.string)


def _mask(value: Value, is_set: Callable[[Value], bool], is_closed: Callable[[Value], bool], by_name: bool) -> Any:
    """A value that `is_closed` does not show its shape."""
    if is_set(value) or value.null is ALWAYS:
        return is_set(value)
    masks = [_mask(part, is_set, is_closed, by_name) for part in value.parts]
    if not any(masks) or is_closed(value):
        return any(masks)
    if value.kind in types.ORDERED:
        return masks
    return {name: mask for name, mask in sorted(zip(value.attributes, masks, strict=True)) if mask or not by_name}
