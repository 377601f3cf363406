"""Moves an expression into a new local."""

import itertools
import re
from collections.abc import Sequence

from tfls.fixes import rewriting
from tfls.ide.code_actions import Action, finished
from tfls.ide.refactoring.hazards import varying_call_in
from tfls.ide.refactoring.proof import change_by
from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.addresses import referenced
from tfls.language.blocks import CONFIGURATION, SETTINGS_BLOCKS
from tfls.language.model import Form, kind_at
from tfls.language.scopes import bindings, is_dynamic, variables_in
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.syntax.document import Document, parse
from tfls.workspace.workspace import Workspace

_WORTH_A_NAME = (tree.Call, tree.For, tree.Conditional, tree.Template, tree.TupleOf, tree.ObjectOf, tree.Binary)
_NO_EXPRESSIONS = (tree.Word, tree.Entry, tree.Interpolation, tree.TemplateIf, tree.TemplateFor, tree.Variable)


def extractable(workspace: Workspace, module: Module, document: Document, start: int, end: int) -> list[tree.Node]:
    """The way down to the expression around a selection, or with none, to the nearest one that is worth a name."""
    selected = document.text[start:end]
    start, end = start + len(selected) - len(selected.lstrip()), start + len(selected.rstrip())
    chain = tree.enclosing(document.items, start, max(start, end))
    while chain and not (_stands_alone(chain) and (selected or isinstance(chain[-1], _WORTH_A_NAME))):
        chain.pop()
    may_move = chain and _may_read_a_local(chain) and not _needs_its_place(chain)
    return chain if may_move and _is_editable(workspace, module, document) else []


def extract_local(workspace: Workspace, module: Module, document: Document, start: int, end: int) -> Action | None:
    if not (chain := extractable(workspace, module, document, start, end)):
        return None
    node = chain[-1]
    taken = [unit.name for unit in module.graph.of_kind("local")]
    name = rewriting.fresh_name(_name_for(chain), taken=taken)
    edits = [_declaration(document, chain, f"{name} = {_as_value(node)}"), rewriting.replace(node, f"local.{name}")]
    caution = ", evaluated even where this block is not" * (_may_be_skipped(chain) and _may_fail(node))
    action = Action(f"Extract to `local.{name}`{caution}", finished(workspace, edits))
    return None if change_by(workspace, edits) else action


def _is_editable(workspace: Workspace, module: Module, document: Document) -> bool:
    name = document.path.name
    is_native = file_kinds.is_configuration(name) and not document.file.is_json and not file_kinds.is_override(name)
    is_foreign = document.is_generated or workspace.is_read_only(document.path)
    return is_native and not is_foreign and not module.environment.versions.in_use.is_legacy and not module.is_damaged()


def _stands_alone(chain: Sequence[tree.Node]) -> bool:
    """Whether the last node is a value by itself, unlike `data.aws_ami`, a key, a template's text or a whole local."""
    match chain:
        case [*_, tree.Attribute() | tree.Block() | tree.Invalid()]:
            return False
        case [tree.Block(name="locals"), tree.Attribute(), _]:
            return False
        case [*_, last] if isinstance(last, _NO_EXPRESSIONS):
            return False
        case [*_, tree.Template() | tree.TemplateIf() | tree.TemplateFor(), tree.Literal()]:
            return False
        case [*_, tree.Entry(key=key), last] if last is key:
            return False
        case [*_, tree.Index() as index, tree.Literal() as last] if last.end == index.end:
            return False
        case [*_, tree.GetAttr() | tree.Index() | tree.Splat(), tree.GetAttr() as last] if not _is_named_value(last):
            return False
    return not _has_loose_item(chain[-1])


def _is_named_value(node: tree.Node) -> bool:
    """A whole resource or module in a local would bring dependencies that one attribute of it does not have."""
    found = referenced(node)
    return bool(found and found[0].startswith(("var.", "local.")))


def _has_loose_item(node: tree.Node) -> bool:
    kinds = [type(inner) for inner in tree.walk(node)]
    return kinds.count(tree.SplatItem) > kinds.count(tree.Splat)


