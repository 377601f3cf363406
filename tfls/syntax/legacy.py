"""The dialect of Terraform 0.11 and older: values are literals, and line breaks and commas are both optional."""

import re

from tfls.syntax import templates
from tfls.syntax.bodies import BodyReader
from tfls.syntax.lexicon import QUOTED_WORD, TRIVIA
from tfls.syntax.tree import Entry, Item, Literal, Node, ObjectOf, TupleOf, Word

_WORD = rf"{QUOTED_WORD}|([^\W\d][\w.-]*+)"
_KEY = re.compile(_WORD)
_LABEL = re.compile(rf"{TRIVIA}(?:{_WORD}|(\{{))")
_EQUALS_BEFORE_BODY = re.compile(r"\s*=(?=\s*\{)")
_SCALAR = re.compile(r"(true|false)\b|(-?0[xX][0-9a-fA-F]{1,16})|-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


class LegacyBodyReader(BodyReader):
    """0.11 does not tell a nested block from a map, so inside a top-level block both become attributes."""

    legacy = True

    def item(self, start: int) -> Item:
        key = self._key()
        holds_blocks = not self.parents and self.file.path.suffix != ".tfvars"
        if holds_blocks and (equals := _EQUALS_BEFORE_BODY.match(self.text, self.scanner.position)):
            self.scanner.position = equals.end()
        if holds_blocks and self.label():
            return self.block(key)
        return self.attribute(key)

    def value(self) -> Node:
        """What follows a key: `= value`, a body, or another key and what follows that."""
        scanner = self.scanner
        following = scanner.skip_trivia()
        if following == "=":
            scanner.position += 1
        elif following != "{":
            scanner.descend(scanner.position)
            entry = self._entry()
            scanner.depth -= 1
            return ObjectOf(entry.anchor, entry.low, entry.high, (entry,))
        return self._literal()

    def check_item_end(self, one_line: bool) -> None:
        end = self.scanner.position
        self.scanner.position = self.scanner.position + 1 if self.scanner.skip_trivia() == "," else end

    def label(self) -> re.Match[str] | None:
        return _LABEL.match(self.text, self.scanner.position)

    def _key(self) -> Word:
        scanner = self.scanner
        key = _KEY.match(self.text, scanner.position)
        if not key:
            raise scanner.unexpected("a key", multiline=False)
        scanner.position = key.end()
        return Word(scanner.anchor, *key.span(), key[2] or key[1])

    def _entry(self) -> Entry:
        key: Node
        if self.text.startswith('"', self.scanner.position):
            key = self._literal()
        else:
            word = self._key()
            key = Literal(word.anchor, word.low, word.high, word.name)
        value = self.value()
        return Entry(key.anchor, key.low, value.high, key, value)

    def _literal(self) -> Node:
        scanner = self.scanner
        first, low = scanner.skip_trivia(), scanner.position
        node: Node
        if first == '"':
            node = templates.quoted(scanner, low)
        elif self.text.startswith("<<", low):
            node = templates.heredoc(scanner, low)
        elif first in ("[", "{"):
            node = self._collection(low, "]" if first == "[" else "}")
        elif not (scalar := _SCALAR.match(self.text, low)):
            raise scanner.unexpected('a literal or a "${…}", as Terraform 0.11 has no bare expressions', False)
        elif scalar[1] or scalar[2]:
            node = Literal(scanner.anchor, low, scalar.end(), scalar[1] == "true" if scalar[1] else int(scalar[2], 16))
        else:
            node = scanner.number(low, scalar.end())
        scanner.position = node.high
        return node

    def _collection(self, low: int, closer: str) -> Node:
        scanner = self.scanner
        scanner.descend(low)
        scanner.position = low + 1
        items: list[Node] = []
        entries: list[Entry] = []
        while scanner.skip_trivia() != closer:
            if closer == "]":
                items.append(self._literal())
            else:
                entries.append(self._entry())
            self.check_item_end(one_line=False)
        scanner.depth -= 1
        span = scanner.anchor, low, scanner.position + 1
        return TupleOf(*span, tuple(items)) if closer == "]" else ObjectOf(*span, tuple(entries))
