"""The YAML that a module decodes, as its plain scalars and the places where they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tfls.cache import by_text
from tfls.inference.facts import FileRead, YamlDecoded
from tfls.inference.functions.yaml_scalars import BOOLS, time_in
from tfls.language.name_heuristics import holds_a_word, is_quantity, is_version
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree
from tfls.syntax.numbers import format_number, parse_number
from tfls.syntax.source import Anchor, Lines, SourceFile

_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{2,}[eE][0-9]{2,}|[0-9]{4,}[eE][0-9]+|[0-9][eE][0-9]{4,}")
_TRAILING_ZERO = re.compile(r"[0-9]+\.[0-9]*0")
_TENTH_RELEASE = re.compile(r"[1-9][0-9]?\.[1-4]0")
_MOST_ZEROS = 100
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Scalar(NamedTuple):
    """`names` are the keys above it. `peers` has the values at the same keys, in every element of every list."""

    text: str
    start: int
    names: tuple[str, ...]
    peers: list[str]
    is_plain: bool
    is_key: bool
    is_repeated: bool


@dataclass(frozen=True)
class YamlSource:
    """`path` is that of the file which holds the very text, and `literal` the string that does."""

    text: str
    path: Path | None
    literal: tree.Node | None

    @property
    def name(self) -> str:
        return f"`{self.path.name}`" if self.path else "this YAML"

    @property
    def scalars(self) -> list[Scalar]:
        return _scalars(self.text)

    def place_of(self, scalar: Scalar) -> tree.Node | None:
        if self.path:
            return tree.Node(Anchor(SourceFile(self.path, self.text)), scalar.start, scalar.start + len(scalar.text))
        if not self.literal or not self.literal.text.startswith("<<"):
            return None
        # A heredoc has the same lines, but for their indentation and its escapes.
        decoded, written = Lines(self.text), Lines(self.literal.text)
        line = decoded.position(scalar.start)[0]
        if line + 1 >= len(written) or not written.line(line + 1).endswith(decoded.line(line)):
            return None
        start = written.end(line + 1) - (decoded.end(line) - scalar.start)
        return self.literal.part(start, start + len(scalar.text))


def decoded_yaml(context: RuleContext) -> dict[tree.Node, list[YamlSource]]:
    """By the call of `yamldecode`."""
    paths = {fact.text: fact.path for fact in context.facts(FileRead)}
    found: dict[tree.Node, dict[str, YamlSource]] = {}
    for fact in context.facts(YamlDecoded):
        text = fact.text.removeprefix("\ufeff")
        found.setdefault(fact.node, {})[text] = YamlSource(text, paths.get(text), fact.literal)
    return {call: list(sources.values()) for call, sources in found.items()}


def retyped(scalar: Scalar) -> str | None:
    """What Terraform makes of a scalar, where its place shows that text was meant."""
    text, names = scalar.text, scalar.names[-2:]
    if not scalar.is_plain:
        return None
    if text in BOOLS:
        among_words = any(peer not in BOOLS and peer.isalpha() and peer.lower() != "null" for peer in scalar.peers)
        return str(BOOLS[text]).lower() if scalar.is_key or among_words or holds_a_word(names[-1:]) else None
    if _DATE.fullmatch(text):
        return time_in(text) if scalar.is_key or is_version(names[-1:]) else None
    is_release = scalar.is_key or is_version(names) or (_TENTH_RELEASE.fullmatch(text) and not is_quantity(names))
    if _IDENTIFIER.fullmatch(text) or (_TRAILING_ZERO.fullmatch(text) and is_release):
        number = parse_number(text)
        return _written_out(text) if number is None else format_number(number)
    return None


def _written_out(text: str) -> str:
    """The start of a number that is too large to carry."""
    digits, _, exponent = text.lower().partition("e")
    return (digits + "0" * min(int(exponent[:9] or 0), _MOST_ZEROS)).lstrip("0") or "0"


@by_text
def _scalars(text: str) -> list[Scalar]:
    """Only those that may be retyped or are repeated. The text has been decoded, so it is neither broken nor deep."""
    import yaml

    events, lines = iter(yaml.parse(text, Loader=yaml.CSafeLoader)), Lines(text)
    peers: dict[tuple[str, ...], list[str]] = {}

    def read(event: Any, names: tuple[str, ...], keys: set[str] | None = None) -> Iterator[Scalar]:
        if isinstance(event, yaml.ScalarEvent):
            mark: Any = event.end_mark
            start, others = lines.start(mark.line) + mark.column - len(event.value), peers.setdefault(names, [])
            is_plain = not event.style and not event.tag and text.startswith(event.value, start)
            is_repeated = keys is not None and event.value in keys and event.value != "<<"
            others.append(event.value) if keys is None else keys.add(event.value)
            if is_repeated or (is_plain and (len(event.value) <= 3 or event.value[0].isdigit())):
                yield Scalar(event.value, start, names, others, is_plain, keys is not None, is_repeated)
        elif isinstance(event, yaml.CollectionStartEvent):
            seen: set[str] = set()
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                if isinstance(event, yaml.MappingStartEvent):
                    yield from read(inner, names, seen)
                    yield from read(next(events), (*names, getattr(inner, "value", "")))
                else:
                    yield from read(inner, names)

    return [scalar for event in events for scalar in read(event, ())]
