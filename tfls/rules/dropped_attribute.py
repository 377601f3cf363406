import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from tfls.fixes import rewriting
from tfls.fixes.declaring import declaring
from tfls.fixes.unification_repairs import avoiding
from tfls.inference.facts import DeadRead
from tfls.inference.modules.units import Key, Unit
from tfls.language import file_kinds
from tfls.language.addresses import referenced
from tfls.language.scopes import addresses_read
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.queries import keys_read_in
from tfls.types.printing import format_key, quote
from tfls.values.describing import excerpt
from tfls.values.marks import Dropped, format_path


def check(context: RuleContext) -> Iterator[Issue]:
    for change in context.changes(Dropped):
        cause = change.cause
        if cause.by not in ("variable", "argument"):
            yield _by_unification(context, change)
        elif isinstance(change.key, tree.Entry) and _is_written_for_it(context, change, change.key):
            yield _by_constraint(context, change, change.key)
        elif change.key is None and (meant := _meant_in_data(change)):
            message = f"`{excerpt(format_path((*change.path, change.name)))}` is dropped; did you mean `{meant}`?"
            yield Issue(cause.site, "warning", message, help=f"rename it to `{meant}` where it comes from")
    yield from _undeclared_variables(context)


def _by_unification(context: RuleContext, change: Dropped) -> Issue:
    cause = change.cause
    by = "this conditional" if cause.by == "conditional" else f"`{cause.by}`"
    issue = Issue(cause.site, "warning", f"{by} drops `{excerpt(format_path((*change.path, change.name)))}`")
    issue.notes.append("the objects must have one type, and Terraform settles on the one with fewer attributes")
    issue.help = "give the objects the same attributes, or combine them in a way that converts nothing"
    issue.related = [(change.key, "written here")] if change.key else []
    issue.fixes = partial(avoiding, context, cause, change.path)
    return issue


def _is_written_for_it(context: RuleContext, change: Dropped, entry: tree.Entry) -> bool:
    """A wide object that is only forwarded is an idiom. A key that nothing else can be reading is a mistake."""
    around = context.ancestors(entry)
    if change.cause.site in around or (_meant(context, change, entry) and not _is_read(context, change, entry)):
        return True
    module = context.module_of(entry)
    unit = next((unit for unit in module.graph.of_kind("local", "repetition") if unit.declaration in around), None)
    while unit and len(readers := module.graph.readers.get(unit.key, [])) == 1:
        unit = module.graph.units[readers[0]]
        if unit.kind != "local":
            is_forwarded = unit.kind == "call" and _is_only_forwarded(context, change, entry)
            return is_forwarded and not _is_read(context, change, entry)
    return False


def _meant(context: RuleContext, change: Dropped, entry: tree.Entry) -> str | None:
    """The optional attribute that a key is a misspelling of. Defaults have filled some in, so the tree is asked."""
    unset: Iterable[str] = change.unset
    match change.cause.declaration and [*rewriting.types_along(change.cause.declaration, change.path)]:
        case [*_, tree.Call(name="object", arguments=[tree.ObjectOf(entries=declared)])]:
            siblings = context.ancestors(entry)[0].children()
            given = {tree.string_of(sibling.key) for sibling in siblings if isinstance(sibling, tree.Entry)}
            unset = [name for name in _names(declared) if name not in given]
    return closest_name(change.name, unset)


def _meant_in_data(change: Dropped) -> str | None:
    """For a key that is written in no Terraform file, as in decoded YAML. Its own spelling is the only evidence."""
    given = next((operand.type for operand in change.cause.operands), None)
    for step in change.path:
        if given:
            steps = [*range(len(given.items)), *given.attributes]
            given = given.parts[steps.index(step) if step in steps else -1] if given.parts else None
    match change.cause.declaration and [*rewriting.types_along(change.cause.declaration, change.path)]:
        case [*_, tree.Call(name="object", arguments=[tree.ObjectOf(entries=declared)])] if (
            given and change.name in given.attributes
        ):
            unset = [name for name in _names(declared) if name not in given.attributes]
            return closest_name(
                change.name, [name for name in unset if change.name not in name and name not in change.name]
            )
    return None


def _names(entries: Iterable[tree.Entry]) -> list[str]:
    return [name for entry in entries if (name := tree.string_of(entry.key))]


def _is_read(context: RuleContext, change: Dropped, entry: tree.Entry) -> bool:
    """By the module that writes it, or, if a child passes it on, by any module that it may have reached."""
    writer = context.module_of(entry)
    modules = [writer] if context.module_of(change.cause.site) is writer else context.descendants(writer)
    items = (item for module in modules for document in module.documents for item in document.items)
    return change.name in keys_read_in(items)


