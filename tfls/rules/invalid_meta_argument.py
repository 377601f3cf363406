from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language import features
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.providers import configuration_name, provider_steps
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import undeclared
from tfls.rule_context.structure.module import blocks, flaws, is_damaged, mentions
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "meta-argument"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    for mention in mentions(context, "address"):
        if lost := undeclared(context, mention.name, mention.node):
            yield Issue(lost.node, "error", lost.message, fixes=partial(bodies.respelling, lost))
    if context.versions.has(features.PROVIDER_FOR_EACH):
        yield from _provider_keys(context)


def _provider_keys(context: RuleContext) -> Iterator[Issue]:
    configurations = {configuration_name(block): block for block in blocks(context, "provider")}
    overridden = set(map(configuration_name, blocks(context, "provider", overrides=True)))
    for _, name, node in mentions(context, "provider"):
        if not (block := configurations.get(name)) or name in overridden or is_damaged(block):
            continue
        has_key = not isinstance(provider_steps(node)[-1], str)
        if has_key != bool(tree.attribute_named(block.items, "for_each")) and _chooses_an_instance(context, node):
            need = "has no `for_each`, so it takes no key" if has_key else "has `for_each`, so it needs a key"
            yield Issue(node, "error", f"the provider `{name}` {need}", related=[(block.keyword, "configured here")])


def _chooses_an_instance(context: RuleContext, node: tree.Node) -> bool:
    return any(getattr(top, "name", "") in (*RESOURCE_MODES, "module") for top in context.ancestors(node)[-1:])


RULE = Rule(
    name="invalid-meta-argument",
    check=check,
    summary="A `depends_on`, `ignore_changes`, `provider` or the like that is malformed, or names what is not there.",
    why="""\
Terraform reads these before it evaluates anything, so they take only names, written out. It refuses anything else.""",
    before="""\
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  depends_on = terraform_data.a
}
""",
    after="""\
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  depends_on = [terraform_data.a]
}
""",
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
