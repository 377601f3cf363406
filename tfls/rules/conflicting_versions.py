import itertools
from collections.abc import Iterator, Sequence

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.versions import Version, newest_allowed
from tfls.workspace.outlines import Constraint

# A constraint, with the place in this module that brings it: the constraint itself, or a call.
_Brought = tuple[Constraint, tree.Node]


def check(context: RuleContext) -> Iterator[Issue]:
    if context.terragrunt or context.is_damaged or context.versions.in_use.is_legacy:
        return
    outlines, folder = context.outlines, context.folder
    brought: list[_Brought] = [(one, one.node) for one in outlines.constraints([folder])]
    for call in outlines.calls(folder):
        if child := outlines.child(folder, call):
            brought += ((one, call.label) for one in outlines.constraints(outlines.below(child)))
    for source in dict.fromkeys(one.source for one, _ in brought):
        yield from _conflict(context, source, [pair for pair in brought if pair[0].source == source])


def _conflict(context: RuleContext, source: str, brought: list[_Brought]) -> Iterator[Issue]:
    """A conflict within one child is that child's to report."""
    if _can_be_met(brought) or context.generated.may_configure(source.rpartition("/")[2]):
        return
    calls = (list(group) for place, group in itertools.groupby(brought, lambda pair: pair[1]))
    if any(group[0][0].node is not group[0][1] and not _can_be_met(group) for group in calls):
        return
    fewest = list(brought)
    for pair in reversed(brought):
        if not _can_be_met(rest := [other for other in fewest if other is not pair]):
            fewest = rest
    texts = " and ".join(f"`{one.text}`" for one, _ in fewest)
    related = [(one.node, f"`{one.text}` is asked for here") for one, _ in fewest if one.node is not fewest[0][1]]
    notes = ["one version of a provider serves a root module and all that it calls"] if fewest[1:] else []
    yield Issue(fewest[0][1], "error", f"no version of {source} meets {texts}", notes, related=related)


def _can_be_met(brought: Sequence[_Brought]) -> bool:
    """Prereleases have an order of their own, so nothing is said of them."""
    texts = {one.text for one, _ in brought}
    return any("-" in text for text in texts) or newest_allowed(Version(1, 0), *texts) is not None


def _requiring(version: str) -> str:
    return f'terraform {{\n  required_providers {{\n    random = {{ version = "{version}" }}\n  }}\n}}\n'


_CALL = '\nmodule "names" {\n  source = "./names"\n}\n'
RULE = Rule(
    name="conflicting-versions",
    check=check,
    summary="Constraints on a provider, in a module and those that it calls, that no version meets.",
    why="`terraform init` fails. The constraints of installed and fetched modules count too.",
    before=_requiring("~> 2.0") + _CALL,
    after=_requiring("~> 3.0") + _CALL,
    beside={"names/main.tf": _requiring(">= 3.0")},
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
