"""Parses a skeleton with python-hcl2. No other module uses it."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tfls import cache_folder

# A kind, the indexes of its first and its last token, and then an outline or None for each of its parts.
Outline = list[Any]

# Operators of one precedence share a character. Every other character stands for itself.
_SPELLINGS = {
    ".": ".x",
    "0": ".0",
    "i": "[x]",
    "S": "[*]",
    "s": ".*",
    "f": "x(",
    "|": "||",
    "&": "&&",
    "=": "==",
    "A": "=>",
    "E": "...",
    "F": "for",
    "N": "in",
    "I": "if",
}
# A skeleton has none, and the places where the grammar allows one make its tables take ten times as long to build.
_LINE_BREAK = re.compile(r"new_line_or_comment\?")
_POSTFIX_TERMS = {"get_attr_expr_term", "index_expr_term", "attr_splat_expr_term", "full_splat_expr_term"}


@functools.cache
def load_grammar() -> Callable[[str], Any]:
    """python-hcl2 would keep its tables in a pickle, so they are kept here as JSON."""
    import hcl2.version
    import lark

    key = hcl2.version.__version__, lark.__version__, _LINE_BREAK.pattern
    if tables := cache_folder.load("grammar", key, _with_numbers_as_keys):
        return lark.Lark._load_from_dict(*tables).parse  # type: ignore[no-any-return, no-untyped-call]
    text = _LINE_BREAK.sub("", Path(hcl2.__file__).with_name("hcl2.lark").read_text("utf-8"))
    parser = lark.Lark(text, parser="lalr", propagate_positions=True)
    cache_folder.store("grammar", key, parser.memo_serialize([lark.lexer.TerminalDef, lark.grammar.Rule]))
    return parser.parse


def _with_numbers_as_keys(table: dict[str, Any]) -> dict[Any, Any]:
    return {int(key): part for key, part in table.items()} if next(iter(table), "").isdigit() else table


def parse(skeleton: str) -> Outline | int:
    """The outline, or the index of the token that the grammar refuses."""
    parse_text = load_grammar()
    from lark import UnexpectedInput

    # The parentheses stop the grammar from reading `x x` as the start of another attribute or block.
    text = "a=("
    token_at: dict[int, int] = {}
    for index, character in enumerate(skeleton):
        spelling = _SPELLINGS.get(character, character) + " "
        token_at |= dict.fromkeys(range(len(text), len(text) + len(spelling)), index)
        text += spelling
    try:
        tree = parse_text(text + ")")
    except UnexpectedInput as error:
        return token_at.get(error.pos_in_stream or 0, len(skeleton))
    attribute = tree.children[0].children[0]
    return _outline(attribute.children[-1].children[1], token_at)


def _outline(tree: Any, token_at: dict[int, int]) -> Outline:
    while tree.data == "expr_term" and len(tree.children) == 1:
        tree = tree.children[0]
    kind, parts = _kind_and_parts(tree)
    first, last = token_at[tree.meta.start_pos], token_at[tree.meta.end_pos - 1]
    return [kind, first, last, *(part and _outline(part, token_at) for part in parts)]


def _kind_and_parts(tree: Any) -> tuple[str, list[Any]]:
    parts = _branches(tree)
    match tree.data:
        case "identifier":
            return "term", []
        case "expr_term":
            return "parentheses", parts
        case "conditional":
            return "conditional", parts
        case "binary_op":
            return "binary", [parts[0], parts[1].children[1]]
        case "unary_op":
            return "unary", parts
        case "function_call":
            return "call", [argument for part in parts[1:] for argument in _branches(part)]
        case "for_tuple_expr" | "for_object_expr":
            return "for", _parts_of_loop(parts)
        case "tuple" | "object":
            # Only a loop's brackets reach the grammar, which took `for` for an element or a key.
            return "broken loop", []
    # python-hcl2 binds splats differently from Terraform, so the steps are left in their flat order.
    while tree.data in _POSTFIX_TERMS or (tree.data == "expr_term" and len(tree.children) == 1):
        tree = tree.children[0]
    return "steps", [tree]


def _parts_of_loop(parts: list[Any]) -> list[Any]:
    """The two names, the collection, the key, the value and the condition."""
    *names, collection = _branches(parts[0])
    condition = parts.pop().children[1] if parts[-1].data == "for_cond" else None
    return [*[None, *names][-2:], collection, *[None, *parts[1:]][-2:], condition]


def _branches(tree: Any) -> list[Any]:
    return [child for child in tree.children if not isinstance(child, str)]
