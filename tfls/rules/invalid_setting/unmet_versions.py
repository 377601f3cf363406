"""`required_version` constraints that rule out the version which is pinned, or one another."""

import functools
from collections.abc import Iterator, Sequence

from tfls.language import features
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.structure.calls import KnownCall, calls
from tfls.syntax import tree
from tfls.versions import LATEST, allows, is_constraint, newest_allowed
from tfls.workspace.version_choice import required_versions

_Constraints = Sequence[tree.Attribute]


def unmet_versions(context: RuleContext) -> Iterator[Issue]:
    """A conflict that lies within one child is reported there."""
    if context.versions.has(features.LANGUAGE_BLOCK):
        return
    agreed: list[tree.Attribute] = []
    for own in _well_formed(required_versions(context.configuration)):
        if not _can_be_met([*agreed, own]):
            yield _conflict(own.value, "no version meets both this and the module's other `required_version`", agreed)
            continue
        agreed.append(own)
        yield from _against_the_pin(context, own.value, "this", [own])
    for call in {call.child: call for call in reversed(calls(context))}.values():
        yield from _of_a_call(context, call, agreed)


def _of_a_call(context: RuleContext, call: KnownCall, agreed: list[tree.Attribute]) -> Iterator[Issue]:
    """Adds the child's constraints to those that are `agreed`, if it can."""
    below = (one for module in context.descendants(call.child) for one in required_versions(module.sources.documents))
    known = set(map(tree.string_of, agreed))
    new, place = _well_formed([one for one in below if tree.string_of(one) not in known]), call.block.labels[0]
    if not new or not _can_be_met(new):
        return
    if not _can_be_met([*agreed, *new]):
        message = f"no version meets both the `required_version` of `{call.address}` and that of the rest"
        yield _conflict(place, message, [*new, *agreed])
        return
    agreed += new
    if context.versions_of(call.child.environment.folder).in_use != context.versions.in_use:
        yield from _against_the_pin(context, place, f"`{call.address}`", new)


def _against_the_pin(context: RuleContext, place: tree.Node, what: str, constraints: _Constraints) -> Iterator[Issue]:
    """Only a version file says for sure what runs here."""
    versions = context.versions
    unmet = [one for one in constraints if not allows(versions.in_use, tree.string_of(one) or "")]
    if unmet and versions.source.startswith("."):
        message = f"`{versions.source}` chooses {versions.program} {versions.in_use}, which {what} rules out"
        yield Issue(place, "warning", message, related=[(one, "ruled out here") for one in unmet if one.value != place])


def _conflict(place: tree.Node, message: str, constraints: _Constraints) -> Issue:
    return Issue(place, "error", message, related=[(one, "a constraint is here") for one in constraints])


def _well_formed(constraints: _Constraints) -> list[tree.Attribute]:
    return [one for one in constraints if is_constraint(tree.string_of(one) or "") and _can_be_met([one])]


def _can_be_met(constraints: _Constraints) -> bool:
    return _is_met_by_some_version(frozenset(tree.string_of(one) or "" for one in constraints))


@functools.lru_cache(maxsize=256)
def _is_met_by_some_version(texts: frozenset[str]) -> bool:
    return newest_allowed(LATEST, *texts) is not None
