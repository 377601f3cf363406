"""Puts another word or another type in a document, however the document is written."""

import json
import re
from collections.abc import Iterator

from tfls.documents.flaws import WrongType
from tfls.documents.parts import Spot
from tfls.fixes import rewriting
from tfls.rule_context.issues import Fix
from tfls.syntax import tree

_CASTS = {"string": "tostring", "integer": "tonumber", "bool": "tobool"}
_SPELLINGS = {"integer": re.compile(r"0|-?[1-9][0-9]*"), "bool": re.compile("true|false")}
_LONE_INTERPOLATION = re.compile(r"\$\{[^{}]*\}")
_QUOTED = re.compile(r'(\\?")(.*)\1', re.DOTALL)


def respelt(spot: Spot, written: str, meant: str | None) -> Iterator[Fix]:
    """Only where the word stands as it is, and not where it is put together."""
    node = spot.node
    inside = found[2] if (found := _QUOTED.fullmatch(node.text)) else node.text
    if meant and inside == written and spot.spelling != "near" and (found or isinstance(node, tree.Literal)):
        start = found.start(2) if found else 0
        # A bare key takes no colon.
        text = meant if found or meant.isidentifier() else json.dumps(meant)
        yield Fix(f"Change it to `{meant}`", [rewriting.replace(node.part(start, start + len(written)), text)])


def retyped(spot: Spot, problem: WrongType) -> Iterator[Fix]:
    wanted, node = problem.wanted[0], spot.node
    is_primitive = problem.found in ("string", "number", "bool")
    if spot.spelling == "near":
        return
    if wanted == "array" and problem.found == "object" and not problem.key and spot.spelling == "expression":
        yield Fix("Put it in a list", rewriting.wrap(node, "[", "]"))
    elif wanted in _CASTS and is_primitive and (wanted == "string" or problem.found == "string"):
        if wanted != "string" and problem.text is not None and not _SPELLINGS[wanted].fullmatch(problem.text):
            return
        if spot.spelling == "json" or (isinstance(node, tree.Literal) and rewriting.is_native(node)):
            yield from _requoted(node, problem)
        elif rewriting.is_native(node):
            yield Fix(f"Convert it with `{_CASTS[wanted]}`", rewriting.wrap(node, f"{_CASTS[wanted]}(", ")"))


def _requoted(node: tree.Node, problem: WrongType) -> Iterator[Fix]:
    found = _QUOTED.fullmatch(node.text)
    if found and (found[2] == problem.text or _LONE_INTERPOLATION.fullmatch(found[2])):
        marks = node.part(*found.span(1)), node.part(found.end(2), found.end())
        yield Fix("Remove the quotes", [rewriting.replace(mark, "") for mark in marks])
    elif problem.found != "string" and (
        isinstance(node, tree.Literal | tree.Interpolation) or node.text == problem.text
    ):
        yield Fix("Put it in quotes", [rewriting.insert_before(node, '"'), rewriting.insert_after(node, '"')])
