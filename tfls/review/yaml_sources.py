"""The YAML that a module decodes, as its plain scalars and the places where they are written."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tfls.cache import by_text
from tfls.inference.facts import FileRead, YamlDecoded
from tfls.review.review import Review
from tfls.syntax import tree
from tfls.syntax.source import Anchor, Lines, SourceFile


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


def decoded_yaml(review: Review) -> dict[tree.Node, list[YamlSource]]:
    """By the call of `yamldecode`."""
    paths = {fact.text: fact.path for fact in review.facts(FileRead)}
    found: dict[tree.Node, dict[str, YamlSource]] = {}
    for fact in review.facts(YamlDecoded):
        text = fact.text.removeprefix("\ufeff")
        found.setdefault(fact.node, {})[text] = YamlSource(text, paths.get(text), fact.literal)
    return {call: list(sources.values()) for call, sources in found.items()}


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
