"""The signature of the call that is being typed, and which of its parameters the cursor is at."""

from dataclasses import dataclass, replace
from pathlib import Path

from tfls.ide.brackets import open_brackets
from tfls.ide.cursor import document_at
from tfls.inference.functions.signatures import Function, Parameter
from tfls.inference.functions.table import FUNCTIONS
from tfls.inference.modules.module import Module
from tfls.language import summaries
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.types.printing import brief_type, format_type
from tfls.workspace.workspace import Workspace

_TYPE_CONSTRUCTORS = {
    **{kind: ["element_type"] for kind in ("list", "set", "map")},
    "object": ["{ name = type, ... }"],
    "tuple": ["[type, ...]"],
    "optional": ["type", "[default]"],
}


@dataclass(frozen=True)
class Signature:
    """`parameters` are ranges of the label. None is `active` past the last one that the function takes."""

    label: str
    parameters: tuple[tuple[int, int], ...]
    active: int | None = None
    summary: str = ""


def signature_help(workspace: Workspace, path: Path, offset: int) -> Signature | None:
    found = document_at(workspace, path)
    if not found:
        return None
    module, document = found
    brackets = open_brackets(document, offset)
    call = next((bracket for bracket in reversed(brackets) if bracket.opener == "(" and bracket.name), None)
    if not call or brackets[-1].opener == "#":
        return None
    match tree.enclosing(document.items, offset - 1, offset - 1):
        case [tree.Block(name="variable" | "output"), tree.Attribute(name="type"), *_]:
            parameters = _TYPE_CONSTRUCTORS.get(call.name)
            return _at(_signature(call.name, parameters, ""), call.commas) if parameters else None
    function, result = function_named(module, call.name)
    if not function:
        return None
    repeats = any(parameter.is_variadic for parameter in function.parameters)
    return _at(
        signature_of(function, result), min(call.commas, len(function.parameters) - 1) if repeats else call.commas
    )


def signature_of(function: Function, result: Type | None = None) -> Signature:
    parameters = [_spelt(parameter) for parameter in function.parameters]
    signature = _signature(function.name, parameters, f" -> {brief_type(result or function.result)}")
    return replace(signature, summary=summaries.FUNCTIONS.get(function.name, ""))


def function_named(module: Module, name: str) -> tuple[Function | None, Type | None]:
    """A provider's function comes with its result type, which its signature does not hold."""
    if not name.startswith("provider::") or name in FUNCTIONS:
        return FUNCTIONS.get(name.removeprefix("core::")), None
    schema = module.host.provider_function(name.removeprefix("provider::"), module.environment.folder)
    return (Function(schema.signature), schema.result) if schema else (None, None)


def _spelt(parameter: Parameter) -> str:
    text = f"{parameter.name}{'...' * parameter.is_variadic}: {format_type(parameter.type)}"
    return f"[{text}]" if parameter.is_optional else text


def _signature(name: str, parameters: list[str], ending: str) -> Signature:
    ranges, start = [], len(name) + 1
    for parameter in parameters:
        ranges.append((start, start + len(parameter)))
        start += len(parameter) + len(", ")
    return Signature(f"{name}({', '.join(parameters)}){ending}", tuple(ranges))


def _at(signature: Signature, position: int) -> Signature:
    return replace(signature, active=position if position < len(signature.parameters) else None)
