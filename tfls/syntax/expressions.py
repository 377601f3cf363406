"""Scans one expression: owns its brackets, line breaks and comments, and hands skeletons to the grammar."""

import re
from typing import cast

from tfls import limits
from tfls.syntax import templates
from tfls.syntax.lexicon import NAME, TRIVIA
from tfls.syntax.numbers import parse_number
from tfls.syntax.reader import TERM, TERM_ON_LINE, Reader
from tfls.syntax.skeleton import parse_skeleton
from tfls.syntax.tree import (
    Entry,
    GetAttr,
    Literal,
    LongNumber,
    Node,
    ObjectOf,
    Parentheses,
    ParseError,
    TupleOf,
    Variable,
    Word,
    string_of,
)

_FOR = re.compile(rf"{TRIVIA}for(?![\w-])")
_STEP = re.compile(rf"{TRIVIA}(?:(?P<name>{NAME})|(?P<index>[0-9]{{1,18}})(?P<chained>\.[0-9])?)")
_LEGACY_STEP = re.compile(r"(?P<index>[0-9]{1,18})(?![\w-])|(?P<name>[\w-]+)(?P<chained>(?!))?")
_KEYWORDS = {"true": True, "false": False, "null": None}
_SHAPES = {
    **dict.fromkeys(("==", "!="), "="),
    **dict.fromkeys(("<", ">", "<=", ">="), "<"),
    **dict.fromkeys("+-", "+"),
    **dict.fromkeys("*/%", "*"),
    "&&": "&",
    "||": "|",
    "!": "!",
    "?": "?",
    ":": ":",
    ",": ",",
    "=>": "A",
    "...": "E",
}
_OPERAND_ENDS = frozenset("x.0iSs")


