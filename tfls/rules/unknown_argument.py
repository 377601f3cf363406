from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language.name_heuristics import holds_only_settings
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import Doubt
from tfls.rule_context.structure.module import flaws
from tfls.syntax import tree
from tfls.syntax.document import items_of

_NO_MODULE = Doubt("hint", "this folder has no block at all, so the file may be for `-backend-config`")


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "unknown-name"):
        issue.fixes = partial(bodies.respelling, flaw)
        issue.doubts += [_NO_MODULE] * (holds_only_settings(issue.node.path.name) and _has_only_arguments(context))
        yield issue


def _has_only_arguments(context: RuleContext) -> bool:
    """As has a folder with just the settings for `-backend-config`, in a file that is named `.tf`."""
    if context.terragrunt or not all(isinstance(item, tree.Attribute) for item in items_of(context.configuration)):
        return False
    return not context.tests and not any(context.calls_to_it())


RULE = Rule(
    name="unknown-argument",
    check=check,
    summary="An argument or a block that neither the language nor the provider's schema has in that place.",
    why="""\
Terraform refuses the module. By a bundled schema this is a warning. Where your provider may be newer than that
schema, it is a hint, unless the name is a near miss or one that your major version has removed.""",
    before='variable "size" {\n  defualt = 1\n}\n',
    after='variable "size" {\n  default = 1\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
