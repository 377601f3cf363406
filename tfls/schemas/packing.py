"""Cuts the output of `terraform providers schema -json` down to the archive that `archive.py` reads."""

import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

from tfls.schemas.sources import normal_source
from tfls.types.encoding import constraint_from_json

# Grows whenever the members change in form, so that no cached archive of an older form is read.
FORMAT = 2
SOURCES_MEMBER = "sources"
FLAGS = {
    "required": "r", "optional": "o", "computed": "c", "sensitive": "s", "write_only": "w", "deprecated": "d",
    "nested_type": "n", "partly_secret": "p",
}  # fmt: skip

_SECTIONS = {
    "resource": "resource_schemas",
    "data": "data_source_schemas",
    "ephemeral": "ephemeral_resource_schemas",
    "action": "action_schemas",
}
# A few resources spell out a recursive grammar to a fixed depth. Their deepest blocks are left unknown.
_LARGEST_MEMBER = 200_000
_DEEPEST_BLOCK = 16


def pack(schema_json: bytes, with_descriptions: bool) -> bytes:
    """Raises `ValueError` for anything but a schema."""
    try:
        providers = sorted(json.loads(schema_json)["provider_schemas"].items())
        members = {
            f"{number}/{name}": text
            for number, (_, provider) in enumerate(providers)
            for name, text in _Packer(with_descriptions).members(provider)
        }
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not the output of `terraform providers schema -json`") from error
    members[SOURCES_MEMBER] = _compact([normal_source(address) for address, _ in providers])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(members):
            archive.writestr(zipfile.ZipInfo(name), members[name], zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()


class _Packer:
    def __init__(self, with_descriptions: bool) -> None:
        self._with_descriptions = with_descriptions

    def members(self, provider: dict[str, Any]) -> Iterator[tuple[str, str]]:
        if "provider" in provider:
            yield "provider/configuration", self._member(provider["provider"])
        for mode, section in _SECTIONS.items():
            yield from ((f"{mode}/{name}", self._member(schema)) for name, schema in provider.get(section, {}).items())
        for name, function in provider.get("functions", {}).items():
            parameters = [f"{given['name']}: {_parameter_type(given)}" for given in function.get("parameters", ())]
            if variadic := function.get("variadic_parameter"):
                parameters.append(f"[{variadic['name']}...]: {_parameter_type(variadic)}")
            signature = f"{name}({', '.join(parameters)}) -> any!"
            yield f"function/{name}", _compact({"signature": signature, "result": _checked(function["return_type"])})

    def _member(self, schema: dict[str, Any]) -> str:
        largest = _LARGEST_MEMBER * (5 if self._with_descriptions else 1)
        texts = (_compact(self._block(schema.get("block", {}), depth)) for depth in range(_DEEPEST_BLOCK, -1, -1))
        return next((text for text in texts if len(text) <= largest), '{"truncated":true}')

    def _block(self, block: dict[str, Any], depth: int) -> dict[str, Any]:
        encoded = {
            "attributes": {name: self._attribute(given) for name, given in block.get("attributes", {}).items()},
            "blocks": {
                name: [
                    nested["nesting_mode"],
                    int(nested.get("min_items", 0)),
                    int(nested.get("max_items", 0)),
                    self._block(nested["block"], depth - 1) if depth else {"truncated": True},
                ]
                for name, nested in block.get("block_types", {}).items()
            },
            "required_parts": {
                name: given["required_parts"]
                for name, given in block.get("attributes", {}).items()
                if "required_parts" in given
            },
            "deprecated": bool(block.get("deprecated")),
            "description": self._description(block),
        }
        return {key: part for key, part in encoded.items() if part}

    def _attribute(self, attribute: dict[str, Any]) -> list[Any]:
        said = attribute | {"partly_secret": _is_partly_secret(attribute)}
        flags = "".join(letter for word, letter in FLAGS.items() if said.get(word))
        return [_attribute_type(attribute), flags, *filter(None, [self._description(attribute)])]

    def _description(self, item: dict[str, Any]) -> str:
        return str(item.get("description", "")) if self._with_descriptions else ""


def _attribute_type(attribute: dict[str, Any]) -> Any:
    if "nested_type" not in attribute:
        return _checked(attribute["type"])
    mode, inner = attribute["nested_type"]["nesting_mode"], attribute["nested_type"].get("attributes", {})
    optional = [name for name, given in inner.items() if not given.get("required")]
    element = ["object", {name: _attribute_type(given) for name, given in inner.items()}, optional]
    return [mode, element] if mode in ("list", "set", "map") else element


def _is_partly_secret(attribute: dict[str, Any]) -> bool:
    inner = attribute.get("nested_type", {}).get("attributes", {}).values()
    return any(one.get("sensitive") or one.get("write_only") or _is_partly_secret(one) for one in inner)


def _parameter_type(parameter: dict[str, Any]) -> str:
    type_ = parameter["type"]
    return (type_ if type_ in ("string", "number", "bool") else "any") + "?" * bool(parameter.get("is_nullable"))


def _checked(encoded_type: Any) -> Any:
    constraint_from_json(encoded_type)
    return encoded_type


def _compact(encoded: object) -> str:
    return json.dumps(encoded, separators=(",", ":"), sort_keys=True)