def _is_only_forwarded(context: RuleContext, change: Dropped, entry: tree.Entry) -> bool:
    """A child that has another use for the whole object, such as `jsonencode`, keeps the key there."""
    site = change.cause.site
    module = context.module_of(site)
    inputs = (found[0] for found in map(referenced, tree.walk(site)) if found)
    return module is context.module_of(entry) or all(
        len(module.graph.readers.get(Key(name), ())) < 2 for name in inputs
    )


def _by_constraint(context: RuleContext, change: Dropped, entry: tree.Entry) -> Issue:
    cause, meant = change.cause, _meant(context, change, entry)
    owner = f"the argument `{cause.name}`" if cause.by == "argument" else f"the type of `{cause.name}`"
    message = f"`{excerpt(change.name)}` is dropped, as {owner} has no such attribute"
    issue = Issue(entry.key, "warning", message + (f"; did you mean `{meant}`?" if meant else ""))
    issue.help = f"rename it to `{meant}`" if meant else "remove it, or add it to the type"
    if cause.site not in context.ancestors(entry):
        issue.related.append((cause.site, "passed on here"))
    if cause.declaration:
        *_, written = rewriting.types_along(cause.declaration, change.path)
        issue.related.append((written, "the type is declared here"))
    issue.fixes = partial(_fixes, context, change, entry, meant)
    return issue


def _fixes(context: RuleContext, change: Dropped, entry: tree.Entry, meant: str | None) -> Iterator[Fix]:
    if meant:
        yield _renaming(entry.key, meant)
    if change.cause.declaration:
        *_, written = rewriting.types_along(change.cause.declaration, change.path)
        reads = context.of_child(written).facts(DeadRead)
        read = next((read for read in reads if read.name == change.name), None)
        type_ = context.value_at(entry.value).type
        yield from declaring(
            context, written, change.name, type_, read.fallback if read else None, is_evident=read is not None
        )


def _renaming(key: tree.Node, name: str) -> Fix:
    text = quote(name) if key.text.startswith('"') else format_key(name)
    return Fix(f"Rename to `{name}`", [rewriting.replace(key, text)])


def _undeclared_variables(context: RuleContext) -> Iterator[Issue]:
    """A file that several modules share may set more than one declares, so there only a near miss is reported."""
    inputs, assignments = context.inputs, context.graph.of_kind("assignment")
    for path, group in itertools.groupby(assignments, lambda unit: unit.declaration.path):
        in_file = {unit.name: unit for unit in group}
        unset, strays = sorted(inputs.keys() - in_file.keys()), []
        for unit in (unit for unit in in_file.values() if unit.name not in inputs):
            if meant := closest_name(unit.name, unset):
                message = f"`{unit.name}` is dropped, as there is no such variable; did you mean `{meant}`?"
                fix = partial(lambda key, name: [_renaming(key, name)], unit.name_place, meant)
                yield Issue(unit.name_place, "warning", message, help=f"rename it to `{meant}`", fixes=fix)
            elif not context.may_be_generated(unit.address) and not _is_read_by_a_test(context, unit):
                strays.append(unit)
        if strays and _is_for_this_module_alone(context, path):
            yield _strays(strays)


def _is_read_by_a_test(context: RuleContext, assignment: Unit) -> bool:
    return any(assignment.address in addresses_read(document.items) for document in context.tests)


def _is_for_this_module_alone(context: RuleContext, tfvars: Path) -> bool:
    is_automatic = tfvars.parent == context.folder and file_kinds.automatic_tfvars_among([tfvars.name])
    return bool(is_automatic and context.inputs) and not context.is_damaged and not context.is_shared(tfvars)


def _strays(units: list[Unit]) -> Issue:
    more = f", nor are {len(units) - 1} more" if units[2:] else f", nor is `{units[1].name}`" if units[1:] else ""
    return Issue(
        units[0].name_place,
        "warning",
        f"setting `{units[0].name}` does nothing, as it is no variable of the module{more}",
        help="declare the variable and read it, or remove the value",
        related=[(unit.name_place, "set here") for unit in units[1:]],
        names=[unit.name for unit in units],
    )


RULE = Rule(
    name="dropped-attribute",
    check=check,
    summary="An attribute that a type constraint or a unification discards without a word.",
    why="""\
An object type ignores attributes that it does not declare, so a misspelt `optional()` attribute silently takes its
default. A key is reported if it is written in the call, the default or the tfvars file, or in a local that nothing
else reads. A resource or a wide object that is only forwarded is not, nor a key that a module on the way reads.
Before Terraform 0.15, `concat` and conditionals drop attributes too. Terraform also drops a value that the module's
own `terraform.tfvars` gives to no variable.""",
    before="""\
variable "archive" {
  type    = object({ retention_days = optional(number, 7) })
  default = { retention_dyas = 365 }
}
""",
    after="""\
variable "archive" {
  type    = object({ retention_days = optional(number, 7) })
  default = { retention_days = 365 }
}
""",
    risk="The value starts to take effect, so it needs `--unsafe-fixes`.",
    needs_every_file=True,
)
