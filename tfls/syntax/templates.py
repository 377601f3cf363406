"""Reads quoted strings, heredocs and bare templates (`.tftpl` files and the strings of `.tf.json`)."""

import re

from tfls.syntax import escapes
from tfls.syntax.lexicon import HEREDOC_START, NAME, PLAIN_STRING, heredoc_end, template_marks
from tfls.syntax.reader import Reader
from tfls.syntax.template_space import Piece, remove_space
from tfls.syntax.tree import (
    Interpolation,
    Invalid,
    Literal,
    Node,
    ParseError,
    Remark,
    Template,
    TemplateFor,
    TemplateForm,
    TemplateIf,
    Word,
)

_DIRECTIVE = re.compile(r"\s*(if|else|endif|for|endfor)(?![\w-])")
_LOOP_NAMES = re.compile(rf"\s*({NAME})(?:\s*,\s*({NAME}))?\s+in(?![\w-])")


def quoted(scanner: Reader, low: int) -> Node:
    if plain := PLAIN_STRING.match(scanner.text, low):
        return Literal(scanner.anchor, low, plain.end(), plain[1])
    reader = _TemplateReader(scanner, "quoted", low, len(scanner.text))
    parts = reader.read(low + 1)
    return reader.finish(parts, scanner.position + 1)


def heredoc(scanner: Reader, low: int) -> Node:
    opening = HEREDOC_START.match(scanner.text, low)
    if not opening:
        raise ParseError("a heredoc starts with `<<NAME` at the end of a line", low, low + 2)
    closing = heredoc_end(opening, scanner.legacy)
    if not closing:
        raise ParseError(f"this heredoc is never closed by a line with `{opening[2]}` alone", low, opening.end(2))
    reader = _TemplateReader(scanner, "heredoc", low, closing.start())
    parts = reader.read(opening.end())
    return reader.finish(parts, closing.end(), is_indented=bool(opening[1]))


def bare(scanner: Reader) -> Node:
    """The scanner's whole text, read as a template."""
    reader = _TemplateReader(scanner, "bare", 0, len(scanner.text))
    return reader.finish(reader.read(0), len(scanner.text))