class Scanner(Reader):
    """Reads expressions from `text`, and gathers the references, called functions and remarks in them."""

    def expression(self, multiline: bool) -> Node:
        shapes: list[str] = []
        tokens: list[Node] = []
        self._scan(shapes, tokens, TERM if multiline else TERM_ON_LINE, whole_group=False)
        if not tokens:
            raise self.unexpected("an expression", multiline)
        return tokens[0] if shapes == ["x"] else self._parse(shapes, tokens)

    def number(self, low: int, high: int) -> Node:
        number = parse_number(self.text[low:high])
        return LongNumber(self.anchor, low, high) if number is None else Literal(self.anchor, low, high, number)

    def _scan(self, shapes: list[str], tokens: list[Node], pattern: re.Pattern[str], whole_group: bool) -> None:
        """Appends tokens to a skeleton. Within a `whole_group`, separators and keywords belong to it too."""
        text = self.text
        open_conditionals = 0
        after_operand = False
        token: Node
        while True:
            match = pattern.match(text, self.position)
            if not match or (kind := match.lastgroup or "end") == "end":
                return
            spelling = match[kind]
            low, high = match.span(kind)
            if kind == "other" and spelling not in "([{.":
                shape = "!" if spelling == "-" and not after_operand else _SHAPES.get(spelling, "")
                if not shape or (not whole_group and (shape in ",AE" or (shape == ":" and not open_conditionals))):
                    return
                open_conditionals += (shape == "?") - (shape == ":")
                token = Word(self.anchor, low, high, spelling)
                token = _with_earlier_signs(token, shapes, tokens) if shape == "!" else token
            elif spelling in ("in", "if") and shapes[1:2] == ["F"] and (after_operand or shapes[-1] == "E"):
                shape, token = "N" if spelling == "in" else "I", Node(self.anchor, low, high)
            elif kind == "name" and not after_operand:
                shape, token = "x", self._name(spelling, low)
            elif not after_operand and kind != "splat" and spelling != ".":
                shape, token = "x", self._operand(kind, spelling, low, match.end())
            elif suffix := self._suffix(kind, spelling, low, shapes, tokens):
                shape, token = suffix
            else:
                return
            self.position = token.high
            shapes.append(shape)
            tokens.append(token)
            after_operand = shape in _OPERAND_ENDS

    def _operand(self, kind: str, spelling: str, low: int, high: int) -> Node:
        if kind == "quote":
            return templates.quoted(self, low)
        if kind == "call":
            return self._call(Word(self.anchor, low, high, "".join(spelling.split())))
        if kind == "number":
            return self.number(low, high)
        if kind == "heredoc":
            return templates.heredoc(self, low)
        return self._open(spelling, low)

    def _suffix(
        self, kind: str, spelling: str, low: int, shapes: list[str], tokens: list[Node]
    ) -> tuple[str, Node] | None:
        """What carries on the operand before it, with its shape."""
        high = low + len(spelling)
        if kind == "splat":
            return "S" if spelling[0] == "[" else "s", Node(self.anchor, low, high)
        if spelling == ".":
            return self._step(high, shapes, tokens)
        if spelling == "[":
            return "i", self._bracketed(low, "]")
        if spelling == "(" and isinstance(name := tokens[-1], Variable):
            del shapes[-1], tokens[-1]
            return "x", self._call(Word(self.anchor, name.low, high, name.name))
        return None

    def _call(self, name: Word) -> Node:
        self.functions.append(name.name.removeprefix("core::"))
        return self._group(["f"], [name], ")")

    def _parse(self, shapes: list[str], tokens: list[Node]) -> Node:
        if len(tokens) > limits.CHAINED_TERMS:
            message = f"more than {limits.CHAINED_TERMS} terms in one expression"
            raise ParseError(message, tokens[0].low, tokens[0].high, "limit")
        return parse_skeleton("".join(shapes), tokens)

    def _name(self, spelling: str, low: int) -> Node:
        anchor = self.anchor
        root, *names = spelling.split(".")
        high = low + len(root)
        node: Node
        node = Literal(anchor, low, high, _KEYWORDS[root]) if root in _KEYWORDS else Variable(anchor, low, high, root)
        if len(names) > limits.CHAINED_TERMS:
            raise ParseError(f"more than {limits.CHAINED_TERMS} terms in one expression", low, high, "limit")
        for name in names:
            high += len(name) + 1
            node = GetAttr(anchor, low, high, node, name)
        if isinstance(node, GetAttr):
            self.references.append(node)
        return node

    def _step(self, position: int, shapes: list[str], tokens: list[Node]) -> tuple[str, Node]:
        step = (_LEGACY_STEP if self.legacy else _STEP).match(self.text, position)
        if not step or (step["name"] and "\n" in step[0] and self.depth == 0):
            raise ParseError("an attribute name must follow `.`", position - 1, position)
        if step["chained"]:
            raise ParseError("indexes written with `.` cannot be chained; use `[…]`", position, step.end())
        if step["index"]:
            return "0", Literal(self.anchor, position, step.end(), int(step["index"]))
        if shapes[-1:] == ["x"] and isinstance(base := tokens[-1], Variable | GetAttr):
            del shapes[-1], tokens[-1]
            self.references.append(reference := GetAttr(self.anchor, base.low, step.end(), base, step["name"]))
            return "x", reference
        return ".", Word(self.anchor, position, step.end(), step["name"])

    def _open(self, bracket: str, low: int) -> Node:
        if bracket == "(":
            return self._group(["("], [Node(self.anchor, low, low + 1)], ")")
        if keyword := _FOR.match(self.text, low + 1):
            opening = [Node(self.anchor, low, low + 1), Node(self.anchor, keyword.end() - 3, keyword.end())]
            return self._group([bracket, "F"], opening, "]" if bracket == "[" else "}")
        self.descend(low)
        self.position = low + 1
        node = self._tuple(low) if bracket == "[" else self._object(low)
        self.depth -= 1
        return node

    def _group(self, shapes: list[str], tokens: list[Node], closer: str) -> Node:
        opener = tokens[0].high - 1
        self.descend(opener)
        self.position = tokens[-1].high
        self._scan(shapes, tokens, TERM, whole_group=True)
        high = self._close(opener, closer, f"`{closer}`")
        self.depth -= 1
        return self._parse([*shapes, closer], [*tokens, Node(self.anchor, high - 1, high)])

    def _bracketed(self, low: int, closer: str) -> Node:
        self.descend(low)
        self.position = low + 1
        inner = self.expression(multiline=True)
        self.depth -= 1
        return Parentheses(self.anchor, low, self._close(low, closer, f"`{closer}`"), inner)

    def _close(self, opener: int, closer: str, wanted: str) -> int:
        following = self.skip_trivia()
        if following == closer:
            return self.position + 1
        if following in ")]}=":
            raise ParseError(f"this `{self.text[opener]}` is never closed", opener, opener + 1)
        raise self.unexpected(wanted, multiline=True)

    def _tuple(self, low: int) -> Node:
        items = []
        while self.skip_trivia() not in "]}":
            items.append(self.expression(multiline=True))
            if self.skip_trivia() != ",":
                break
            self.position += 1
        return TupleOf(self.anchor, low, self._close(low, "]", "`,` or `]`"), tuple(items))

    def _object(self, low: int) -> Node:
        entries = []
        while self.skip_trivia() not in "})]":
            key = self.expression(multiline=False)
            if isinstance(key, Variable) or (
                isinstance(key, Literal) and string_of(key) is None and key.text.isalpha()
            ):
                key = Literal(key.anchor, key.low, key.high, key.text)
            separator = self.peek(multiline=False)
            if separator["other"] not in ("=", ":"):
                raise self.unexpected("`=`", multiline=False)
            self.position = separator.end()
            value = self.expression(multiline=False)
            entries.append(Entry(self.anchor, key.low, value.high, key, value))
            following = self.peek(multiline=False)
            if following["other"] == ",":
                self.position = following.end()
            elif following["end"] is None and following["other"] != "}":
                raise self.unexpected("`,` or a new line", multiline=False)
        return ObjectOf(self.anchor, low, self._close(low, "}", "`}`"), tuple(entries))


def _with_earlier_signs(sign: Word, shapes: list[str], tokens: list[Node]) -> Node:
    """A run of `!` and `-` becomes one token, so that its length does not make a new skeleton."""
    if shapes[-1:] != ["!"] or len((run := cast(Word, tokens[-1])).name) >= limits.NESTING_DEPTH:
        return sign
    del shapes[-1], tokens[-1]
    return Word(sign.anchor, run.low, sign.high, run.name + sign.name)
