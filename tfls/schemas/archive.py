"""Provider schemas cut down to their types, in a zip with one member for each resource, so that one loads at a time."""

import functools
import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfls.schemas.model import AttributeSchema, FunctionSchema, NestedBlock, Schema
from tfls.types.encoding import constraint_from_json

BUNDLED = Path(__file__).parent

_SECTIONS = {
    "resource": "resource_schemas",
    "data": "data_source_schemas",
    "ephemeral": "ephemeral_resource_schemas",
    "action": "action_schemas",
}
# A few resources spell out a recursive grammar to a fixed depth. Their deepest blocks are left unknown.
_LARGEST_MEMBER = 150_000
_DEEPEST_BLOCK = 16


class SchemaArchive:
    def __init__(self, source: Path | io.BytesIO, is_bundled: bool) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(source.read_bytes()) if isinstance(source, Path) else source)
        self._is_bundled = is_bundled
        self._loaded: dict[str, Schema] = {}

    def get(self, mode: str, name: str) -> Schema | None:
        member = f"{mode}/{name}"
        if member not in self._loaded and (encoded := self._read(member)) is not None:
            self._loaded[member] = _decoded(encoded, self._is_bundled)
        return self._loaded.get(member)

    def function(self, name: str) -> FunctionSchema | None:
        if not (encoded := self._read(f"function/{name}")):
            return None
        result = constraint_from_json(encoded["attributes"]["result"])
        return FunctionSchema(encoded["signature"], result, self._is_bundled)

    def _read(self, member: str) -> Any:
        try:
            return json.loads(self._zip.read(member))
        except KeyError:
            return None


def _decoded(encoded: dict[str, Any], is_bundled: bool) -> Schema:
    read_only = encoded.get("read_only", ())
    attributes = {
        name: AttributeSchema(
            constraint_from_json(type_), is_optional=name not in read_only, is_computed=name in read_only
        )
        for name, type_ in encoded.get("attributes", {}).items()
    }
    blocks = {
        name: NestedBlock(nesting, functools.partial(_decoded, block, is_bundled))
        for name, (nesting, block) in encoded.get("blocks", {}).items()
    }
    return Schema(attributes, blocks, is_bundled, "truncated" in encoded)


def pack(schema_json: bytes) -> bytes:
    """Takes the output of `terraform providers schema -json`. Raises `ValueError` for anything else."""
    packed = io.BytesIO()
    try:
        providers = json.loads(schema_json)["provider_schemas"]
        members = dict(member for address in sorted(providers) for member in _members(address, providers[address]))
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not the output of `terraform providers schema -json`") from error
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(members):
            archive.writestr(zipfile.ZipInfo(name), members[name], zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()


def _members(address: str, provider: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for mode, section in _SECTIONS.items():
        for name, schema in provider.get(section, {}).items():
            texts = (_compact(_block(schema.get("block", {}), depth)) for depth in range(_DEEPEST_BLOCK, -1, -1))
            yield f"{mode}/{name}", next((text for text in texts if len(text) <= _LARGEST_MEMBER), '{"truncated":true}')
    for name, function in provider.get("functions", {}).items():
        parameters = [f"{given['name']}: {_parameter_type(given)}" for given in function.get("parameters", ())]
        if variadic := function.get("variadic_parameter"):
            parameters.append(f"[{variadic['name']}...]: {_parameter_type(variadic)}")
        signature = f"{name}({', '.join(parameters)}) -> any!"
        encoded = {"signature": signature, "attributes": {"result": _checked(function["return_type"])}}
        yield f"function/{address.rpartition('/')[2]}::{name}", _compact(encoded)


def _block(block: dict[str, Any], depth: int) -> dict[str, Any]:
    attributes, blocks = block.get("attributes", {}), block.get("block_types", {})
    encoded = {
        "attributes": {name: _attribute_type(attribute) for name, attribute in attributes.items()},
        "read_only": [
            name for name, given in attributes.items() if not given.get("required") and not given.get("optional")
        ],
        "blocks": {
            name: [nested["nesting_mode"], _block(nested["block"], depth - 1) if depth else {"truncated": True}]
            for name, nested in blocks.items()
        },
    }
    return {key: part for key, part in encoded.items() if part}


def _attribute_type(attribute: dict[str, Any]) -> Any:
    if "nested_type" not in attribute:
        return _checked(attribute["type"])
    mode, inner = attribute["nested_type"]["nesting_mode"], attribute["nested_type"].get("attributes", {})
    optional = [name for name, given in inner.items() if not given.get("required")]
    element = ["object", {name: _attribute_type(given) for name, given in inner.items()}, optional]
    return [mode, element] if mode in ("list", "set", "map") else element


def _parameter_type(parameter: dict[str, Any]) -> str:
    type_ = parameter["type"]
    return (type_ if type_ in ("string", "number", "bool") else "any") + "?" * bool(parameter.get("is_nullable"))


def _checked(encoded_type: Any) -> Any:
    constraint_from_json(encoded_type)
    return encoded_type


def _compact(encoded: object) -> str:
    return json.dumps(encoded, separators=(",", ":"), sort_keys=True)
