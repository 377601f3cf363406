"""Renames a declaration or a loop's variable, or says why that would not be safe."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from tfls.checking.edits import final_edits
from tfls.checking.findings import Location
from tfls.ide.cursor import cursor_at
from tfls.ide.refactoring.hazards import doubts, hazards, set_for_others, where
from tfls.ide.refactoring.moves import clashing_moves, is_in_state, move_edits, unsupported_move
from tfls.ide.refactoring.proof import change_by
from tfls.ide.search_scope import SearchScope, WholeWorkspace
from tfls.ide.symbols import Bound, Declared, Occurrences, Symbol, assignments, occurrences, search_scope, symbol_at
from tfls.ide.terragrunt import variable_mentions
from tfls.ide.uses_in_tests import uses_in_test
from tfls.language.scopes import variables_in
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.syntax.lexicon import NAME
from tfls.workspace.workspace import Workspace

_RESERVED_FOR_VARIABLES = (
    "source", "version", "providers", "count", "for_each", "depends_on", "lifecycle", "locals", "provider", "_",
)  # fmt: skip
_RESERVED_FOR_LOOPS = ("true", "false", "null", "for", "in", "if")


class RenameRefusedError(Exception):
    """Its message is the reason, for the user."""


def prepare_rename(workspace: Workspace, path: Path, offset: int) -> tuple[Location, str]:
    """The name at the cursor. Raises `RenameRefusedError` if no new name would do."""
    _, symbol, _ = _renamable(workspace, path, offset)
    return Location.of(symbol.place), symbol.name


def rename(
    workspace: Workspace, path: Path, offset: int, new_name: str, tell: Callable[[str], None] = lambda _: None
) -> list[Edit]:
    """Raises `RenameRefusedError`. `tell` is given what the user must still do, or look into."""
    searched, symbol, found = _renamable(workspace, path, offset)
    if new_name == symbol.name:
        return []
    if not re.fullmatch(NAME, new_name):
        raise RenameRefusedError(
            f"`{new_name}` is not a valid name: start with a letter or `_`, and go on with letters, digits, `_` or `-`"
        )
    clashes = _captures(symbol, new_name) if isinstance(symbol, Bound) else _clashes(searched, symbol, found, new_name)
    if reason := next(clashes, None):
        raise RenameRefusedError(reason)
    edits = {Edit(place.path, place.start, place.end, new_name) for place in (*found.declarations, *found.uses)}
    if isinstance(symbol, Declared):
        edits.update(move_edits(workspace, symbol, _renamed(symbol, new_name)) if is_in_state(symbol) else ())
    renamed = (symbol.address, _renamed(symbol, new_name)) if isinstance(symbol, Declared) else ("", "")
    if change := change_by(workspace, list(edits), renamed):
        raise RenameRefusedError(change)
    for doubt in doubts(searched, symbol, is_root=not found.calls) if isinstance(symbol, Declared) else ():
        tell(doubt)
    return [edit for in_file in final_edits(workspace.files, edits).values() for edit in in_file]


def _renamable(workspace: Workspace, path: Path, offset: int) -> tuple[SearchScope, Symbol, Occurrences]:
    workspace.files.poll()
    cursor = cursor_at(workspace, path, offset)
    symbol = symbol_at(cursor) if cursor else None
    if not cursor or not symbol or (isinstance(symbol, Bound) and not isinstance(symbol.scope[-1], tree.Loop)):
        raise RenameRefusedError(
            "only a local, a variable, an output, a resource, a module call or the variable of a `for` can be renamed"
        )
    searched = search_scope(cursor, symbol, WholeWorkspace)
    found = occurrences(searched, symbol)
    unsupported = unsupported_move(symbol) if isinstance(symbol, Declared) else ()
    if reason := next(itertools.chain(unsupported, hazards(searched, cursor, symbol, found)), None):
        raise RenameRefusedError(reason)
    return searched, symbol, found


def _renamed(symbol: Declared, new_name: str) -> str:
    return symbol.address.removesuffix(symbol.name) + new_name


def _clashes(searched: SearchScope, symbol: Declared, found: Occurrences, new_name: str) -> Iterator[str]:
    address = _renamed(symbol, new_name)
    if taken := symbol.module.graph.declared.get(address):
        yield f"`{taken.address}` is already declared, at {where(taken.name_place)}"
    yield from clashing_moves(symbol, address) if is_in_state(symbol) else ()
    if not address.startswith("var."):
        return
    if new_name in _RESERVED_FOR_VARIABLES:
        yield f"Terraform reserves `{new_name}`, so no variable may have that name"
    tests = searched.tests(new_name)
    in_tests = (
        place for test in tests for place in uses_in_test(searched.workspace, test, searched.folder, address).places
    )
    in_units = variable_mentions(searched.workspace, searched.folder, new_name)
    in_files = assignments(searched, symbol.module, found.calls, new_name)
    for key in (*in_files, *in_tests, *in_units.places, *in_units.escapes):
        yield f"`{new_name}` is already set at {where(key)}, and would become this variable's value"
    yield from set_for_others(searched, {place.path for place in found.uses}, new_name)


def _captures(symbol: Bound, new_name: str) -> Iterator[str]:
    """Every name in the loop must mean afterwards what it means now."""
    loop = symbol.scope[-1]
    assert isinstance(loop, tree.Loop)
    if new_name in _RESERVED_FOR_LOOPS:
        yield f"`{new_name}` is a keyword, so the variable of a `for` cannot have that name"
    if any(word.name == new_name for word in loop.names):
        yield f"`{new_name}` is already the other variable of this `for`"
    for variable, bound in variables_in(symbol.scope):
        if loop.collection.start <= variable.start < loop.collection.end:
            continue
        rival = bound.get(new_name)
        is_inner = rival is not None and loop.start <= rival.start < loop.end
        if variable.name == new_name and not is_inner:
            yield f"`{new_name}` at {where(variable)} would then mean this variable"
        elif rival and is_inner and bound.get(variable.name) is symbol.binder:
            yield f"`{symbol.name}` at {where(variable)} would then mean the `{new_name}` of the inner `for`"
