"""Provider schemas in a zip with one member for each resource, so that one loads at a time. `packing.py` writes it."""

import functools
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfls.schemas.model import AttributeSchema, FunctionSchema, NestedBlock, Schema
from tfls.schemas.packing import FLAGS, SOURCES_MEMBER
from tfls.types.encoding import constraint_from_json
from tfls.types.model import Type

# The encoded schemas of one provider, by names such as `resource/aws_vpc` and `function/arn_parse`.
Members = Mapping[str, Any]


def read_archive(packed: bytes) -> dict[str, Members]:
    """Each provider in an archive, by its source. Raises `zipfile.BadZipFile` or `KeyError` for any other bytes."""
    archive = zipfile.ZipFile(io.BytesIO(packed))
    sources = json.loads(archive.read(SOURCES_MEMBER))
    return {source: _Folder(archive, f"{number}/") for number, source in enumerate(sources)}


class ProviderSchemas:
    """All that one version of one provider says."""

    def __init__(self, members: Members, is_bundled: bool) -> None:
        self.is_bundled = is_bundled
        self._members = members
        self._loaded: dict[str, Schema] = {}

    def get(self, mode: str, name: str) -> Schema | None:
        member = f"{mode}/{name}"
        if member not in self._loaded and (encoded := self._members.get(member)) is not None:
            self._loaded[member] = _decoded(encoded, self.is_bundled)
        return self._loaded.get(member)

    @property
    def configuration(self) -> Schema | None:
        """The body of a `provider` block."""
        return self.get("provider", "configuration")

    def names(self, mode: str) -> list[str]:
        """The types of one mode, such as `data`, or with `function` the functions."""
        return [name.removeprefix(f"{mode}/") for name in self._members if name.startswith(f"{mode}/")]

    def function(self, name: str) -> FunctionSchema | None:
        if not (encoded := self._members.get(f"function/{name}")):
            return None
        return FunctionSchema(encoded["signature"], constraint_from_json(encoded["result"]), self.is_bundled)

    def has(self, path: Sequence[str]) -> bool:
        """Whether it knows a mode and a type, and in that the nested names, as in `resource`, `aws_eip`, `vpc`."""
        mode, type_, *names = path
        schema = self.get(mode, type_)
        for name in names[:-1]:
            schema = schema and schema.block(name)
        return bool(schema and (not names or names[-1] in schema.attributes or names[-1] in schema.blocks))


class _Folder(Mapping[str, Any]):
    def __init__(self, archive: zipfile.ZipFile, prefix: str) -> None:
        self._archive = archive
        self._prefix = prefix

    def __getitem__(self, name: str) -> Any:
        return json.loads(self._archive.read(self._prefix + name))

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix(self._prefix) for name in self._archive.namelist() if name.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _decoded(encoded: dict[str, Any], is_bundled: bool) -> Schema:
    attributes = {name: _attribute(*given) for name, given in encoded.get("attributes", {}).items()}
    blocks = {
        name: NestedBlock(nesting, functools.partial(_decoded, block, is_bundled), fewest, most)
        for name, (nesting, fewest, most, block) in encoded.get("blocks", {}).items()
    }
    details = "truncated" in encoded, "deprecated" in encoded, encoded.get("description", "")
    return Schema(attributes, blocks, is_bundled, *details, encoded.get("required_parts", {}))


def _attribute(type_: Any, flags: str, description: str = "") -> AttributeSchema:
    return _attribute_of(constraint_from_json(type_), flags, description)


@functools.lru_cache(maxsize=1024)
def _attribute_of(type_: Type, flags: str, description: str) -> AttributeSchema:
    said: dict[str, Any] = {f"is_{word}": True for word, letter in FLAGS.items() if letter in flags}
    return AttributeSchema(type_, description=description, **said)
