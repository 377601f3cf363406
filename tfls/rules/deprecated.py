from collections.abc import Iterator

from tfls.inference.modules.module import Module
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import OTHER_PROVIDER_VERSION
from tfls.rule_context.structure.calls import calls, schema_of
from tfls.rule_context.structure.flaws import Flaw, Mention
from tfls.rule_context.structure.module import flaws, issue_for, mentions
from tfls.rule_context.structure.releases import may_be_older
from tfls.schemas.model import Schema
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    children = {call.address: call for call in calls(context)}
    for flaw, issue in flaws(context, "deprecated"):
        yield _graded(context, flaw, issue)
    for call in children.values():
        for item in call.block.items:
            if isinstance(item, tree.Attribute):
                yield from _by_its_author(call.child, f"var.{item.name}", item.key)
    for _, address, node in filtered(context, mentions(context, "attribute"), _may_be_deprecated):
        if isinstance(node, tree.GetAttr) and address in children:
            yield from _by_its_author(children[address].child, f"output.{node.name}", node.name_place)
        elif isinstance(node, tree.GetAttr):
            yield from _by_its_provider(context, address, node)


def _may_be_deprecated(context: RuleContext, read: Mention) -> bool:
    return read.name.startswith("module.") or _is_deprecated(schema_of(context, read.name)[1], read.node)


def _is_deprecated(schema: Schema | None, read: tree.Node) -> bool:
    attribute = schema.attributes.get(read.name) if schema and isinstance(read, tree.GetAttr) else None
    return bool(attribute and attribute.is_deprecated)


def _by_its_author(child: Module, address: str, place: tree.Node) -> Iterator[Issue]:
    unit = child.graph.declared.get(address)
    if unit and (reason := tree.string_of(unit.attribute("deprecated"))):
        related = [(unit.name_place, "declared here")]
        yield Issue(place, "warning", f"`{unit.name}` is deprecated", [" ".join(reason.split())], related=related)


def _by_its_provider(context: RuleContext, address: str, read: tree.GetAttr) -> Iterator[Issue]:
    provider, schema = schema_of(context, address)
    if _is_deprecated(schema, read):
        flaw = Flaw("deprecated", read.name_place, f"`{read.name}` is deprecated", provider=provider)
        yield from (_graded(context, flaw, issue) for issue in [issue_for(context, flaw)] if issue)


def _graded(context: RuleContext, flaw: Flaw, issue: Issue) -> Issue:
    """A module that names no version may be meant for one that has nothing else to use, as may an older one."""
    issue.claim = "warning"
    if flaw.provider and may_be_older(context, context.provider(flaw.provider)):
        issue.doubts.append(OTHER_PROVIDER_VERSION)
    return issue


_PIN = 'terraform {\n  required_providers {\n    aws = { version = "~> 6.0" }\n  }\n}\n'
RULE = Rule(
    name="deprecated",
    check=check,
    summary="A type, an argument or an attribute that its provider or its module has deprecated.",
    why="""\
Terraform warns, and a later version will refuse it. By a bundled schema this is only a hint where the module has
neither a constraint nor a lock for the provider, or has a version that is older than the bundled one.""",
    before='data "aws_region" "own" {}\n\noutput "region" {\n  value = data.aws_region.own.name\n}\n',
    after='data "aws_region" "own" {}\n\noutput "region" {\n  value = data.aws_region.own.region\n}\n',
    risk="There is no automatic fix.",
    beside={"versions.tf": _PIN},
    after_is_by_hand=True,
)
