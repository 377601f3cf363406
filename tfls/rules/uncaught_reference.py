from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tfls.fixes import bodies
from tfls.inference.failures import Failure
from tfls.language.static_references import split_address, steps_of
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import schema_of
from tfls.rule_context.structure.flaws import Flaw, Mention
from tfls.rule_context.structure.module import issue_for, mentions
from tfls.rule_context.structure.paths import path_flaw
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    """Where inference sees the read fail, another rule reports it."""
    for mention in filtered(context, mentions(context, "traversal"), _flaw):
        flaw, node = _flaw(context, mention), mention.node
        if flaw and not _is_reported(context, node) and (issue := issue_for(context, flaw)):
            issue.notes.insert(0, "Terraform checks this first, so no `try` or condition keeps it from failing")
            issue.fixes = partial(bodies.respelling, flaw)
            yield issue


def _flaw(context: RuleContext, mention: Mention) -> Flaw | None:
    if not (unit := context.graph.declared.get(mention.name)):
        return None
    node, (provider, schema) = mention.node, schema_of(context, mention.name)
    block, repetition = unit.declaration, unit.repetition
    steps = (split_address(steps_of(node) or [""]) or ("", []))[1]
    if not steps or not isinstance(block, tree.Block) or len(block.labels) != 2:
        return None
    if repetition and isinstance(steps[0], str):
        return Flaw(
            "meta-argument", node, f"`{unit.address}` has `{repetition.name}`, so it needs a key before `{steps[0]}`"
        )
    if not repetition and not isinstance(steps[0], str):
        return Flaw("meta-argument", node, f"`{unit.address}` has no `count` or `for_each`, so it takes no key")
    type_ = block.labels[0].name
    flaw = path_flaw(node, steps[1:] if repetition else steps, type_, schema.type) if schema else None
    if flaw and flaw.meant and isinstance(node, tree.GetAttr):
        flaw = replace(flaw, node=node.name_place)
    return flaw and replace(flaw, provider=provider)


def _is_reported(context: RuleContext, node: tree.Node) -> bool:
    chain = set(tree.walk(node))
    failures: Iterator[Failure] = context.failures("type", "attribute", "set-index")
    return any(failure.node in chain for failure in failures)


RULE = Rule(
    name="uncaught-reference",
    check=check,
    summary="A read of a resource that Terraform refuses even inside `try`, or in a branch that is never taken.",
    why="""\
Terraform holds each reference to a resource to its schema, and to its `count` or `for_each`, before it evaluates
anything. By a bundled provider schema this is a warning.""",
    before='resource "random_pet" "name" {}\n\noutput "prefix" {\n  value = try(random_pet.name.prefx, null)\n}\n',
    after='resource "random_pet" "name" {}\n\noutput "prefix" {\n  value = try(random_pet.name.prefix, null)\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
