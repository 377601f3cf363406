"""Compares what an argument or a block is given with the shape that it must have."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TypeGuard, get_args

from tfls.documents import statements
from tfls.documents.actions import ALL_OPERATORS, fault_of_action, is_operator, slip_for
from tfls.documents.arns import fault_of_arn
from tfls.documents.flaws import BadArn, Flaw, Problem, Ungrammatical, UnknownKey, UnknownWord, WrongType
from tfls.documents.holders import POLICY_DOCUMENT
from tfls.documents.json_text import is_plain_json
from tfls.documents.parts import Locator, Member, Part, Spot, is_known
from tfls.documents.policy_blocks import outlines_in
from tfls.documents.reading import documents_in, part_of, read_document
from tfls.documents.shapes import Grammar, Role, Shape, ShapeName, identifiers_of, shape_named
from tfls.language.spelling import closest_name
from tfls.language.unrendered import is_placeholder
from tfls.syntax import tree
from tfls.syntax.json_values import is_json
from tfls.values.marks import JsonText, Retyped
from tfls.values.model import Value

_INTEGER = re.compile(r"-?[0-9]{1,10}")
_COMMENT = re.compile(r"(?i)[_#/$]|comment")
_ARN_START = re.compile(r"\s*(?:aws:)?arn:")


def flaws_of_argument(value: Value, node: tree.Node, name: ShapeName) -> Iterator[Flaw]:
    for text, at in documents_in(value, node):
        making = text.making
        if making and isinstance(making.node, tree.Block):
            if _is_grammar(name) and making.node.labels[0].name == POLICY_DOCUMENT:
                yield from statements.against_grammar(list(outlines_in(making.node)), name)
            continue
        if name == "json" and ((making and making.how == "encoding") or is_plain_json(text.string or "")):
            continue
        document, flaws = read_document(text, at)
        yield from flaws
        if document:
            yield from _flaws(document, shape_named(name), "")
            yield from _of_policy(document, name) if _is_grammar(name) else ()


def flaws_of_block(
    block: tree.Block, arguments: Mapping[str, tuple[tree.Node, Value]], name: ShapeName
) -> Iterator[Flaw]:
    locate = partial(Spot, block.keyword, "near")
    parts = {key: part_of(value, Spot(node, "expression")) for key, (node, value) in arguments.items()}
    members = [Member(key, locate, part) for key, part in parts.items()]
    yield from _flaws(Part("object", locate, members=members), shape_named(name), "")
    if "identifiers" in parts and "type" in parts:
        yield from _flaws(parts["identifiers"], identifiers_of(parts["type"].text), "identifiers")
    if "values" in parts:
        yield from _of_compared(parts["values"])


def flaws_of_policy_document(block: tree.Block) -> Iterator[Flaw]:
    """Whatever it is used for."""
    return statements.unlike_the_others(list(outlines_in(block)))


def _is_grammar(name: ShapeName) -> TypeGuard[Grammar]:
    return name in get_args(Grammar)


def _of_policy(policy: Part, grammar: Grammar) -> Iterator[Flaw]:
    listed = policy.member("Statement")
    if not listed and policy.kind == "object" and policy.members and _has_only(policy, shape_named(grammar)):
        yield Flaw(policy.members[0].locate(), Ungrammatical("missing", "Statement", grammar))
    found = [one for one in listed.part.leaves() if one.kind == "object"] if listed else []
    # A wrong key is the cause of a missing one.
    spelt_right = [one for one in found if _has_only(one, shape_named(grammar).keys["Statement"])]
    sure = (
        {one for one in listed.part.items if not one.value.may_be_unset}
        if listed and listed.part.kind == "array"
        else ()
    )
    yield from statements.against_grammar([statements.outline_of(one, one in sure) for one in spelt_right], grammar)
    for actions in filter(None, (one.member("Action") for one in found if grammar == "trust")):
        for action in actions.part.leaves():
            if action.constant and action.text.lower().partition(":")[0] not in ("sts", "*"):
                yield Flaw(action.locate_text(), Ungrammatical("not sts", "Action", grammar, action.text))


def _has_only(part: Part, shape: Shape) -> bool:
    return not part.is_open and all(member.key in shape.keys for member in part.members)


def _flaws(part: Part, shape: Shape, key: str, is_element: bool = False) -> Iterator[Flaw]:
    """`key` is the nearest above the part."""
    if part.kind in ("null", "unknown"):
        return
    choices = part.items if part.kind == "either" else [part]
    fitting = [choice for choice in choices if _has_kind(choice, shape)]
    if not fitting and not _is_told_otherwise(choices[0], is_element or not key):
        found = choices[0]
        text = found.constant if len(choices) == 1 and found.kind in ("string", "number", "bool") else None
        yield Flaw(part.locate(), WrongType(key, is_element, found.kind, shape.kinds, text))
    for choice in fitting:
        if choice.kind == "either":
            yield from _flaws(choice, shape, key, is_element)
        elif choice.kind == "object":
            yield from _of_object(choice, shape, key)
        elif choice.kind == "string":
            yield from _of_string(choice, shape, key)
        elif shape.element:
            for item in choice.items:
                yield from _flaws(item, shape.element, key, is_element=True)


def _has_kind(part: Part, shape: Shape) -> bool:
    if part.kind == "either":
        return any(_has_kind(choice, shape) for choice in part.items)
    if part.kind == "number" and "integer" in shape.kinds:
        return not part.constant or bool(_INTEGER.fullmatch(part.text) and abs(int(part.text)) < 2**31)
    return not shape.kinds or part.kind in (*shape.kinds, "unknown", "null")


def _is_told_otherwise(part: Part, stands_alone: bool) -> bool:
    """A silent conversion, and JSON text that is encoded again, are findings of their own."""
    marks = part.value.marks
    is_text = any(isinstance(mark, JsonText) for mark in marks) or _is_document(part.value.string or "")
    return (stands_alone and is_text) or any(isinstance(mark, Retyped) for mark in marks)


def _is_document(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and '"' in text and is_json(text)


def _of_object(part: Part, shape: Shape, above: str) -> Iterator[Flaw]:
    for member in part.members:
        is_named = is_known(member.key)
        if key := shape.key_for(member.key):
            yield from _flaws(member.part, shape.keys[key], member.key)
        elif shape.keys:
            if is_named and not shape.is_open and member.part.kind != "null":
                yield from _of_unknown_key(member, shape)
        elif shape.element:
            yield from _flaws(member.part, shape.element, member.key if is_named else above, not is_named)
        if shape.role == "conditions":
            yield from _of_operator(member.key, member.locate)
            yield from (flaw for test in member.part.members for flaw in _of_compared(test.part))
    if shape.role == "statement":
        yield from statements.opposites_in(part)
        yield from statements.misfits_in(part)


def _of_unknown_key(member: Member, shape: Shape) -> Iterator[Flaw]:
    if not (shape.is_lenient and _COMMENT.match(member.key)):
        meant = slip_for(member.key, shape.keys) or closest_name(member.key, shape.keys)
        yield Flaw(member.locate(), UnknownKey(member.key, meant, shape.is_lenient))


def _of_string(part: Part, shape: Shape, key: str) -> Iterator[Flaw]:
    text = part.text
    if shape.role == "operator":
        yield from _of_operator(text, part.locate_text)
    elif problem := _of_word(text, shape, key) if shape.words else _of_name(text, shape.role):
        yield Flaw(part.locate_text(), problem)


def _of_word(text: str, shape: Shape, key: str) -> Problem | None:
    if not text or not is_known(text) or text in shape.words:
        return None
    meant = slip_for(text, shape.words)
    if shape.is_lenient and (not meant or meant.lower() == text.lower()):
        return None
    return UnknownWord(key, text, meant, shape.words)


def _of_name(text: str, role: Role) -> Problem | None:
    match role:
        case "action":
            return fault_of_action(text) if is_known(text) else None
        case "resource":
            return None if is_placeholder(text) else fault_of_arn(text)
        case "principal" if _ARN_START.match(text):
            return fault_of_arn(text) or (BadArn("wildcard") if "*" in text else None)
        case "principal" if text.endswith(".amazonaws.com") and is_known(text):
            return BadArn("a service")
        case "service" if _ARN_START.match(text):
            return BadArn("an arn")
    return None


def _of_operator(name: str, locate: Locator) -> Iterator[Flaw]:
    if name and is_known(name) and not is_operator(name):
        meant = slip_for(name, ALL_OPERATORS) or closest_name(name, ALL_OPERATORS)
        yield Flaw(locate(), UnknownWord("", name, meant, ()))


def _of_compared(values: Part) -> Iterator[Flaw]:
    """A condition may compare with any text, so only what starts like an ARN is held to be one."""
    for leaf in values.leaves():
        if _ARN_START.match(leaf.text) and (fault := fault_of_arn(leaf.text)):
            yield Flaw(leaf.locate_text(), fault)
