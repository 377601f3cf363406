"""How the native syntax spells its tokens, as patterns that the token stream and the parsers all build on."""

import re

# Beside letters and digits, a name may hold the marks of any script, which `\w` leaves out. Listing those would slow
# every start, so this takes all that is not a space or a common sign.
_MARK = r"[^\s\x00-\xb6\xb8-\xff\u2000-\u203e\u2041-\u20cf\u3001-\u3003\udc80-\udcff\ufeff\ufffd\U0001f000-\U0001faff]"
_NAME_TAIL = rf"[\w-]*+(?:{_MARK}[\w-]*+)*+"
NAME = rf"[^\W\d]{_NAME_TAIL}"
NUMBER = r"[0-9]++(?:\.[0-9]++|\.(?=[eE][+-]?[0-9]))?(?:[eE][+-]?[0-9]++)?"
LONG_OPERATOR = r"\.\.\.|=>|[=!<>]=|&&|\|\|"

LINE_COMMENT_START = r"(?:\#|//)"
LINE_COMMENT = rf"{LINE_COMMENT_START}[^\n]*(?!(?<=\r)\n)"
BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
TRIVIA = rf"(?:[ \t\r\n]++|{LINE_COMMENT}|{BLOCK_COMMENT})*+"
INLINE_TRIVIA = rf"[ \t\r]*+(?:{BLOCK_COMMENT}[ \t\r]*+)*+"
LINE_END = rf"\n|{LINE_COMMENT_START}|\Z"

# A label or a key in quotes, which holds no sequence. The group is its text.
QUOTED_WORD = r'"((?:[^"\\\n]|\\.)*+)"'
PLAIN_STRING = re.compile(r'"([^"\\$%\n]*+)"')
HEREDOC_START = re.compile(r"<<(-?)([\w-]+)\r?\n")

_TEMPLATE_MARKS = {
    (True, False): re.compile(r'["\\\n]|\$\$\{|%%\{|[$%]\{'),
    (False, False): re.compile(r"\$\$\{|%%\{|[$%]\{"),
    (True, True): re.compile(r'["\\\n]|\$\$|\$\{'),
    (False, True): re.compile(r"\$\$|\$\{"),
}


def template_marks(is_quoted: bool, legacy: bool) -> re.Pattern[str]:
    """Finds whatever does not stand for itself in the text of a template."""
    return _TEMPLATE_MARKS[is_quoted, legacy]


def heredoc_end(opening: re.Match[str], legacy: bool = False) -> re.Match[str] | None:
    """The line that closes the heredoc, up to the end of its marker. The group is the blank rest of that line.

    For 0.11, any line that ends with the marker will do.
    """
    start = r"(?:^[^\S\n]*+)?" if legacy else r"^[^\S\n]*+"
    closing = re.compile(rf"(?m){start}{re.escape(opening[2])}(?=([^\S\n]*?)\r?$)")
    first = closing.search(opening.string, opening.end())
    is_named_inside = first and not legacy and opening.string.find(opening[2], opening.end(), first.start()) >= 0
    return (is_named_inside and _end_past_nested(opening, closing)) or first


def _end_past_nested(opening: re.Match[str], closing: re.Pattern[str]) -> re.Match[str] | None:
    """A heredoc inside a `${…}` of another may have the same marker."""
    marks = re.compile(rf"{closing.pattern}|<<-?{re.escape(opening[2])}\r?\n|\$\$\{{|%%\{{|[$%]?\{{|\}}")
    open_braces = [0]
    for mark in marks.finditer(opening.string, opening.end()):
        if mark[1] is not None:
            open_braces.pop()
        elif mark[0] in ("${", "%{") or (open_braces[-1] and mark[0] in "{}"):
            open_braces[-1] += -1 if mark[0] == "}" else 1
        elif open_braces[-1] and mark[0].startswith("<<"):
            open_braces.append(0)
        if not open_braces:
            return mark
    return None
