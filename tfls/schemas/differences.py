"""An earlier major version of a provider, kept as its differences from the next one."""

import functools
import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tfls.schemas.archive import Members
from tfls.schemas.packing import FLAGS


def packed_differences(later: Members, earlier: Members) -> bytes:
    text = json.dumps(_difference(dict(later), dict(earlier)), separators=(",", ":"), sort_keys=True)
    return gzip.compress(text.encode(), mtime=0)


class Earlier(Mapping[str, Any]):
    """The members of a later version, with the differences in a file applied to each as it is asked for."""

    def __init__(self, later: Members, path: Path) -> None:
        self._later = later
        self._path = path

    @functools.cached_property
    def _differences(self) -> dict[str, Any]:
        return dict(json.loads(gzip.decompress(self._path.read_bytes())))

    def __getitem__(self, name: str) -> Any:
        if name not in self._differences:
            return self._later[name]
        if self._differences[name] is None:
            raise KeyError(name)
        return _applied(self._later.get(name), self._differences[name])

    def __iter__(self) -> Iterator[str]:
        return (
            name for name in sorted({*self._later, *self._differences}) if self._differences.get(name, {}) is not None
        )

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Between(Mapping[str, Any]):
    """For a version that lies between two that are known. It takes whatever either takes, and else is the earlier."""

    def __init__(self, earlier: Members, later: Members) -> None:
        self._earlier = earlier
        self._later = later

    def __getitem__(self, name: str) -> Any:
        earlier, later = self._earlier.get(name), self._later.get(name)
        if earlier is None:
            return self._later[name]
        return earlier if later is None or name.startswith("function/") else _either_body(earlier, later)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*self._earlier, *self._later}))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _difference(old: Any, new: Any) -> Any:
    """Null stands for a key that goes. A nested block is a list that ends in its body, and is keyed by position."""
    if all(isinstance(one, list) and len(one) == 4 and isinstance(one[-1], dict) for one in (old, new)):
        old, new = ({str(position): part for position, part in enumerate(one)} for one in (old, new))
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return {key: _difference(old.get(key), new.get(key)) for key in {*old, *new} if old.get(key) != new.get(key)}


def _applied(old: Any, difference: Any) -> Any:
    if not isinstance(difference, dict) or old is None:
        return difference
    if isinstance(old, list):
        return [_applied(part, difference[str(at)]) if str(at) in difference else part for at, part in enumerate(old)]
    changed = old | {key: _applied(old.get(key), part) for key, part in difference.items()}
    return {key: part for key, part in changed.items() if part is not None}


def _either_body(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    if "truncated" in earlier or "truncated" in later:
        return {"truncated": True}
    (attributes, blocks), (later_attributes, later_blocks) = (
        (body.get("attributes", {}), body.get("blocks", {})) for body in (earlier, later)
    )
    new_attributes = {
        name: one for name, one in later_attributes.items() if name not in attributes and name not in blocks
    }
    new_blocks = {name: one for name, one in later_blocks.items() if name not in attributes and name not in blocks}
    later_parts = later.get("required_parts", {})
    return earlier | {
        "attributes": {name: _either_attribute(one, None) for name, one in new_attributes.items()}
        | {name: _either_attribute(one, later_attributes.get(name)) for name, one in attributes.items()},
        "blocks": {name: _either_block(one, None) for name, one in new_blocks.items()}
        | {name: _either_block(one, later_blocks.get(name)) for name, one in blocks.items()},
        "required_parts": {
            name: [part for part in parts if part in later_parts.get(name, ())]
            for name, parts in earlier.get("required_parts", {}).items()
        },
    }


def _either_attribute(attribute: list[Any], other: list[Any] | None) -> list[Any]:
    """It is required only if both require it, and an argument if either takes it."""
    required, optional = FLAGS["required"], FLAGS["optional"]
    (type_, flags, *_), (other_type, other_flags, *_) = attribute, other or (None, "")
    if not (required in flags and required in other_flags) and {required, optional} & {*flags, *other_flags}:
        flags = flags.replace(required, "") + optional
    return [_either_type(type_, other_type), flags]


def _either_type(type_: Any, other: Any) -> Any:
    match type_, other:
        case ["object", dict(parts), *optional], ["object", dict(other_parts), *other_optional]:
            both = other_parts | {name: _either_type(part, other_parts.get(name)) for name, part in parts.items()}
            listed = {name for names in (*optional, *other_optional) for name in names}
            return ["object", both, sorted(listed | (parts.keys() ^ other_parts.keys()))]
        case ["list" | "set" | "map" as kind, element], ["list" | "set" | "map", other_element]:
            return [kind, _either_type(element, other_element)]
    return type_


def _either_block(block: list[Any], other: list[Any] | None) -> list[Any]:
    nesting, fewest, most, body = block
    if not other:
        return [nesting, 0, most, body]
    return [nesting, min(fewest, other[1]), most and other[2] and max(most, other[2]), _either_body(body, other[3])]
