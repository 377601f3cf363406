"""Backslash escapes, and the two escaping mistakes that stop a `${…}` or `%{…}` from parsing."""

import re

from tfls.syntax.source import Anchor
from tfls.syntax.tree import Node, ParseError, Remark

_SIMPLE = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_LEGACY_SIMPLE = {**_SIMPLE, "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_CODE_POINT = re.compile(r"u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5}|0010[0-9a-fA-F]{4})")
_SELECTORS = {character: selector for selector, character in _SIMPLE.items()}
_ESCAPE_OR_UNUSUAL = re.compile(rf"\\(?:{_CODE_POINT.pattern}|.)|[^ -~]")
_LEGACY_BYTE = re.compile(r"x([0-9a-fA-F]{2})|([0-3][0-7]{2})")
_BRACE_OR_STRING = re.compile(r'[{}\n]|(\\++)"|"(?:[^"\\\n]|\\.)*+"|\\++')
_ESCAPED_BLANK = re.compile(r"\\+[nrt]")
_ONE_ESCAPE = re.compile(r'\\([\\"/])')
# What shells, IAM policies, CloudFormation, curl, Apache and the like write after `${` or `%{`.
_FOREIGN = re.compile(
    r"""\$\{(?:[\#!@*][\w@*\[\]]*|[\w./-]+(?:\[[@*]\]|(?::|\#|%|/|\^|,)(?:[^{}"\n]|\$?\{[^{}"\n]*\})*+))\}
      | \$\{\{[^{}\n]*\}\}
      | %\{(?!~?\s*(?:if|for|else|endif|endfor)\b)[^{}"\n]*+\}""",
    re.VERBOSE,
)


def decode(text: str, at: int, legacy: bool) -> tuple[str | None, int]:
    """What the backslash at `at` stands for, or None if it is invalid, and where the escape ends."""
    selector = text[at + 1 : at + 2]
    if simple := (_LEGACY_SIMPLE if legacy else _SIMPLE).get(selector):
        return simple, at + 2
    if (code := _CODE_POINT.match(text, at + 1)) and not 0xD800 <= (point := int(code[1] or code[2], 16)) < 0xE000:
        return chr(point), code.end()
    if legacy and (code := _LEGACY_BYTE.match(text, at + 1)):
        return chr(int(code[1], 16) if code[1] else int(code[2], 8)), code.end()
    return None, at + 1 if selector in "\r\n$%" else at + 2


def respelt(source: str) -> str:
    """The text of a quoted string with its printable characters written out, and all others escaped."""

    def spell(found: re.Match[str]) -> str:
        character = decode(source, found.start(), legacy=False)[0] if len(found[0]) > 1 else found[0]
        if character is None or character in "$%{":
            return found[0]
        if character in _SELECTORS:
            return "\\" + _SELECTORS[character]
        if character.isprintable():
            return character
        return f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"

    return _ESCAPE_OR_UNUSUAL.sub(spell, source)


def explain(text: str, anchor: Anchor, low: int, limit: int, error: ParseError, quoted: bool) -> Remark | None:
    """A remark that covers the whole sequence at `low`, or None where not even its end can be found."""
    if error.kind == "limit":
        return None
    if foreign := _FOREIGN.match(text, low, limit):
        return Remark("placeholder", Node(anchor, low, foreign.end()))
    if text.startswith("\\", error.low) and (unescaped := _unescape(text, low, limit)):
        return Remark("escaped-quote", Node(anchor, low, unescaped[1]), repair=unescaped[0])
    # Outside quotes the rest of the template can be saved, since a brace on the same line surely is not the string's.
    end = text.find("}", error.low, limit) + 1
    if not quoted and end and "\n" not in text[low:end]:
        return Remark("malformed", Node(anchor, low, end), error.message)
    return None


def _unescape(text: str, low: int, limit: int) -> tuple[str, int] | None:
    """The sequence at `low` with its over-escaped strings put right, and where it ends."""
    pieces: list[str] = []
    position, depth, repaired = low, 0, False
    while token := _BRACE_OR_STRING.search(text, position, limit):
        end = token.end()
        if blank := _ESCAPED_BLANK.match(text, token.start()):
            piece, end = " ", blank.end()
        elif backslashes := token[1]:
            # Each round of escaping turns n backslashes before a quote into 2n + 1.
            count = len(backslashes)
            closing = re.compile(rf'(?<!\\)(?:\\{{{2 * count + 2}}})*+\\{{{count}}}"|\n').search(text, end, limit)
            if not closing or closing[0] == "\n":
                return None
            piece, end, repaired = text[token.start() : closing.end()], closing.end(), True
            for _ in range(count.bit_length()):
                piece = _ONE_ESCAPE.sub(r"\1", piece)
        else:
            piece = token[0]
            depth += (piece == "{") - (piece == "}")
        pieces += text[position : token.start()], piece
        position = end
        if depth == 0:
            return ("".join(pieces), end) if repaired else None
    return None
