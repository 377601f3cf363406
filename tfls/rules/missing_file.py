import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tfls.fixes import rewriting
from tfls.language import file_kinds
from tfls.language.name_heuristics import is_library_folder
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import mentions
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.values.model import FilePath


def check(context: RuleContext) -> Iterator[Issue]:
    folder = context.folder
    for _, function, node in mentions(context, "file"):
        written = _path_in(context, node) if file_kinds.is_configuration(node.path.name) else None
        if not written or not context.lacks(folder / written[0], folder):
            continue
        if _is_overridden(context, node):
            continue
        text, is_from_module = written
        # Any other path starts where Terraform runs, which is at one of the callers or here.
        roots = [] if is_from_module else context.callers()
        is_for_others = not is_from_module and not roots and is_library_folder(folder)
        if is_for_others or not all(context.lacks(root / text, root) for root in roots):
            continue
        path = Path(os.path.normpath(folder / text))
        meant = near_miss(path.name, context.names_in(path.parent))
        message = f"`{function}` cannot find `{Path(os.path.relpath(path, folder)).as_posix()}`"
        message += f"; did you mean `{meant}`?" if meant else ""
        note = "Terraform reads it before it applies anything, so no resource can be what writes it"
        yield Issue(node, "warning", message, [note], fixes=partial(rewriting.renaming_file, node, path.name, meant))


def _is_overridden(context: RuleContext, node: tree.Node) -> bool:
    if not any(file_kinds.is_override(document.path.name) for document in context.configuration):
        return False
    around = set(context.ancestors(node))
    return all(around.isdisjoint(unit.items) for unit in context.graph.units.values())


def _path_in(context: RuleContext, node: tree.Node) -> tuple[str, bool] | None:
    """The path, and whether it surely starts at the module."""
    match node:
        case tree.Literal(value=str(text)):
            return (text, False) if text and not text.startswith("~") else None
        case tree.Template(parts=[tree.Interpolation(expression=start), tree.Literal(value=str(rest))]) if (
            root := tree.dotted_name(start)
        ) in ("path.module", "path.root"):
            return (f".{rest}", root == "path.module") if rest.startswith("/") else None
    names = {inner.name for inner in tree.walk(node) if isinstance(inner, tree.Variable)}
    constant = context.value_at(node).constant if names <= {"local", "path"} else None
    if isinstance(constant, FilePath):
        folder = context.folder
        return os.path.relpath(folder / constant.text, folder), False
    return (constant, False) if isinstance(constant, str) and constant and not constant.startswith("~") else None


RULE = Rule(
    name="missing-file",
    check=check,
    summary="A file that `file`, `templatefile` or one of their kin cannot find.",
    why="""\
Terraform fails, unless something writes the file before it runs; hence a warning. This is quiet for a path that depends
on an input, lies outside the workspace or fits a pattern in `.gitignore`, and under `try` or a condition.""",
    before='output "greeting" {\n  value = file("${path.module}/greting.txt")\n}\n',
    after='output "greeting" {\n  value = file("${path.module}/greeting.txt")\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
    beside={"greeting.txt": "Hello\n"},
    needs_every_file=True,
)