def _may_read_a_local(chain: Sequence[tree.Node]) -> bool:
    blocks = [node for node in chain if isinstance(node, tree.Block)]
    attribute, kind = chain[len(blocks)], kind_at(CONFIGURATION, blocks)
    if not blocks or not kind or not isinstance(attribute, tree.Attribute) or "local" in bindings(chain):
        return False
    argument = kind.argument(attribute.name)
    # What runs when a resource is destroyed may read only `self`, and a check may have a data source of its own.
    is_closed = blocks[0].name in ("variable", "check", *SETTINGS_BLOCKS) or any(
        block.name == "connection" or (block.name == "provisioner" and tree.attribute_named(block.items, "when"))
        for block in blocks
    )
    return not is_closed and (argument is None or argument.form is Form.VALUE)


def _needs_its_place(chain: Sequence[tree.Node]) -> bool:
    """Whether it has a value for each round or instance, or may fail where something around it now prevents that."""
    outer = bindings(chain)
    if varying_call_in(chain[-1]) and (outer or _may_be_skipped(chain)):
        return True
    if any(name.name in outer and bound.get(name.name) is outer[name.name] for name, bound in variables_in(chain)):
        return True
    return _may_fail(chain[-1]) and any(itertools.starmap(_guards, itertools.pairwise(chain)))


def _guards(parent: tree.Node, child: tree.Node) -> bool:
    match parent:
        case tree.Conditional(condition=first) | tree.TemplateIf(condition=first) | tree.Loop(collection=first):
            return child is not first
        case tree.Binary(operator="&&" | "||") | tree.Call(function="try" | "can"):
            return True
    return False


def _may_be_skipped(chain: Sequence[tree.Node]) -> bool:
    return any(
        isinstance(block, tree.Block)
        and isinstance(child, tree.Item)
        and child.name not in ("count", "for_each")
        and (is_dynamic(block) or any(item.name in ("count", "for_each") for item in block.items))
        for block, child in itertools.pairwise(chain)
        if not (isinstance(block, tree.Block) and block.name == "locals")
    )


def _may_fail(node: tree.Node) -> bool:
    match node:
        case tree.Literal():
            return False
        case tree.GetAttr(base=tree.Variable(name="var" | "local" | "path")):
            return False
        case tree.Entry(key=tree.Literal()) | tree.TupleOf() | tree.ObjectOf() | tree.Parentheses():
            return any(map(_may_fail, node.children()))
    return True


def _name_for(chain: Sequence[tree.Node]) -> str:
    for node in reversed(chain):
        name = tree.string_of(node.key) if isinstance(node, tree.Entry) else None
        if isinstance(node, tree.Attribute):
            owner = chain[0].labels[-1].name if isinstance(chain[0], tree.Block) and chain[0].labels else ""
            name = owner if node.name in ("value", "count", "for_each") and owner else node.name
        if name and (plain := re.sub(r"[^a-z0-9]+", "_", name.lower()).lstrip("_0123456789")):
            return plain
    return "value"


def _as_value(node: tree.Node) -> str:
    """Line breaks that the brackets around it allowed need parentheses of their own."""
    is_whole = "\n" not in node.text or not parse(node.path, f"a = {node.text}\n").is_damaged
    return node.text if is_whole else f"(\n{node.text}\n)"


def _declaration(document: Document, chain: Sequence[tree.Node], assignment: str) -> Edit:
    """Before the local that it comes from, or else in the file's last `locals` block, or else in a new one."""
    lines, top = document.file.lines, chain[0]
    roomy = [block for block in tree.blocks_named(document.items, "locals") if _closes_on_own_line(document, block)]
    if top in roomy:
        at, text = _above_comments(document, chain[1]), f"{rewriting.indent_at(chain[1])}{assignment}\n"
    elif roomy:
        indent = rewriting.indent_at(roomy[-1].items[-1]) if roomy[-1].items else "  "
        at, text = lines.start(lines.position(roomy[-1].end)[0]), f"{indent}{assignment}\n"
    else:
        at, text = _above_comments(document, top), f"locals {{\n  {assignment}\n}}\n\n"
    return Edit(document.path, at, at, text)


def _closes_on_own_line(document: Document, block: tree.Block) -> bool:
    lines = document.file.lines
    return lines.line(lines.position(block.end)[0]).lstrip().startswith("}")


def _above_comments(document: Document, item: tree.Node) -> int:
    lines = document.file.lines
    line = lines.position(item.start)[0]
    if document.text[lines.start(line) : item.start].strip():
        return item.start
    while line and lines.line(line - 1).lstrip().startswith(("#", "//")):
        line -= 1
    return lines.start(line)
