"""How a document differs from its shape. These are records with no words, which the rules supply."""

from typing import Literal, NamedTuple

from tfls.documents.parts import PartKind, Spot
from tfls.documents.shapes import Grammar, Kind
from tfls.syntax.tree import Node

Syntax = Literal["value", "key", "colon", "comma", "last comma", "closer", "end", "string", "escape", "bom", "unclosed"]


class NotJson(NamedTuple):
    """`templates` are those that made the text."""

    fault: Syntax
    templates: tuple[Node, ...]


class RepeatedKey(NamedTuple):
    key: str


class WrongType(NamedTuple):
    """`text` is that of a primitive, where it is known. `key` is the nearest above it."""

    key: str
    is_element: bool
    found: PartKind
    wanted: tuple[Kind, ...]
    text: str | None


class UnknownKey(NamedTuple):
    key: str
    meant: str | None
    is_dropped: bool


class UnknownWord(NamedTuple):
    """With no `key`, it is the operator of a condition."""

    key: str
    word: str
    meant: str | None
    words: tuple[str, ...]


class Ungrammatical(NamedTuple):
    """A statement and one of its keys, in a policy of some grammar. `other` is a key or a value that it is about."""

    fault: Literal["missing", "forbidden", "both", "unlike the others", "sid", "repeated sid", "not sts"]
    key: str
    grammar: Grammar
    other: str = ""


class UnknownAction(NamedTuple):
    fault: Literal["form", "service", "action"]
    action: str
    meant: str | None


class BadArn(NamedTuple):
    """`field` is the text of the one that is wrong, and `meant` a whole ARN."""

    fault: Literal[
        "start", "fields", "partition", "service", "region", "account", "resource", "wildcard", "a service", "an arn"
    ]
    field: str = ""
    meant: str | None = None


class Misfit(NamedTuple):
    """Actions that apply to none of their statement's resources. `kinds` are what the first of them does apply to.

    One that `is_listing` lists things of a resource's own service, for which the catalogue gives no type of resource.
    """

    actions: tuple[str, ...]
    kinds: tuple[str, ...]
    is_listing: bool


Problem = NotJson | RepeatedKey | WrongType | UnknownKey | UnknownWord | Ungrammatical | UnknownAction | BadArn | Misfit


class Flaw(NamedTuple):
    spot: Spot
    problem: Problem
    related: tuple[Node, ...] = ()
