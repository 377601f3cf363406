"""What the statements of a policy must and must not have, and whether their actions apply to their resources."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from tfls.documents import arns
from tfls.documents.catalogue import Action, action_named
from tfls.documents.flaws import Flaw, Misfit, Ungrammatical
from tfls.documents.parts import Locator, Part
from tfls.documents.shapes import Grammar

Element = Literal["Effect", "Action", "Principal", "Resource"]

_REQUIRED: Mapping[Grammar, tuple[Element, ...]] = {
    "identity": ("Effect", "Action", "Resource"),
    "trust": ("Effect", "Action", "Principal"),
    "resource": ("Effect", "Action", "Principal"),
    "bucket": ("Effect", "Action", "Principal", "Resource"),
    "any": ("Effect", "Action"),
}
_FORBIDDEN: Mapping[Grammar, Element] = {"identity": "Principal", "trust": "Resource"}
_ELEMENTS: tuple[Element, ...] = ("Effect", "Action", "Principal", "Resource")
# Where two APIs have an action of one name, the catalogue gives the resources of only one.
_SHARED_BY_SEVERAL_APIS = (
    "apigateway", "aws-marketplace", "elasticloadbalancing", "greengrass", "kinesisanalytics", "lex", "ses",
)  # fmt: skip
# These were renamed, and take the ARNs of both names.
_RENAMED = ({"codestar-connections", "codeconnections"},)
_SID = re.compile(r"[0-9A-Za-z]*")


class Outline(NamedTuple):
    """Which elements a statement surely has, with where, and which it may have."""

    locate: Locator
    sure: Mapping[Element, Locator]
    possible: frozenset[Element]
    sid: tuple[str, Locator] | None
    is_always_there: bool = True


def outline_of(statement: Part, is_always_there: bool) -> Outline:
    members = {name: member for name in _ELEMENTS if (member := statement.member(name, f"Not{name}"))}
    sid = statement.member("Sid")
    return Outline(
        statement.members[0].locate if statement.members else statement.locate,
        {name: member.locate for name, member in members.items() if member.is_sure},
        frozenset(_ELEMENTS if statement.is_open else members),
        (sid.part.text, sid.part.locate_text) if sid and sid.part.kind == "string" and sid.part.constant else None,
        is_always_there,
    )


def against_grammar(statements: Sequence[Outline], grammar: Grammar) -> Iterator[Flaw]:
    sids: dict[str, Locator] = {}
    for statement in statements:
        if missing := next((name for name in _REQUIRED[grammar] if name not in statement.possible), None):
            yield Flaw(statement.locate(), Ungrammatical("missing", missing, grammar))
        if (forbidden := _FORBIDDEN.get(grammar)) and forbidden in statement.sure:
            yield Flaw(statement.sure[forbidden](), Ungrammatical("forbidden", forbidden, grammar))
        if statement.sid and grammar in ("identity", "trust"):
            sid, locate = statement.sid
            if not _SID.fullmatch(sid):
                yield Flaw(locate(), Ungrammatical("sid", "Sid", grammar, sid))
            elif grammar == "trust" or not statement.is_always_there:
                continue
            elif (first := sids.setdefault(sid, locate)) is not locate:
                yield Flaw(locate(), Ungrammatical("repeated sid", "Sid", grammar, sid), (first().node,))


def unlike_the_others(statements: Sequence[Outline]) -> Iterator[Flaw]:
    """No kind of policy takes both statements with a principal and statements without."""
    named = [statement.sure["Principal"] for statement in statements if "Principal" in statement.sure]
    lacking = [one for one in statements if "Principal" not in one.possible and "Action" in one.possible]
    for statement in lacking if len(named) >= len(lacking) else ():
        yield Flaw(statement.locate(), Ungrammatical("unlike the others", "Principal", "any"), (named[0]().node,))


def opposites_in(statement: Part) -> Iterator[Flaw]:
    for name in _ELEMENTS[1:]:
        one, other = statement.member(name), statement.member(f"Not{name}")
        if one and other and one.is_sure and other.is_sure:
            yield Flaw(other.locate(), Ungrammatical("both", name, "any", other.key))


def misfits_in(statement: Part) -> Iterator[Flaw]:
    listed, resources = statement.member("Action", "actions"), statement.member("Resource", "resources")
    given = [leaf.text for leaf in resources.part.leaves() if leaf.kind != "null"] if resources else []
    if not listed or not resources or not given or not all(map(_is_telling, given)):
        return
    # It may stand for any of several statements, of which another has these resources.
    if statement.member("NotResource") or statement.is_open:
        return
    actions = [(leaf, action) for leaf in listed.part.leaves() if (action := _action_of(leaf))]
    misfits = {action.name: (leaf, action) for leaf, action in actions if not _may_apply(action, given)}
    sure = {name: found for name, found in misfits.items() if not _is_listing(found[1], given)}
    if shown := sure or misfits:
        kinds = next(iter(shown.values()))[1].resources
        related = tuple(leaf.locate_text().node for leaf, _ in shown.values())
        yield Flaw(resources.part.locate(), Misfit(tuple(shown), tuple(kinds), not sure), related)


def _is_listing(action: Action, resources: Sequence[str]) -> bool:
    service, _, name = action.name.partition(":")
    is_beside_its_own = service in map(arns.service_of, resources)
    return not action.resources and name.startswith(("List", "Describe")) and is_beside_its_own


def _is_telling(resource: str) -> bool:
    return arns.is_below_another(resource) or (arns.is_described(resource) and not arns.fault_of_arn(resource))


def _action_of(leaf: Part) -> Action | None:
    service, _, name = leaf.text.partition(":")
    return action_named(service.lower(), name)


def _may_apply(action: Action, resources: Sequence[str]) -> bool:
    service = action.name.partition(":")[0]
    if service in _SHARED_BY_SEVERAL_APIS:
        return True
    if any(service in names and set(map(arns.service_of, resources)) & (names - {service}) for names in _RENAMED):
        return True
    if forms := [form for forms in action.resources.values() for form in forms]:
        # An action on other services' resources comes to take those of more services than are listed.
        listed = set(map(arns.service_of, forms))
        is_for_others = not all(other.startswith(service) for other in listed)
        unlisted = set(map(arns.service_of, resources)) - listed if is_for_others else ()
        return bool(unlisted) or any(arns.may_be_any(resource, forms) for resource in resources)
    # AWS checks some such actions against a wide ARN of their own service, which the catalogue does not give.
    return any(arns.is_below_another(one) or (arns.service_of(one) == service and _is_wide(one)) for one in resources)


def _is_wide(arn: str) -> bool:
    return bool(re.fullmatch(r"(?:[a-zA-Z-]+[:/])?[*:/]*\*.*|log-group::.*", arn.split(":", 5)[5]))
