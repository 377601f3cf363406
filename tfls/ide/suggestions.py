"""What completion offers."""

from dataclasses import dataclass
from typing import Literal

from tfls.inference.modules.units import Unit
from tfls.syntax.tree import string_of
from tfls.types.model import Type
from tfls.types.printing import brief_type
from tfls.values.join import plain_type

SuggestionKind = Literal["variable", "attribute", "argument", "block", "namespace", "function", "keyword"]


@dataclass(frozen=True)
class Suggestion:
    """`text` is what to insert, where that is not the label."""

    label: str
    kind: SuggestionKind
    detail: str = ""
    documentation: str = ""
    text: str = ""


def detail_of(type_: Type) -> str:
    return "" if type_.kind == "dynamic" else brief_type(plain_type(type_))


def description_of(unit: Unit | None) -> str:
    is_described = unit and unit.kind in ("variable", "output")
    return (string_of(unit.attribute("description")) or "").strip() if unit and is_described else ""
