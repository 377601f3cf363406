"""Puts a local's expression in place of every reference to it, and removes the local."""

from collections.abc import Iterator, Sequence

from tfls.fixes import rewriting
from tfls.ide.code_actions import Action, finished
from tfls.ide.cursor import Cursor
from tfls.ide.mentions import declarations_of, references_to
from tfls.ide.refactoring.hazards import hazards, varying_call_in, where
from tfls.ide.refactoring.proof import change_by
from tfls.ide.search_scope import WholeWorkspace
from tfls.ide.symbols import Declared, occurrences, search_scope, symbol_at
from tfls.language.blocks import STATIC_ARGUMENTS
from tfls.language.scopes import bindings, chain_to, variables_in
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace.workspace import Workspace

_BINDS_TIGHTLY = (tree.Binary, tree.Unary, tree.GetAttr, tree.Index, tree.Splat, tree.Conditional)


class InlineRefusedError(Exception):
    """Its message is the reason, for the user."""


def local_at(cursor: Cursor) -> Declared | None:
    """The local that the cursor names, where it is of a kind that can be inlined."""
    symbol = symbol_at(cursor)
    if not isinstance(symbol, Declared) or not symbol.address.startswith("local."):
        return None
    is_json = symbol.module.graph.declared[symbol.address].declaration.anchor.file.is_json
    return None if is_json or symbol.module.environment.versions.in_use.is_legacy else symbol


def inline_title(local: Declared) -> str:
    return f"Inline `{local.address}`"


def inline_local(workspace: Workspace, cursor: Cursor, local: Declared) -> Action:
    """Raises `InlineRefusedError`."""
    declaration, *others = declarations_of(local.module, local.address)
    assert isinstance(declaration, tree.Attribute)
    if others:
        raise InlineRefusedError(f"`{local.address}` is also declared at {where(others[0])}")
    uses = [chain for _, chain in references_to(local.module, local.address)]
    searched = search_scope(cursor, local, WholeWorkspace)
    found = occurrences(searched, local)
    named = {(chain[-1].path, chain[-1].end) for chain in uses}
    reasons = [
        *hazards(searched, cursor, local, found),
        *(f"{where(use)} needs its name" for use in found.uses if (use.path, use.end) not in named),
        *_obstacles(declaration, uses),
    ]
    if reasons:
        raise InlineRefusedError(reasons[0])
    document = next(document for document in local.module.documents if document.path == declaration.path)
    edits = [_removal(document, declaration), *(_replacement(chain, declaration.value) for chain in uses)]
    if change := change_by(workspace, edits, (local.address, "")):
        raise InlineRefusedError(change)
    return Action(inline_title(local), finished(workspace, edits))


def _obstacles(declaration: tree.Attribute, uses: Sequence[Sequence[tree.Node]]) -> Iterator[str]:
    value = declaration.value
    if not uses:
        yield "nothing reads it"
    if any(remark.is_fault for remark in declaration.remarks):
        yield "its expression has a syntax error"
    free = {name.name for name, bound in variables_in([value]) if name.name not in bound}
    varying = varying_call_in(value)
    for chain in uses:
        bound, place = bindings(chain), where(chain[-1])
        attribute = next(node for node in chain if isinstance(node, tree.Attribute))
        if declaration in chain:
            yield "it refers to itself"
        if attribute.name in STATIC_ARGUMENTS and isinstance(chain[0], tree.Block) and chain[0].name != "locals":
            yield f"{place} needs its name"
        if hidden := sorted(free & bound.keys()):
            yield f"`{hidden[0]}` means something else at {place}"
        if varying and (bound or len(uses) > 1):
            yield f"`{varying}()` would give each use another value"


def _replacement(chain: Sequence[tree.Node], value: tree.Node) -> Edit:
    *_, outer, parent, use = chain
    if isinstance(parent, tree.Interpolation) and _can_splice(outer, parent, value):
        return rewriting.replace(parent, value.text[1:-1])
    if isinstance(parent, tree.Attribute) and _ends_its_line(use):
        return rewriting.replace(use, value.text)
    is_operand = isinstance(parent, _BINDS_TIGHTLY) and not (isinstance(parent, tree.Index) and parent.key is use)
    return rewriting.replace(use, rewriting.source(value, as_operand=is_operand))


def _can_splice(template: tree.Node, hole: tree.Interpolation, value: tree.Node) -> bool:
    """Whether a string's text can stand in another, with no new `${` or `%{` forming at either seam."""
    if not isinstance(template, tree.Template) or template.form != "quoted" or template.strips_space:
        return False
    is_text = tree.string_of(value) or (
        isinstance(value, tree.Template) and len(value.parts) > 1 and not value.strips_space
    )
    seams = template.text[hole.low - template.low - 1] + value.text[-2:-1]
    return bool(is_text) and value.text.startswith('"') and not set(seams) & set("$%") and "/*" not in hole.text


def _ends_its_line(node: tree.Node) -> bool:
    lines = node.anchor.file.lines
    return not lines.text[node.end : lines.end(lines.position(node.end)[0])].strip()


def _removal(document: Document, declaration: tree.Attribute) -> Edit:
    """Its comments stay, and so does a block that holds any."""
    block, text = chain_to(document, declaration)[0], document.text
    assert isinstance(block, tree.Block)
    rest = text[block.start : declaration.start] + text[declaration.end : block.end]
    gone: tree.Node = block if "".join(rest.split()) == "locals{}" else declaration
    lines = document.file.lines
    first, last = lines.position(gone.start)[0], lines.position(gone.end)[0]
    if text[lines.start(first) : gone.start].strip() or not _ends_its_line(gone):
        return Edit(document.path, gone.start, gone.end, "")
    takes_blank = last + 1 < len(lines) and not lines.line(last + 1).strip()
    is_after_gap = first == 0 or lines.line(first - 1).strip() in ("", "locals {")
    return Edit(document.path, lines.start(first), lines.start(last + 1 + (takes_blank and is_after_gap)), "")
