"""What the JSON reader keeps of the outer members of a file, so that an edit reads only those that it touches."""

import re
from collections import deque
from dataclasses import dataclass

from tfls.syntax.tree import Entry, Item, Node, ObjectOf, TupleOf, Word

_GOES_ON = re.compile(r"[\w.+-]")


@dataclass(slots=True, eq=False)
class Member(Entry):
    """An entry that is a block's keyword, a label, or directly in a top-level block. It has an anchor of its own.

    Every block below it shares its `word`, which outlasts an edit of the value. `items` are what it was read as.
    """

    word: Word
    depth: int
    is_sound: bool
    items: tuple[Item, ...] | None = None


class Earlier:
    """The members that an object had before the edit, each of which is handed out once."""

    def __init__(self, text: str, value: Node | None) -> None:
        self.text = text
        self._by_key: dict[str, deque[Member]] = {}
        for member in members_of(value) if value else ():
            if isinstance(member, Member):
                self._by_key.setdefault(text[member.key.start : member.key.end], deque()).append(member)

    def take(self, spelling: str) -> Member | None:
        namesakes = self._by_key.get(spelling)
        return namesakes.popleft() if namesakes else None

    def stands_at(self, member: Member, text: str, start: int) -> bool:
        """Whether the new text has all of the member there, and it does not go on, as a number may."""
        old = self.text[member.start : member.end]
        return member.is_sound and text.startswith(old, start) and not _GOES_ON.match(text, start + len(old))


def move(member: Member, distance: int) -> None:
    member.anchor.shift += distance
    if member.word.anchor is not member.anchor:
        member.word.anchor.shift += distance
        for inner in members_of(member.value):
            if isinstance(inner, Member):
                move(inner, distance)


def members_of(node: Node) -> list[Entry]:
    """The members of an object, or of every object in an array, which Terraform reads alike."""
    bodies = node.items if isinstance(node, TupleOf) else (node,)
    return [entry for body in bodies if isinstance(body, ObjectOf) for entry in body.entries]
