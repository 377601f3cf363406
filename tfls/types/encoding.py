"""Types in the JSON form of `terraform output -json` and of provider schemas."""

from typing import Any

from tfls.types.model import ANY, BOOL, NUMBER, STRING, Type, collection, object_of, tuple_of

_LEAVES = {"string": STRING, "number": NUMBER, "bool": BOOL, "dynamic": ANY}


def type_to_json(type_: Type) -> Any:
    attributes = {name: type_to_json(part) for name, part in type_.attributes.items()}
    match type_.kind:
        case "list" | "set" | "map" | "sequence" | "mapping":
            return [type_.kind, type_to_json(type_.element), *([attributes] if attributes else [])]
        case "tuple" | "union":
            return [type_.kind, [type_to_json(item) for item in type_.items]]
        case "object":
            return ["object", attributes, *([sorted(type_.optional)] if type_.optional else [])]
    return "dynamic" if type_ is ANY else type_.kind


def constraint_from_json(encoded: Any) -> Type:
    """Reads a type that Terraform wrote, where `dynamic` accepts anything."""
    match encoded:
        case str() if encoded in _LEAVES:
            return _LEAVES[encoded]
        case ["list" | "set" | "map" as kind, element]:
            return collection(kind, constraint_from_json(element))
        case ["tuple", list(items)]:
            return tuple_of(map(constraint_from_json, items))
        case ["object", dict(attributes), *optional]:
            return object_of({name: constraint_from_json(part) for name, part in attributes.items()}, *optional[:1])
    raise ValueError(f"not a Terraform type: {str(encoded)[:60]}")
