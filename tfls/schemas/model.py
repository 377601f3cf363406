"""What a provider says of a resource, a data source, a block nested in one, or a function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tfls.types import model as types
from tfls.types.model import Type


class AttributeSchema(NamedTuple):
    """Only the user's own schemas have a `description`."""

    type: Type
    is_required: bool = False
    is_optional: bool = False
    is_computed: bool = False
    is_sensitive: bool = False
    is_write_only: bool = False
    is_deprecated: bool = False
    is_nested_type: bool = False
    description: str = ""
    is_partly_secret: bool = False

    @property
    def is_argument(self) -> bool:
        return self.is_required or self.is_optional

    @property
    def may_be_blocks(self) -> bool:
        """Whether Terraform also takes it written as blocks, as it does the `ingress` of a security group."""
        return self.type.kind in ("list", "set") and self.type.element.kind == "object" and not self.is_nested_type


@dataclass(frozen=True, eq=False)
class NestedBlock:
    """`nesting` is `list`, `set`, `map`, `single` or `group`. Most nested blocks are never looked at, hence `read`.

    A `most` of 0 is no limit.
    """

    nesting: str
    read: Callable[[], "Schema"]
    fewest: int = 0
    most: int = 0

    @cached_property
    def schema(self) -> "Schema":
        return self.read()


@dataclass(frozen=True, eq=False)
class Schema:
    """One that `is_truncated` was too deep to keep, and says nothing.

    `required_parts` has the dotted paths that are required within each attribute that is written as blocks. Only a
    bundled schema knows them.
    """

    attributes: Mapping[str, AttributeSchema]
    blocks: Mapping[str, NestedBlock] = field(default_factory=dict)
    is_bundled: bool = False
    is_truncated: bool = False
    is_deprecated: bool = False
    description: str = ""
    required_parts: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def block(self, name: str) -> "Schema | None":
        """The body of a nested block, or of an attribute that is written as blocks."""
        return self.blocks[name].schema if name in self.blocks else self._attributes_as_blocks.get(name)

    @cached_property
    def _attributes_as_blocks(self) -> dict[str, "Schema"]:
        return {name: self._as_block(name) for name, given in self.attributes.items() if given.may_be_blocks}

    def _as_block(self, name: str) -> "Schema":
        parts, required = self.attributes[name].type.element.attributes, self.required_parts.get(name, ())
        return Schema(
            {key: AttributeSchema(part, key in required, key not in required) for key, part in parts.items()},
            is_bundled=self.is_bundled,
            required_parts={
                key: [path.removeprefix(f"{key}.") for path in required if path.startswith(f"{key}.")] for key in parts
            },
        )

    @property
    def arguments(self) -> dict[str, Type]:
        return {name: attribute.type for name, attribute in self.attributes.items() if attribute.is_argument}

    @cached_property
    def type(self) -> Type:
        """The constraint that the whole block meets."""
        if self.is_truncated:
            return types.DYNAMIC
        parts = {name: attribute.type for name, attribute in self.attributes.items()}
        for name, block in self.blocks.items():
            match block.nesting:
                case "list" | "set" | "map" as kind:
                    parts[name] = types.collection(kind, block.schema.type)
                case _:
                    parts[name] = block.schema.type
        return types.object_of(parts)


class FunctionSchema(NamedTuple):
    """`signature` is in the notation of the table of built-in functions, which cannot spell every `result`."""

    signature: str
    result: Type
    is_bundled: bool


_ANYTHING = AttributeSchema(types.ANY, is_optional=True)

BUILT_IN = {
    ("resource", "terraform_data"): Schema(
        {
            "id": AttributeSchema(types.STRING, is_computed=True),
            "input": _ANYTHING,
            "output": AttributeSchema(types.ANY, is_computed=True),
            "triggers_replace": _ANYTHING,
        }
    ),
    ("data", "terraform_remote_state"): Schema(
        {
            "backend": AttributeSchema(types.STRING, is_required=True),
            "workspace": AttributeSchema(types.STRING, is_optional=True),
            "config": _ANYTHING,
            "defaults": _ANYTHING,
            "outputs": AttributeSchema(types.ANY, is_computed=True),
        }
    ),
}
