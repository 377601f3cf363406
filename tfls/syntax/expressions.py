"""Scans one expression: owns its brackets, line breaks and comments, and hands skeletons to the grammar."""

import re
from typing import cast

from tfls import limits
from tfls.syntax import templates
from tfls.syntax.numbers import parse_number
from tfls.syntax.skeleton import parse_skeleton
from tfls.syntax.source import Anchor
from tfls.syntax.tree import (
    Entry,
    GetAttr,
    Literal,
    LongNumber,
    Node,
    ObjectOf,
    Parentheses,
    ParseError,
    Remark,
    TupleOf,
    Variable,
    Word,
    string_of,
)

# Beside letters and digits, a name may hold combining marks, which `\w` leaves out.
_NAME_TAIL = r"[\w\-\u0300-\u036f\u0483-\u0487\u0591-\u05bd\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e\u3099\u309a]*+"
NAME = rf"[^\W\d]{_NAME_TAIL}"
TRIVIA = r"(?:[ \t\r\n]++|(?:\#|//)[^\n]*+|/\*(?s:.*?)\*/)*+"
INLINE_TRIVIA = r"[ \t\r]*+(?:/\*(?s:.*?)\*/[ \t\r]*+)*+"


def _token_pattern(trivia: str) -> re.Pattern[str]:
    return re.compile(
        rf"""{trivia}(?:
          (?P<call>(?!(?:if|in)[ \t]*\(){NAME}(?:::{NAME})*+)[ \t]*+\(
        | (?P<name>{NAME}(?:\.{NAME})*+)
        | (?P<end>[\n\#]|//|\Z)
        | (?P<quote>")
        | (?P<number>[0-9]++(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)
        | (?P<splat>\[{TRIVIA}\*{TRIVIA}\]|\.[ \t]*+\*)
        | (?P<heredoc><<)
        | (?P<other>\.\.\.|=>|[=!<>]=|&&|\|\||/\*|(?s:.))
        )""",
        re.VERBOSE,
    )


_TOKEN_ON_LINE = _token_pattern(INLINE_TRIVIA)
_TOKEN = _token_pattern(TRIVIA)
_TRIVIA = re.compile(TRIVIA)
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
    "?": "?",
    ":": ":",
    ",": ",",
    "=>": "A",
    "...": "E",
}
_OPERAND_ENDS = frozenset("x.0iSs")
_ADVICE = {
    "'": "strings take double quotes, not single ones",
    "/*": "this comment is never closed",
    "\\": "a backslash has no meaning outside a string",
}


