"""The harm that any fix could do, and that inferring again would not show."""

from collections.abc import Iterator
from dataclasses import replace

from tfls.inference.modules.graph import Graph
from tfls.inference.modules.units import Unit
from tfls.language import file_kinds
from tfls.rule_context.context import RuleContext
from tfls.rule_context.directives import DIRECTIVE, comments_in
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.severity import severity_of
from tfls.syntax import tree

_HASHES = ("md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512", "uuidv5")


def vetted(context: RuleContext, issue: Issue) -> Iterator[Fix]:
    """A fix that loses a comment is left out, and one that may replace a resource is left to the author."""
    for fix in issue.fixes():
        if any(_loses_a_comment(context, fix, edit) for edit in fix.edits):
            continue
        may_alter_a_plan = not fix.is_safe and severity_of(issue.claim, issue.doubts) != "error"
        if fix.is_evident and may_alter_a_plan and _changes_a_hashed_key(context, fix):
            fix = replace(fix, title=f"{fix.title} (may change a `for_each` key)", is_evident=False)
        yield fix


def _loses_a_comment(context: RuleContext, fix: Fix, edit: Edit) -> bool:
    text, name = context.read(edit.path), edit.path.name
    if not isinstance(text, str) or not any(mark in text[edit.start : edit.end] for mark in ("#", "//", "/*")):
        return False
    is_template = not (file_kinds.is_configuration(name) or file_kinds.is_tfvars(name) or file_kinds.is_test(name))
    removed = [
        comment.text.rstrip().replace("\r", "")
        for comment in comments_in(text, is_template)
        if edit.start <= comment.start < edit.end and not DIRECTIVE.fullmatch(comment.text.strip("#/ \r"))
    ]
    written = "\n".join(other.text for other in fix.edits).replace("\r", "")
    return any(written.count(comment) < removed.count(comment) for comment in removed)


def _changes_a_hashed_key(context: RuleContext, fix: Fix) -> bool:
    """Any change to a value, even of its type, changes its hash, and an instance with another key is a new one."""
    items = context.remembered("hashed keys", lambda: list(_behind_hashed_keys(context.graph)))
    return any(item.path == edit.path and item.start <= edit.start <= item.end for item in items for edit in fix.edits)


def _behind_hashed_keys(graph: Graph) -> Iterator[tree.Item]:
    repetitions = graph.of_kind("repetition")
    hashing = [unit for unit in _with_their_sources(graph, repetitions) if any(map(_hashes, _code_of(unit)))]
    return (item for unit in _with_their_sources(graph, hashing) for item in _code_of(unit))


def _with_their_sources(graph: Graph, units: list[Unit]) -> list[Unit]:
    found, seen = list(units), {unit.key for unit in units}
    for unit in found:
        fresh = {key for key in unit.reads if key in graph.units} - seen
        seen |= fresh
        found += (graph.units[key] for key in fresh if graph.units[key].kind in ("local", "variable"))
    return found


def _code_of(unit: Unit) -> list[tree.Item]:
    return [unit.repetition] if unit.kind == "repetition" and unit.repetition else [unit.declaration]


def _hashes(item: tree.Item) -> bool:
    return any(isinstance(node, tree.Call) and node.function in _HASHES for node in tree.walk(item))
