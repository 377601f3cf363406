"""What a provider says of a resource, a data source or a block nested in one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tfls.types import model as types
from tfls.types.encoding import constraint_from_json
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.convert import without_optionals
from tfls.values.model import Value


@dataclass(eq=False)
class Schema:
    """`encoded` has `attributes` (name to type), `read_only` (names) and `blocks` (name to nesting and schema)."""

    encoded: dict[str, Any]
    is_bundled: bool

    @cached_property
    def attributes(self) -> dict[str, Type]:
        return {name: constraint_from_json(type_) for name, type_ in self.encoded.get("attributes", {}).items()}

    @cached_property
    def blocks(self) -> dict[str, "Schema"]:
        return {name: Schema(block, self.is_bundled) for name, (_, block) in self.encoded.get("blocks", {}).items()}

    @property
    def arguments(self) -> dict[str, Type]:
        return {name: type_ for name, type_ in self.attributes.items() if name not in self.encoded.get("read_only", ())}

    @cached_property
    def type(self) -> Type:
        if self.encoded.get("truncated"):
            return types.DYNAMIC
        parts = {name: without_optionals(type_, types.DYNAMIC) for name, type_ in self.attributes.items()}
        for name, (nesting, _) in self.encoded.get("blocks", {}).items():
            inner = self.blocks[name].type
            parts[name] = types.collection(nesting, inner) if nesting in ("list", "set", "map") else inner
        return types.object_of(parts)

    @cached_property
    def value(self) -> Value:
        return values.present(self.type)


BUILT_IN = {
    ("resource", "terraform_data"): Schema(
        {
            "attributes": {"id": "string", "input": "dynamic", "output": "dynamic", "triggers_replace": "dynamic"},
            "read_only": ["id", "output"],
        },
        is_bundled=False,
    ),
    ("data", "terraform_remote_state"): Schema(
        {
            "attributes": {
                **dict.fromkeys(("backend", "workspace"), "string"),
                **dict.fromkeys(("config", "defaults", "outputs"), "dynamic"),
            },
            "read_only": ["outputs"],
        },
        is_bundled=False,
    ),
}
