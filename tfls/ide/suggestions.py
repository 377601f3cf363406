"""What completion offers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tfls.ide.snippets import literal
from tfls.inference.modules.units import Unit
from tfls.syntax.tree import string_of
from tfls.types.model import Type
from tfls.types.printing import brief_type, format_key
from tfls.values.join import plain_type

SuggestionKind = Literal[
    "variable", "attribute", "key", "argument", "block", "type", "namespace", "function", "keyword", "value", "file",
    "folder", "snippet",
]  # fmt: skip


@dataclass(frozen=True)
class Suggestion:
    """`text` is what to insert, where that is not the label.

    A `snippet` brings along what follows the word, and so fits only where that is not there yet. After one that
    `asks_again`, the editor should complete once more.
    """

    label: str
    kind: SuggestionKind
    detail: str = ""
    documentation: str = ""
    text: str = ""
    snippet: str = ""
    is_required: bool = False
    is_deprecated: bool = False
    asks_again: bool = False


def argument(
    name: str,
    type_: Type,
    is_required: bool,
    documentation: str = "",
    is_deprecated: bool = False,
    kind: SuggestionKind = "argument",
) -> Suggestion:
    detail = ", ".join(filter(None, [detail_of(type_), "required" * is_required]))
    snippet = f"{literal(format_key(name))} = "
    return Suggestion(name, kind, detail, documentation, "", snippet, is_required, is_deprecated)


def matching(typed: str, names: Iterable[str]) -> list[str]:
    """The names that have the typed letters in order, the closest first."""

    def has_letters(name: str) -> bool:
        letters = iter(name.lower())
        return all(letter in letters for letter in typed.lower())

    return sorted(
        filter(has_letters, names), key=lambda name: (not name.startswith(typed), typed not in name, len(name))
    )


def detail_of(type_: Type) -> str:
    return "" if type_.kind in ("dynamic", "any") else brief_type(plain_type(type_))


def description_of(unit: Unit | None) -> str:
    is_described = unit and unit.kind in ("variable", "output")
    return (string_of(unit.attribute("description")) or "").strip() if unit and is_described else ""
