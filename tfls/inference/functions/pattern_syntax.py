"""Reads a regular expression as Terraform does (RE2's syntax), and spells it for the `regex` package."""

import re
from typing import NamedTuple

_MOST_REPEATS = 1000
_COUNT = "(?:0|[1-9][0-9]*)"
_REPETITION = re.compile(rf"(?:([*+?])|\{{({_COUNT})(,({_COUNT})?)?\}})(\??)")
_OPENING = re.compile(r"\((?!\?)|\(\?P?<(?P<name>\w+)>|\(\?(?P<on>[imsU]*)(?:-(?P<off>[imsU]+))?(?P<end>[:)])", re.A)
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)", re.DOTALL)
_NAMED_CLASS = re.compile(r"\[:(\^?)(.*?):\]", re.DOTALL)
_CLASS_ESCAPE = re.compile(r"\\(?:([dswDSW])|([pP])(?:\{(\^?)([^}]*)\}|(.)))", re.DOTALL)
_CHARACTER = re.compile(
    r"(?P<plain>[^\\])|\\(?:(?P<octal>0[0-7]{0,2}|[1-7][0-7]{1,2})|x(?P<hex>[0-9A-Fa-f]{2}|\{[0-9A-Fa-f]+\})"
    r"|(?P<control>[afnrtv])|(?P<sign>[\0-/:-@\[-`{-\x7f]))"
)
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_WORD = "0-9A-Za-z_"
_PERL_CLASSES = {"d": "0-9", "s": r"\t\n\f\r ", "w": _WORD}
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "ascii": r"\x00-\x7f", "blank": r"\t ", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": r"!-\~", "lower": "a-z", "print": r" -\~", "punct": r"!-/:-@\[-`{-\~",
    "space": r"\t-\r ", "upper": "A-Z", "word": _WORD, "xdigit": "0-9A-Fa-f",
}  # fmt: skip
_PLACES = {
    "^": r"\A",
    "$": r"\Z",
    r"\A": r"\A",
    r"\z": r"\Z",
    r"\b": rf"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))",
    r"\B": rf"(?:(?<=[{_WORD}])(?=[{_WORD}])|(?<![{_WORD}])(?![{_WORD}]))",
}
_PLACES_IN_LINES = _PLACES | {"^": r"(?<![^\n])", "$": r"(?![^\n])"}


class InvalidPatternError(Exception):
    pass


class Translation(NamedTuple):
    """`names` has one for each group, empty if it has none. `size` is the length with repetitions written out.

    The two engines always agree on whether there is a match, but on its extent only if no loop `repeats_nothing`.
    """

    text: str
    names: tuple[str, ...]
    size: int
    repeats_nothing: bool


class _Piece(NamedTuple):
    text: str
    may_be_empty: bool = False
    size: int = 1
    repeats: int = 1


def translate(pattern: str) -> Translation:
    """Raises `InvalidPatternError`."""
    reader = _Reader(pattern)
    whole = reader.choices()
    if reader.at < len(pattern):
        raise InvalidPatternError(f"unexpected ): {pattern}")
    return Translation(f"(?V1-f){whole.text}", tuple(reader.names), whole.size, reader.repeats_nothing)


class _Reader:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.at = 0
        self.flags: set[str] = set()
        self.names: list[str] = []
        self.repeats_nothing = False

    def choices(self) -> _Piece:
        """Reads up to the end of the group."""
        choices: list[list[_Piece]] = [[]]
        while self.at < len(self.pattern) and self.pattern[self.at] != ")":
            if self._skip("|"):
                choices.append([])
            elif repetition := self._take(_REPETITION):
                if not choices[-1]:
                    raise InvalidPatternError(f"missing argument to repetition operator: {repetition[0]}")
                choices[-1][-1] = self._repeated(choices[-1][-1], repetition)
            else:
                choices[-1] += self._pieces()
        pieces = [piece for choice in choices for piece in choice]
        return _Piece(
            "|".join("".join(piece.text for piece in choice) for choice in choices),
            any(all(piece.may_be_empty for piece in choice) for choice in choices),
            sum(piece.size for piece in pieces) + 1,
            max((piece.repeats for piece in pieces), default=1),
        )

    def _pieces(self) -> list[_Piece]:
        if self.pattern[self.at] == "(":
            return self._group()
        if quoted := self._take(_QUOTED):
            return [self._folded(_spelt(character)) for character in quoted[1]]
        for written, place in (_PLACES_IN_LINES if "m" in self.flags else _PLACES).items():
            if self._skip(written):
                return [_Piece(place, may_be_empty=True)]
        if self._skip("."):
            return [_Piece("(?s:.)" if "s" in self.flags else r"[^\n]")]
        if self._skip("["):
            return [self._folded(self._class())]
        return [self._folded(self._class_escape() or _spelt(self._character()))]

    def _group(self) -> list[_Piece]:
        opening, outer = self._take(_OPENING), self.flags
        if not opening:
            raise InvalidPatternError(f"invalid or unsupported Perl syntax: {self.pattern[self.at : self.at + 3]}")
        self.flags = (outer | set(opening["on"] or "")) - set(opening["off"] or "")
        if opening["end"] == ")":
            return []
        self.names += [] if opening["end"] else [opening["name"] or ""]
        inner = self.choices()
        if not self._skip(")"):
            raise InvalidPatternError(f"missing closing ): {self.pattern}")
        self.flags = outer
        return [inner._replace(text=f"(?:{inner.text})" if opening["end"] else f"({inner.text})")]

    def _repeated(self, piece: _Piece, repetition: re.Match[str]) -> _Piece:
        if second := self._take(_REPETITION):
            raise InvalidPatternError(f"invalid nested repetition operator: {repetition[0]}{second[0]}")
        sign, low, comma, high, lazy = repetition.groups()
        least = int(sign == "+") if sign else int(low[:9])
        most = 1 if sign == "?" else None if sign or (comma and not high) else int((high or low)[:9])
        copies = max(least, 1) if most is None else most
        if least > copies or copies * piece.repeats > _MOST_REPEATS:
            raise InvalidPatternError(f"invalid repeat count: {repetition[0]}")
        self.repeats_nothing |= piece.may_be_empty and most not in (least, 1)
        is_lazy = bool(lazy) != ("U" in self.flags)
        text = f"(?:{piece.text}){{{least},{'' if most is None else most}}}{'?' * is_lazy}"
        # The package writes out each repetition that must match, and then the loop, so nested ones multiply.
        return _Piece(text, piece.may_be_empty or not least, piece.size * (least + 1), piece.repeats * copies or 1)

    def _class(self) -> str:
        start, is_negated = self.at - 1, self._skip("^")
        members: list[str] = []
        while not (members and self._skip("]")):
            if self.at == len(self.pattern):
                raise InvalidPatternError(f"missing closing ]: {self.pattern[start:]}")
            members.append(self._named_class() or self._class_escape() or self._range())
        return f"[{'^' * is_negated}{''.join(members)}]"

    def _range(self) -> str:
        start, low = self.at, self._character()
        if self.pattern[self.at + 1 : self.at + 2] in ("]", "") or not self._skip("-"):
            return _spelt(low)
        if (high := self._character()) < low:
            raise InvalidPatternError(f"invalid character class range: {self.pattern[start : self.at]}")
        return f"{_spelt(low)}-{_spelt(high)}"

    def _named_class(self) -> str | None:
        named = self._take(_NAMED_CLASS)
        if named and named[2] not in _POSIX_CLASSES:
            raise InvalidPatternError(f"invalid character class range: {named[0]}")
        return f"[{named[1]}{_POSIX_CLASSES[named[2]]}]" if named else None

    def _class_escape(self) -> str | None:
        if not (escape := self._take(_CLASS_ESCAPE)):
            return None
        perl, letter, caret, name, initial = escape.groups()
        if perl:
            return f"[{'^' * perl.isupper()}{_PERL_CLASSES[perl.lower()]}]"
        if not (found := _unicode_property(name or initial or "")):
            raise InvalidPatternError(f"invalid character class range: {escape[0]}")
        return f"[{'^' * ((letter == 'P') != bool(caret))}{found}]"

    def _character(self) -> str:
        found = self._take(_CHARACTER)
        if found and found.lastgroup not in ("octal", "hex"):
            return found["plain"] or found["sign"] or _CONTROLS[found["control"]]
        if (
            found
            and (code := int(found["octal"], 8) if found["octal"] else int(found["hex"].strip("{}"), 16)) < 0x110000
        ):
            return chr(code)
        raise InvalidPatternError(f"invalid escape sequence: {found[0] if found else self.pattern[self.at :][:2]}")

    def _folded(self, text: str) -> _Piece:
        return _Piece(f"(?i:{text})" if "i" in self.flags else text)

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self.pattern, self.at):
            self.at = found.end()
        return found

    def _skip(self, text: str) -> bool:
        is_next = self.pattern.startswith(text, self.at)
        self.at += len(text) * is_next
        return is_next


def _spelt(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"


def _unicode_property(name: str) -> str | None:
    """Only categories and scripts have a name in RE2."""
    import regex

    if name in ("Any", "ASCII", "Assigned"):
        return rf"\p{{{name}}}"
    for kind in ("General_Category", "Script") if re.fullmatch(r"[A-Za-z_ -]+", name) else ():
        try:
            return str(regex.compile(rf"\p{{{kind}={name}}}").pattern)
        except regex.error:
            continue
    return None
