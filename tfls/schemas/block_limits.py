"""Finds the limits on nested blocks that a provider enforces and leaves out of its schema.

Providers that are built on the plugin framework report no `min_items` or `max_items`. So each resource is put to
`terraform validate` with every block left out once and given twice, and the refusals are written into the schema.
"""

import re
from collections.abc import Iterator
from typing import Any

SECTIONS = {"resource": "resource_schemas", "data": "data_source_schemas"}
_DEEPEST_BLOCK = 3
_TOO_MANY = re.compile(
    r"Attribute (\S+) (?:list|set) must contain (?:at least \d+ elements and )?at most 1 elements, got: 2"
)
_REQUIRED = re.compile(r"Block (\S+) must have a configuration value as the provider has marked it as required")


def probe_for(provider: dict[str, Any]) -> list[str]:
    """Files in which no value is known, so that the provider can object only to their shape.

    They are many, because Terraform parses a file again for each message about it.
    """
    texts = ['variable "unknown" {}\n']
    for mode, section in SECTIONS.items():
        for name, schema in provider.get(section, {}).items():
            for depth in (0, _DEEPEST_BLOCK) if _may_hide_limits(schema["block"]) else ():
                texts.append(f'{mode} "{name}" "depth{depth}" {{\n{"".join(probe_body(schema["block"], depth))}}}\n')
    return texts


def add_limits(provider: dict[str, Any], diagnostics: list[dict[str, Any]]) -> None:
    """`diagnostics` are those of `terraform validate -json` for the probe."""
    for diagnostic in diagnostics:
        schema = schema_blamed_by(diagnostic, provider)
        for pattern, limit in ((_TOO_MANY, "max_items"), (_REQUIRED, "min_items")):
            found = pattern.match(diagnostic.get("detail", ""))
            nested = schema if found else None
            for step in re.sub(r"\[\d+\]", "", found[1]).split(".") if found else ():
                nested = nested and nested["block"].get("block_types", {}).get(step)
            if nested:
                nested[limit] = 1


def schema_blamed_by(diagnostic: dict[str, Any], provider: dict[str, Any]) -> Any:
    *mode, name, _ = diagnostic.get("address", ".").split(".")
    return provider.get(SECTIONS["data" if mode else "resource"], {}).get(name)


def _may_hide_limits(block: dict[str, Any]) -> bool:
    """The older SDK reports its limits, and gives itself away by an optional `id`."""
    nestings = {nested["nesting_mode"] for name, nested in block.get("block_types", {}).items() if name != "timeouts"}
    return bool(nestings) and not block.get("attributes", {}).get("id", {}).get("optional")


def probe_body(block: dict[str, Any], depth: int) -> Iterator[str]:
    """Of the two copies of a block, one has only what is required."""
    yield from (
        f"{name} = var.unknown\n" for name, given in block.get("attributes", {}).items() if given.get("required")
    )
    for name, nested in block.get("block_types", {}).items():
        depths = [0] * nested.get("min_items", 0)
        if depth and nested["nesting_mode"] != "map" and name not in ("connection", "lifecycle", "provisioner"):
            may_repeat = nested["nesting_mode"] in ("list", "set") and nested.get("max_items") != 1
            depths = [depth - 1, *(depths[1:] or [0] * may_repeat)]
        for inner in depths:
            yield f"{name} {{\n{''.join(probe_body(nested['block'], inner))}}}\n"
