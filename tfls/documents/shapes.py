"""The type of a document, or of a part of one."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tfls.documents.catalogue import container_model

Kind = Literal["string", "integer", "number", "bool", "array", "object"]
Role = Literal["", "action", "resource", "principal", "service", "conditions", "operator", "statement", "policy"]
Grammar = Literal["identity", "trust", "resource", "bucket", "any"]
BlockName = Literal["statement block", "principals block", "condition block"]
ShapeName = Grammar | BlockName | Literal["containers", "maybe a policy", "json"]


_KINDS = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "bool": "a bool",
    "array": "a list",
    "object": "an object",
}


def described(kinds: Sequence[str]) -> str:
    return " or ".join(_KINDS.get(kind, "a string") for kind in kinds)


@dataclass(frozen=True, eq=False)
class Shape:
    """With no `kinds` it is anything. `element` is that of an array, or of an object with any keys.

    A string is one of the `words`, if there are any. Where a shape `is_lenient`, its reader ignores the case of keys
    and words, drops the keys that it does not know, and may know more words. One that `is_open` takes other keys.
    """

    kinds: tuple[Kind, ...] = ()
    element: "Shape | None" = None
    keys: Mapping[str, "Shape"] = field(default_factory=dict)
    words: tuple[str, ...] = ()
    role: Role = ""
    is_lenient: bool = False
    is_open: bool = False

    def key_for(self, written: str) -> str | None:
        if written in self.keys:
            return written
        return self._folded_keys.get(written.casefold()) if self.is_lenient else None

    @functools.cached_property
    def _folded_keys(self) -> dict[str, str]:
        return {key.casefold(): key for key in self.keys}


_STRING = Shape(("string",))
_EFFECT = Shape(("string",), words=("Allow", "Deny"))
_PRINCIPAL_TYPES = ("AWS", "Service", "Federated", "CanonicalUser")


def _one_or_more(one: Shape) -> Shape:
    return Shape((*one.kinds, "array"), one, one.keys, one.words, one.role)


def _strings(role: Role = "") -> Shape:
    return _one_or_more(Shape(("string",), role=role))


_PRINCIPALS = {"AWS": _strings("principal"), "Service": _strings("service")}
_PRINCIPAL = Shape(
    ("string", "object"), keys={name: _PRINCIPALS.get(name, _strings()) for name in _PRINCIPAL_TYPES}, words=("*",)
)
_TESTS = Shape(("object",), _one_or_more(Shape(("string", "number", "bool"))))
_STATEMENT = Shape(
    ("object",),
    keys={
        "Sid": _STRING,
        "Effect": _EFFECT,
        **dict.fromkeys(("Principal", "NotPrincipal"), _PRINCIPAL),
        **dict.fromkeys(("Action", "NotAction"), _strings("action")),
        **dict.fromkeys(("Resource", "NotResource"), _strings("resource")),
        "Condition": Shape(("object",), _TESTS, role="conditions"),
    },
    role="statement",
)
_STATEMENTS = {"Statement": _one_or_more(_STATEMENT)}
_VERSION = Shape(("string",), words=("2012-10-17", "2008-10-17"))
_POLICY = Shape(("object",), keys={"Version": _VERSION, "Id": _STRING, **_STATEMENTS}, role="policy")


def _block(keys: Mapping[str, Shape], role: Role = "") -> Shape:
    """The provider's schema has judged its names and types."""
    return Shape(keys=keys, role=role, is_open=True)


def _listed(role: Role) -> Shape:
    return Shape(element=Shape(role=role), role=role)


_SHAPES: Mapping[ShapeName, Shape] = {
    "json": Shape(),
    "maybe a policy": Shape(("object",), keys=_STATEMENTS, is_open=True),
    "statement block": _block(
        {
            "effect": _EFFECT,
            **dict.fromkeys(("actions", "not_actions"), _listed("action")),
            **dict.fromkeys(("resources", "not_resources"), _listed("resource")),
        },
        "statement",
    ),
    "principals block": _block({"type": Shape(words=(*_PRINCIPAL_TYPES, "*"))}),
    "condition block": _block({"test": Shape(role="operator")}),
}


def shape_named(name: ShapeName) -> Shape:
    return _containers() if name == "containers" else _SHAPES.get(name, _POLICY)


def identifiers_of(principal_type: str) -> Shape:
    return _listed(_PRINCIPALS[principal_type].role if principal_type in _PRINCIPALS else "")


@functools.cache
def _containers() -> Shape:
    return Shape(("array",), _from_model(container_model()))


def _from_model(model: Any) -> Shape:
    keys = {key: _from_model(part) for key, part in model.get("keys", {}).items()}
    element = _from_model(model["element"]) if "element" in model else None
    return Shape((model["kind"],), element, keys, tuple(model.get("words", ())), is_lenient=True)
