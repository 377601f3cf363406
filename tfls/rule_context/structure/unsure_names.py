"""Names that the bundled schema lacks and the provider in use may have, so that they are neither right nor wrong."""

from collections.abc import Iterator

from tfls.rule_context.context import RuleContext, rests_on_bundled_schema
from tfls.rule_context.severity import EARLIER_PROVIDER, NEWER_PROVIDER
from tfls.rule_context.structure.module import flaws
from tfls.rule_context.structure.releases import removal_of
from tfls.syntax import tree
from tfls.workspace.provider_choice import Trust


def unsure_names(context: RuleContext) -> Iterator[tree.Node]:
    for _, issue in (*flaws(context, "unknown-name"), *flaws(context, "unknown-type")):
        if NEWER_PROVIDER in issue.doubts or EARLIER_PROVIDER in issue.doubts:
            yield issue.node
    for failure in context.failures("attribute"):
        is_doubtful = rests_on_bundled_schema(failure) and context.is_own(failure.node)
        if is_doubtful and context.trust_in(failure.node) is Trust.PARTIAL and not removal_of(context, failure.node):
            yield failure.node