class Scanner:
    """Reads expressions from `text`, and gathers the references and remarks in them."""

    def __init__(self, text: str, anchor: Anchor, legacy: bool) -> None:
        self.text = text
        self.anchor = anchor
        self.legacy = legacy
        self.position = 0
        self.depth = 0
        self.references: list[GetAttr] = []
        self.remarks: list[Remark] = []

    def expression(self, multiline: bool) -> Node:
        """Reads up to the first token that cannot belong to the expression, and leaves `position` before it."""
        shapes: list[str] = []
        tokens: list[Node] = []
        self._scan(shapes, tokens, _TOKEN if multiline else _TOKEN_ON_LINE, whole_group=False)
        if not tokens:
            raise self.unexpected("an expression", multiline)
        return tokens[0] if shapes == ["x"] else self._parse(shapes, tokens)

    def skip_trivia(self) -> str:
        """Moves to the next token on any line, and returns its first character."""
        self.position = cast(re.Match[str], _TRIVIA.match(self.text, self.position)).end()
        return self.text[self.position : self.position + 1]

    def unexpected(self, wanted: str, multiline: bool) -> ParseError:
        token = self._peek(multiline)
        kind = cast(str, token.lastgroup)
        if kind == "end":
            return ParseError(f"expected {wanted} before the line ends", max(self.position - 1, 0), self.position)
        return ParseError(_ADVICE.get(token[kind], f"expected {wanted}, not `{token[kind][:40]}`"), *token.span(kind))

    def descend(self, low: int) -> None:
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            high = min(low + 1, len(self.text))
            raise ParseError(f"nested more than {limits.NESTING_DEPTH} levels deep", low, high, "limit")

    def number(self, low: int, high: int) -> Node:
        number = parse_number(self.text[low:high])
        return LongNumber(self.anchor, low, high) if number is None else Literal(self.anchor, low, high, number)

    def _peek(self, multiline: bool) -> re.Match[str]:
        return cast(re.Match[str], (_TOKEN if multiline else _TOKEN_ON_LINE).match(self.text, self.position))

    def _scan(self, shapes: list[str], tokens: list[Node], pattern: re.Pattern[str], whole_group: bool) -> None:
        """Appends tokens to a skeleton. Within a `whole_group`, separators and keywords belong to it too."""
        text, anchor = self.text, self.anchor
        open_conditionals = 0
        after_operand = False
        token: Node
        while True:
            match = cast(re.Match[str], pattern.match(text, self.position))
            kind = cast(str, match.lastgroup)
            if kind == "end":
                return
            spelling = match[kind]
            low, high = match.span(kind)
            shape = "x"
            if kind == "other" and spelling not in "([{.":
                if spelling == "!" or (spelling == "-" and not after_operand):
                    shape = "!"
                    if shapes and shapes[-1] == "!" and len(cast(Word, tokens[-1]).name) < limits.NESTING_DEPTH:
                        shapes.pop()
                        run = cast(Word, tokens.pop())
                        low, spelling = run.low, run.name + spelling
                else:
                    shape = _SHAPES.get(spelling, "")
                    if not shape or (not whole_group and (shape in ",AE" or (shape == ":" and not open_conditionals))):
                        return
                    open_conditionals += (shape == "?") - (shape == ":")
                token = Word(anchor, low, high, spelling)
            elif kind == "splat":
                shape, token = "S" if spelling[0] == "[" else "s", Node(anchor, low, high)
            elif spelling == ".":
                shape, token = self._step(high, shapes, tokens)
            elif spelling in ("in", "if") and shapes[1:2] == ["F"] and (after_operand or shapes[-1] == "E"):
                shape, token = "N" if spelling == "in" else "I", Node(anchor, low, high)
            elif after_operand and spelling == "[":
                shape, token = "i", self._bracketed(low, "]")
            elif after_operand and spelling == "(" and isinstance(name := tokens[-1], Variable):
                del shapes[-1], tokens[-1]
                token = self._group(["f"], [Word(anchor, name.low, high, name.name)], ")")
            elif after_operand:
                return
            elif kind == "name":
                token = self._name(spelling, low)
            elif kind == "quote":
                token = templates.quoted(self, low)
            elif kind == "call":
                token = self._group(["f"], [Word(anchor, low, match.end(), spelling)], ")")
            elif kind == "number":
                token = self.number(low, high)
            elif kind == "heredoc":
                token = templates.heredoc(self, low)
            else:
                token = self._open(spelling, low)
            self.position = token.high
            shapes.append(shape)
            tokens.append(token)
            after_operand = shape in _OPERAND_ENDS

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
        self._scan(shapes, tokens, _TOKEN, whole_group=True)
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
            separator = self._peek(multiline=False)
            if separator["other"] not in ("=", ":"):
                raise self.unexpected("`=`", multiline=False)
            self.position = separator.end()
            value = self.expression(multiline=False)
            entries.append(Entry(self.anchor, key.low, value.high, key, value))
            following = self._peek(multiline=False)
            if following["other"] == ",":
                self.position = following.end()
            elif following["end"] is None and following["other"] != "}":
                raise self.unexpected("`,` or a new line", multiline=False)
        return ObjectOf(self.anchor, low, self._close(low, "}", "`}`"), tuple(entries))
