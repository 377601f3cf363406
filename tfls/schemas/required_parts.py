"""Finds what a provider requires inside an attribute that can be written as blocks, such as `ingress`.

Its schema gives only the attribute's type. So each is put to `terraform validate` as an empty block, and the arguments
that are missed are written into the schema as `required_parts`.
"""

import re
from collections.abc import Iterator
from typing import Any

from tfls.schemas.block_limits import SECTIONS, probe_body, schema_blamed_by

_MISSING = re.compile(r'The argument "([\w.]+)" is required, but no definition was found')


def probe_for_parts(provider: dict[str, Any]) -> list[str]:
    return [
        f'{mode} "{name}" "parts{number}" {{\n{body}}}\n'
        for mode, section in SECTIONS.items()
        for name, schema in provider.get(section, {}).items()
        for number, body in enumerate(_bodies(schema["block"]))
    ]


def add_required_parts(provider: dict[str, Any], diagnostics: list[dict[str, Any]]) -> None:
    """A part of a part is named with a dot."""
    for diagnostic in diagnostics:
        found, schema = _MISSING.match(diagnostic.get("detail", "")), schema_blamed_by(diagnostic, provider)
        if not found or not schema:
            continue
        block, steps = schema["block"], [step for step in found[1].split(".") if not step.isdigit()]
        while steps[1:] and steps[0] in block.get("block_types", {}):
            block = block["block_types"][steps.pop(0)]["block"]
        if steps[1:] and (attribute := block.get("attributes", {}).get(steps[0])):
            attribute["required_parts"] = sorted({*attribute.get("required_parts", ()), ".".join(steps[1:])})


def _bodies(block: dict[str, Any]) -> Iterator[str]:
    """Each has one such empty block somewhere in it, and else only what is required."""
    inner = [
        (name, body)
        for name, given in block.get("attributes", {}).items()
        if given.get("required") or given.get("optional")
        for body in _bodies_of_type(given.get("type"))
    ]
    inner += [
        (name, body) for name, nested in block.get("block_types", {}).items() for body in _bodies(nested["block"])
    ]
    for name, body in inner:
        others = {
            kind: {other: given for other, given in block.get(kind, {}).items() if other != name}
            for kind in ("attributes", "block_types")
        }
        yield f"{''.join(probe_body(others, 0))}{name} {{\n{body}}}\n"


def _bodies_of_type(type_: Any) -> Iterator[str]:
    match type_:
        case ["list" | "set", ["object", dict(attributes), *_]]:
            yield ""
            for name, inner in attributes.items():
                yield from (f"{name} {{\n{body}}}\n" for body in _bodies_of_type(inner))