class _TemplateReader:
    def __init__(self, scanner: Reader, form: TemplateForm, low: int, limit: int) -> None:
        self.scanner = scanner
        self.form = form
        self.low = low
        self.limit = limit
        self.special = template_marks(form == "quoted", scanner.legacy)
        self.is_nested_in_legacy = scanner.legacy and scanner.interpolations > 0
        self.strips_space = False
        self.pieces: list[Piece] = []
        self.remarks: list[Remark] = []

    def read(self, position: int) -> list[Node]:
        self.scanner.position = position
        parts, stray = self._parts()
        if stray:
            raise ParseError(f"`%{{ {stray.name} }}` has nothing to close", stray.low, stray.high)
        return parts

    def finish(self, parts: list[Node], high: int, is_indented: bool = False) -> Node:
        if is_indented or self.strips_space:
            remove_space(self.pieces, self.form == "quoted", is_indented)
        anchor = self.scanner.anchor
        node: Node
        match parts:
            case []:
                node = Literal(anchor, self.low, high, "")
            case [Literal(value=value)]:
                node = Literal(anchor, self.low, high, value)
            case _:
                node = Template(anchor, self.low, high, tuple(parts), self.form, self.strips_space)
        for remark in self.remarks:
            remark.string = node
        self.scanner.remarks += self.remarks
        return node

    def _parts(self) -> tuple[list[Node], Word | None]:
        """Reads up to the template's end, or up to a directive that closes another, which is returned too."""
        scanner = self.scanner
        parts: list[Node] = []
        while True:
            start = scanner.position
            text, opener = self._text()
            if text:
                parts.append(literal := Literal(scanner.anchor, start, scanner.position, text))
                self.pieces.append(literal)
            if not opener:
                return parts, None
            part = self._sequence(opener)
            if isinstance(part, Word):
                return parts, part
            parts.append(part)

    def _text(self) -> tuple[str, str]:
        """The decoded text up to the next `${` or `%{`, and which of those it is, if any."""
        scanner, text = self.scanner, self.scanner.text
        pieces = []
        while special := self.special.search(text, scanner.position, self.limit):
            found, at = special[0], special.start()
            pieces.append(text[scanner.position : at])
            scanner.position = at
            if found == "\n" and not self.is_nested_in_legacy:
                break
            if found in ('"', "${", "%{"):
                return "".join(pieces), "" if found == '"' else found
            if found == "\\":
                decoded, scanner.position = escapes.decode(text, at, scanner.legacy)
                pieces.append(text[at : scanner.position] if decoded is None else decoded)
                if decoded not in ('"', "\\"):
                    place = Node(scanner.anchor, at, scanner.position)
                    self.remarks.append(Remark("invalid-escape" if decoded is None else "escape", place))
                continue
            if found == "$${" and text[at - 1 : at] == "$":
                self.remarks.append(Remark("doubled-dollar", Node(scanner.anchor, at - 1, special.end())))
            elif found == "$${" and self.form == "quoted" and text.startswith(("var.", "local."), special.end()):
                self.remarks.append(Remark("doubled-dollar", Node(scanner.anchor, at, special.end())))
            pieces.append(found[1:] or found)
            scanner.position = special.end()
        if self.form == "quoted":
            raise ParseError("this string is not closed on its line", self.low, self.low + 1)
        pieces.append(text[scanner.position : self.limit])
        scanner.position = self.limit
        return "".join(pieces), ""

    def _sequence(self, opener: str) -> Node:
        scanner = self.scanner
        low, depth, remarks, references = scanner.position, scanner.depth, len(scanner.remarks), len(scanner.references)
        scanner.descend(low)
        scanner.position += 2
        self.pieces.append("{~" if self._strip_marker() else "{")
        keyword = _DIRECTIVE.match(scanner.text, scanner.position) if opener == "%{" else None
        scanner.interpolations += 1
        try:
            head = self._head(opener, keyword, low)
        except ParseError as error:
            remark = escapes.explain(scanner.text, scanner.anchor, low, self.limit, error, self.form == "quoted")
            if not remark:
                raise
            del scanner.remarks[remarks:], scanner.references[references:]
            self.remarks.append(remark)
            scanner.position, scanner.depth = remark.place.high, depth
            invalid = Invalid(scanner.anchor, low, scanner.position)
            if not keyword:
                return Interpolation(scanner.anchor, low, scanner.position, invalid)
            head = self._broken_head(keyword[1], invalid)
        finally:
            scanner.interpolations -= 1
        if isinstance(head, TemplateIf | TemplateFor):
            self._body(head)
        scanner.depth = depth
        return head

    def _head(self, opener: str, keyword: re.Match[str] | None, low: int) -> Node:
        scanner, anchor = self.scanner, self.scanner.anchor
        if opener == "${":
            expression = scanner.expression(multiline=True)
            interpolation = Interpolation(anchor, low, self._close(low), expression)
            if isinstance(expression, Literal) and scanner.text[low + 2 : interpolation.high - 1].isdigit():
                self.remarks.append(Remark("numbered", interpolation))
            return interpolation
        if not keyword:
            raise ParseError("`%{` must start `if`, `else`, `endif`, `for` or `endfor`", low, low + 2)
        scanner.position = keyword.end()
        if keyword[1] == "if":
            condition = scanner.expression(multiline=True)
            return TemplateIf(anchor, low, self._close(low), condition, (), ())
        if keyword[1] != "for":
            return Word(anchor, low, self._close(low), keyword[1])
        names = _LOOP_NAMES.match(scanner.text, scanner.position)
        if not names:
            raise ParseError("expected `for NAME in COLLECTION`", low, scanner.position)
        *key, value = [Word(anchor, *names.span(group), names[group]) for group in (1, 2) if names[group]]
        scanner.position = names.end()
        collection = scanner.expression(multiline=True)
        return TemplateFor(anchor, low, self._close(low), key[0] if key else None, value, collection, ())

    def _broken_head(self, keyword: str, invalid: Invalid) -> Node:
        span = invalid.anchor, invalid.low, invalid.high
        if keyword == "if":
            return TemplateIf(*span, invalid, (), ())
        if keyword == "for":
            return TemplateFor(*span, None, Word(*span, ""), invalid, ())
        return Word(*span, keyword)

    def _body(self, head: TemplateIf | TemplateFor) -> None:
        parts, closer = self._parts()
        if isinstance(head, TemplateFor):
            wanted, head.body = "endfor", tuple(parts)
        else:
            wanted, head.then = "endif", tuple(parts)
            if closer and closer.name == "else":
                parts, closer = self._parts()
                head.otherwise = tuple(parts)
        if not closer or closer.name != wanted:
            raise ParseError(f"this directive is never closed by `%{{ {wanted} }}`", head.low, head.high)
        head.high = closer.high

    def _strip_marker(self) -> bool:
        if is_there := self.scanner.text.startswith("~", self.scanner.position):
            self.scanner.position += 1
            self.strips_space = True
        return is_there

    def _close(self, low: int) -> int:
        scanner = self.scanner
        scanner.skip_trivia()
        self.pieces.append("~}" if self._strip_marker() else "}")
        if scanner.position >= self.limit or scanner.text[scanner.position] == '"':
            raise ParseError(f"this `{scanner.text[low : low + 2]}` is never closed", low, low + 2)
        if scanner.text[scanner.position] != "}":
            raise scanner.unexpected("`}`", multiline=True)
        scanner.position += 1
        return scanner.position
