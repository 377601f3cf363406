from collections.abc import Iterator

from tfls.language import features
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.declarations import is_true
from tfls.rule_context.structure.module import blocks, flaws
from tfls.rule_context.structure.resources import reads
from tfls.syntax import tree
from tfls.versions import Program


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "not-constant"):
        issue.withheld_message = flaw.message if isinstance(flaw.node, tree.Call) else ""
        yield issue
    if context.versions.program is Program.TERRAFORM and context.versions.has(features.VARIABLES_IN_SOURCES):
        yield from _in_sources(context)


def _in_sources(context: RuleContext) -> Iterator[Issue]:
    """Terraform reads a module's source during `init`, when only `const` variables have values."""
    declared = context.graph.declared
    for call in blocks(context, "module"):
        for address, node in reads([item for item in call.items if item.name in ("source", "version")]):
            unit = declared.get(address)
            if unit and isinstance(unit.declaration, tree.Block) and not is_true(unit.declaration, "const"):
                help_ = "give the variable `const = true`" if address.startswith("var.") else ""
                yield Issue(node, "error", f"`{address}` has no value yet when modules are installed", help=help_)


RULE = Rule(
    name="variable-not-allowed",
    check=check,
    summary="A reference or a function call in a place that Terraform reads before it has any values.",
    why="""\
Terraform refuses the module. Such places are backends, `lifecycle` flags, descriptions, constraints, module sources
and destroy-time provisioners. OpenTofu allows variables in some; set `program` in `tfls.toml` if tfls has not seen that
you use it.""",
    before='variable "path" {}\n\nterraform {\n  backend "local" {\n    path = var.path\n  }\n}\n',
    after='terraform {\n  backend "local" {\n    path = "main.tfstate"\n  }\n}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
