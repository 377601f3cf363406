from collections.abc import Iterable, Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language import features
from tfls.language.overrides import backends_of
from tfls.language.scopes import addresses_read
from tfls.reachability import reachable
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import undeclared
from tfls.rule_context.structure.module import blocks, flaws
from tfls.rule_context.structure.resources import reads
from tfls.syntax import tree
from tfls.versions import Program

_SOURCE, _PROVIDER, _BACKEND = "a module's source", "a provider's `for_each`", "the backend"
_HIDING_SECRETS = ("nonsensitive", "issensitive", "can")


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "not-constant"):
        issue.withheld_message = flaw.message if isinstance(flaw.node, tree.Call) else ""
        yield issue
    for title, attribute in _read_early(context):
        for address, node in reads([attribute]):
            is_named_value = title is not _PROVIDER and address.startswith(("var.", "local."))
            if is_named_value and (lost := undeclared(context, address, node)):
                yield Issue(node, "error", lost.message, fixes=partial(bodies.respelling, lost))
            elif fault := _first_fault(context, title, attribute, address):
                source, reason, help_ = fault
                subject = f"`{address}`" if source == address else f"`{address}` reads `{source}`, which"
                yield Issue(node, "error", f"{subject} {reason}", help=help_)


def _read_early(context: RuleContext) -> Iterator[tuple[str, tree.Attribute]]:
    """The arguments that may read variables and locals, but are worked out during `init`."""
    versions = context.versions
    for unit in context.graph.of_kind("call") if versions.has(features.VARIABLES_IN_SOURCES) else ():
        yield from ((_SOURCE, one) for one in map(unit.attribute, ("source", "version")) if one and one.references)
    for block in blocks(context, "provider") if versions.has(features.PROVIDER_FOR_EACH) else ():
        yield from ((_PROVIDER, one) for one in [tree.attribute_named(block.items, "for_each")] if one)
    for block in backends_of(context.configuration)[-1:] if versions.has(features.VARIABLES_IN_BACKENDS) else ():
        yield from ((_BACKEND, one) for one in tree.walk(block) if isinstance(one, tree.Attribute))


def _first_fault(
    context: RuleContext, title: str, attribute: tree.Attribute, start: str
) -> tuple[str, str, str] | None:
    """What stands in the way among all that an address leads to through locals, with the reason and the cure."""
    declared, versions = context.graph.declared, context.versions

    def read_by(address: str) -> Iterable[str]:
        return addresses_read(declared[address].items) if address.startswith("local.") and address in declared else ()

    addresses = reachable([start], read_by)
    locals_ = (declared[one].items[0] for one in addresses if one.startswith("local.") and one in declared)
    functions = {name for one in (attribute, *locals_) if isinstance(one, tree.Attribute) for name in one.functions}
    refuses_secrets = title is _SOURCE or (title is _BACKEND and versions.has(features.NO_SECRETS_IN_BACKENDS))
    for address in addresses:
        unit = declared.get(address)
        if address.startswith(("each.", "count.")) or (unit and unit.kind not in ("local", "variable")):
            return address, f"has no value yet when `init` works out {title}", ""
        if not unit or unit.kind != "variable":
            continue
        if versions.program is Program.TERRAFORM and not unit.flag("const"):
            return address, f"has no value yet when `init` works out {title}", "give the variable `const = true`"
        if unit.flag("sensitive") and refuses_secrets and functions.isdisjoint(_HIDING_SECRETS):
            return address, f"is sensitive, and {title} cannot be", ""
    return None


RULE = Rule(
    name="variable-not-allowed",
    check=check,
    summary="A reference or a function call in a place that Terraform reads before it has any values.",
    why="""\
Terraform refuses the module. Such places are backends, `lifecycle` flags, descriptions, constraints, module sources
and destroy-time provisioners. OpenTofu allows variables and locals in some, as long as they lead to no resource and no
secret; set `program` in `tfls.toml` if tfls has not seen that you use it.""",
    before='variable "path" {}\n\nterraform {\n  backend "local" {\n    path = var.path\n  }\n}\n',
    after='terraform {\n  backend "local" {\n    path = "main.tfstate"\n  }\n}\n',
    risk="Only a misspelt name has a fix, which is a guess, so it needs `--unsafe-fixes`.",
    after_is_by_hand=True,
)
