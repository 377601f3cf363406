"""What is still open at a place in a file, found from the text before it alone, which need not parse."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfls.language import file_kinds
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.expressions import NAME

_CODE = re.compile(
    rf"""(?P<comment>(?:\#|//)[^\n]*+\n?|/\*(?s:.*?)(?:\*/|\Z))
       | <<-?(?P<heredoc>[\w-]+)\r?\n
       | (?P<call>(?!(?:if|in)[ \t]*\(){NAME}(?:::{NAME})*+)[ \t]*+\(
       | {NAME}(?:\.{NAME})*+ | => | [=!<>]= | :: | [\n\S]""",
    re.VERBOSE,
)
_TEXT = r"\$\$\{|%%\{|\$\{|%\{~?\s*(?P<directive>\w*)"
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)("?)')
_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}", "%{": "}", '"': '"'}


@dataclass
class Bracket:
    """`opener` is a bracket, a quote, `<<`, `#`, `body`, `template`, or `directive` for the text inside one.

    `name` is the function of a call, a heredoc's marker or a directive's keyword. `owed` has the separators that the
    element being typed still lacks, the next one last.
    """

    opener: str
    name: str = ""
    owed: tuple[str, ...] = ()
    commas: int = 0
    is_loop: bool = False

    @property
    def is_text(self) -> bool:
        return self.opener in ('"', "<<", "template", "directive")

    @property
    def remainder(self) -> str:
        """What would make the element being typed whole."""
        return "".join(f" {separator} null" for separator in reversed(self.owed))

    @property
    def closer(self) -> str:
        if self.opener == "directive":
            return f"%{{ end{self.name} }}"
        return f"\n{self.name}\n" if self.opener == "<<" else _CLOSERS.get(self.opener, "")


def open_brackets(document: Document, offset: int) -> list[Bracket]:
    """Outermost first. The first is the body or the template itself. In JSON, there are none outside a string."""
    text, name = document.text, document.path.name
    if not file_kinds.is_configuration(name) and not file_kinds.is_tfvars(name):
        return _scan(text[:offset], Bracket("template"))
    if not document.file.is_json:
        return _scan(text[_last_item_start(document.items, offset) : offset], Bracket("body", owed=("=",)))
    strings = _JSON_STRING.findall(text, text.rfind("\n", 0, offset) + 1, offset)
    if not strings or strings[-1][1]:
        return []
    try:
        return _scan(json.loads(f'"{strings[-1][0]}"', strict=False), Bracket("template"))
    except ValueError:
        return []


def _last_item_start(items: Sequence[tree.Item], offset: int) -> int:
    """Starting from here, a mistake further up cannot leave anything open."""
    start = 0
    while item := next((item for item in reversed(items) if item.start <= offset), None):
        start, items = item.start, item.items if isinstance(item, tree.Block) else ()
    return start


def _scan(text: str, root: Bracket) -> list[Bracket]:
    stack, position = [root], 0
    while token := _pattern(stack).search(text, position):
        position = token.end()
        (_in_text if stack[-1].is_text else _in_code)(stack, token)
    return stack


def _pattern(stack: list[Bracket]) -> re.Pattern[str]:
    if not stack[-1].is_text:
        return _CODE
    string = next(bracket for bracket in reversed(stack) if bracket.opener != "directive")
    if string.opener == "<<":
        return re.compile(rf"{_TEXT}|(?P<end>(?<=\n)[ \t]*{re.escape(string.name)}(?=[ \t\r]*\n))")
    return re.compile(rf'{_TEXT}|\\.|(?P<end>"|(?=\n))' if string.opener == '"' else _TEXT)


def _in_text(stack: list[Bracket], token: re.Match[str]) -> None:
    keyword = token["directive"]
    if token.lastgroup == "end":
        while stack.pop().opener == "directive":
            pass
    elif token[0] == "${":
        stack.append(Bracket("${"))
    elif keyword is not None:
        if keyword in ("if", "for"):
            stack.append(Bracket("directive", keyword))
        elif keyword in ("endif", "endfor") and stack[-1].opener == "directive":
            stack.pop()
        stack.append(Bracket("%{"))


def _in_code(stack: list[Bracket], token: re.Match[str]) -> None:
    top, spelling = stack[-1], token[0]
    has_entries = top.opener in ("body", "{") and not top.is_loop
    if token["comment"] and not spelling.endswith("*/" if spelling.startswith("/*") else "\n"):
        stack.append(Bracket("#"))
    elif token["heredoc"]:
        stack.append(Bracket("<<", token["heredoc"]))
    elif token["call"]:
        stack.append(Bracket("(", token["call"]))
    elif spelling == "{" and top.opener == "body" and top.owed == ("=",):
        return
    elif spelling in ("(", "[", "{", '"'):
        stack.append(Bracket(spelling, owed=("=",) if spelling == "{" else ()))
    elif spelling in (")", "]", "}"):
        if len(stack) > 1:
            stack.pop()
    elif spelling == "for" and top.opener in ("[", "{") and token.string[token.end() :][:1].isspace():
        top.is_loop, top.owed = True, ("=>", ":") if top.opener == "{" else (":",)
    elif spelling == "?":
        top.owed += (":",)
    elif top.owed and (spelling == top.owed[-1] or (spelling, top.owed[-1]) == (":", "=")):
        top.owed = top.owed[:-1]
    elif spelling == "," or spelling.endswith("\n"):
        top.commas += spelling == ","
        top.owed = ("=",) if has_entries else top.owed
