from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language.name_heuristics import says_deprecated
from tfls.rule_context.context import RuleContext
from tfls.rule_context.directives import DIRECTIVE
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.reads import is_deprecated, is_excused
from tfls.rule_context.rule import Rule
from tfls.rule_context.setters import gets_only_shared_values, settings_of
from tfls.rule_context.structure.flaws import listed
from tfls.syntax import tree
from tfls.workspace.call_graph import Role


def check(context: RuleContext) -> Iterator[Issue]:
    if context.is_damaged or context.versions.in_use.is_legacy:
        return
    siblings: dict[tuple[tree.Block, str], list[tree.Entry]] = {}
    for block, path, entry in context.unread_attributes():
        if not (is_deprecated(block) or _has_deprecating_comment(entry) or is_excused(context, block)):
            siblings.setdefault((block, path), []).append(entry)
    for (block, path), entries in siblings.items():
        names = [tree.string_of(entry.key) or "" for entry in entries]
        message = f"`{path}.{names[0]}` is never read, so setting it does nothing"
        if len(entries) > 1:
            message = f"{listed(names)} of `{path}` are never read, so setting them does nothing"
        issue = Issue(entries[0].key, "warning", message, fixes=partial(_removal, entries, names), names=names)
        is_required = not any(map(_is_optional, entries))
        if _is_a_leftover(context, block) or (is_required and _misleads_nobody(context, block, path)):
            issue.claim = "hint"
        issue.related += [(entry.key, "declared here") for entry in entries[1:]]
        yield issue


def _is_optional(entry: tree.Entry) -> bool:
    return isinstance(entry.value, tree.Call) and entry.value.name == "optional"


def _is_a_leftover(context: RuleContext, variable: tree.Block) -> bool:
    """Whether nobody sets it, in a root module, whose users are all in the workspace."""
    name = variable.labels[0].name
    if not tree.attribute_named(variable.items, "default") or settings_of(context, name):
        return False
    has_provider = any(tree.blocks_named(document.items, "provider") for document in context.documents)
    is_root = context.role is Role.DEPLOYED or (context.role is Role.ROOT and has_provider)
    return is_root and not context.is_set_by_a_script(name)


def _misleads_nobody(context: RuleContext, variable: tree.Block, path: str) -> bool:
    """Whether nobody writes its required attributes out for this module."""
    name, steps = variable.labels[0].name, path.replace("[", ".[").split(".")[2:]
    default = tree.attribute_named(variable.items, "default")
    is_left_alone = default and isinstance(default.value, tree.ObjectOf) and default.value.entries
    return bool(is_left_alone and not settings_of(context, name)) or gets_only_shared_values(context, name, steps)


def _has_deprecating_comment(entry: tree.Entry) -> bool:
    lines = entry.anchor.file.lines
    line = lines.position(entry.start)[0]
    above = lines.line(max(line - 1, 0)).strip()
    comments = [lines.line(line).partition("#")[2], above * above.startswith("#")]
    return any(says_deprecated(DIRECTIVE.sub("", comment)) for comment in comments)


def _removal(entries: list[tree.Entry], names: list[str]) -> Iterator[Fix]:
    fixes = [fix for entry in entries for fix in bodies.removing("", entry)]
    if len(fixes) == len(entries):
        edits = [edit for fix in fixes for edit in fix.edits]
        yield Fix(f"Remove {listed(names)} from the type", edits, is_evident=False)


RULE = Rule(
    name="unused-attribute",
    check=check,
    summary="An attribute in a variable's type that the module never reads.",
    why="""\
Whoever sets it is ignored. It is followed through locals, loops, `for_each` and `dynamic` blocks. This is quiet where
the value is handed on whole, as to an output, a child module or `jsonencode`; where it is marked as deprecated; and in
a file that several modules share. A required attribute is a hint where nobody writes it out for this module: callers
hand on an object that others read too, or all leave the default alone. So is any attribute of a root module's variable
that has a default and that nobody sets.""",
    before="""\
variable "disk" {
  type = object({ size = number, zone = string })
}

resource "terraform_data" "disk" {
  input = { size = var.disk.size }
}
""",
    after="""\
variable "disk" {
  type = object({ size = number, zone = string })
}

resource "terraform_data" "disk" {
  input = { size = var.disk.size, zone = var.disk.zone }
}
""",
    risk="Reading it is more often right than removing it, so only an editor offers that.",
    after_is_by_hand=True,
    needs_every_file=True,
)
