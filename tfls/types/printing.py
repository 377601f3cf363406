"""Types as text, spelt as a `variable` block would spell them."""

import json
import re

from tfls.types.model import Type

_BARE_KEY = re.compile(r"[^\W\d][\w-]*")
_INDENT = "  "


def format_type(type_: Type) -> str:
    """On one line, however long."""
    match type_.kind:
        case "list" | "set" | "map" | "sequence":
            return f"{type_.kind}({format_type(type_.element)})"
        case "tuple":
            return f"tuple([{', '.join(map(format_type, type_.items))}])"
        case "union":
            return " | ".join(map(format_type, type_.items))
        case "object":
            return f"object({_format_attributes(type_)})"
        case "mapping":
            known = f", {_format_attributes(type_)}" if type_.attributes else ""
            return f"mapping({format_type(type_.element)}{known})"
    return type_.kind


def brief_type(type_: Type, width: int = 60) -> str:
    """On one line, with inner detail left out until it fits."""
    if type_.size <= width and len(whole := format_type(type_)) <= width:
        return whole
    match type_.kind:
        case "list" | "set" | "map" | "sequence" | "mapping":
            inner = brief_type(type_.element, width - len(type_.kind) - 2) if width > 8 else "…"
            return f"{type_.kind}({inner}{', …' if type_.attributes else ''})"
        case "union":
            return " | ".join(brief_type(member, width // len(type_.items)) for member in type_.items)
        case "object" if type_.attributes:
            names = ", ".join(map(format_key, type_.attributes))
            return f"object({{ {names} }})" if len(names) + 12 <= width else "object({…})"
        case "tuple" if type_.items:
            return "tuple([…])"
    return format_type(type_)


def layout_type(type_: Type, width: int = 72, indent: str = "") -> str:
    """On one line if it fits, else with an attribute or an element on each line."""
    if not type_.parts or (type_.size <= width and len(indent) + len(whole := format_type(type_)) <= width):
        return whole if type_.parts else format_type(type_)
    inner = indent + _INDENT
    match type_.kind:
        case "tuple":
            return "".join(["tuple([\n", *(f"{inner}{layout_type(item, width, inner)},\n" for item in type_.items)]) + (
                f"{indent}])"
            )
        case "union":
            return " | ".join(layout_type(member, width, indent) for member in type_.items)
        case "object":
            return f"object({_layout_attributes(type_, width, indent)})"
    known = f", {_layout_attributes(type_, width, indent)}" if type_.attributes else ""
    return f"{type_.kind}({layout_type(type_.element, width, indent)}{known})"


def format_key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) and name != "for" else quote(name)


def quote(text: str) -> str:
    """An HCL string whose value is exactly `text`."""
    escaped = json.dumps(text, ensure_ascii=False)
    escaped = re.sub(r"\\(.)", lambda escape: {"b": r"\u0008", "f": r"\u000c"}.get(escape[1], escape[0]), escaped)
    return escaped.replace("${", "$${").replace("%{", "%%{")


def _format_attributes(type_: Type) -> str:
    entries = [
        f"{format_key(name)} = {_optional(format_type(part), name in type_.optional)}"
        for name, part in type_.attributes.items()
    ]
    return f"{{ {', '.join(entries)} }}" if entries else "{}"


def _layout_attributes(type_: Type, width: int, indent: str) -> str:
    inner = indent + _INDENT
    column = max(len(format_key(name)) for name in type_.attributes)
    lines = [
        f"{inner}{format_key(name):{column}} = {_optional(layout_type(part, width, inner), name in type_.optional)}\n"
        for name, part in type_.attributes.items()
    ]
    return f"{{\n{''.join(lines)}{indent}}}"


def _optional(text: str, is_optional: bool) -> str:
    return f"optional({text})" if is_optional else text
