"""What is still open at a place in a file, found from the text before it alone, which need not parse."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.tokens import Token, tokenize

_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)("?)')
_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}", "%{": "}", '"': '"'}
_ENDED_BY = {"end-quote": ('"',), "end-heredoc": ("<<",), "end-sequence": ("${", "%{")}


@dataclass
class Bracket:
    """`opener` is a bracket, a quote, `<<`, `#`, `body`, `template`, or `directive` for the text inside one.

    `name` is the function of a call, a heredoc's marker or a directive's keyword. `owed` has the separators that the
    element being typed still lacks, the next one last. `text_length` is that of the plain text that a string
    ends with so far.
    """

    opener: str
    name: str = ""
    owed: tuple[str, ...] = ()
    commas: int = 0
    is_loop: bool = False
    text_length: int = 0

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
    text = document.text
    if document.is_template:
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
    stack, tokens = [root], list(tokenize(text, as_template=root.is_text))
    for index, token in enumerate(tokens):
        if token.kind in _ENDED_BY:
            while stack.pop().opener not in _ENDED_BY[token.kind]:
                pass
        elif token.kind == "sequence":
            _open_sequence(stack, token, tokens[index + 1].text if index + 1 < len(tokens) else "")
        elif token.kind == "heredoc":
            stack.append(Bracket("<<", token.text.removeprefix("<<").removeprefix("-").rstrip()))
        elif token.shape == "(":
            stack.append(Bracket("(", _function_before(tokens, index)))
        elif token.text == "for" and text[token.end : token.end + 1].isspace():
            _start_loop(stack[-1], tokens[index - 1])
        elif token.kind in ("symbol", "quote", "newline"):
            _punctuate(stack, token.text)
    stack[-1].text_length = len(tokens[-1].text) if tokens and tokens[-1].kind == "text" else 0
    if tokens and _is_open_comment(tokens[-1]):
        stack.append(Bracket("#"))
    return stack


def _open_sequence(stack: list[Bracket], token: Token, keyword: str) -> None:
    opener = token.text[:2]
    if opener == "%{" and keyword in ("if", "for"):
        stack.append(Bracket("directive", keyword))
    elif opener == "%{" and keyword in ("endif", "endfor") and stack[-1].opener == "directive":
        stack.pop()
    stack.append(Bracket(opener))


def _function_before(tokens: list[Token], bracket: int) -> str:
    first = bracket - 1
    if first < 0 or tokens[first].kind != "name" or tokens[first].text in ("if", "in"):
        return ""
    while first >= 2 and tokens[first - 1].shape == "::":
        first -= 2
    return "".join(token.text for token in tokens[first:bracket])


def _start_loop(top: Bracket, before: Token) -> None:
    if top.opener in ("[", "{") and before.shape != ".":
        top.is_loop, top.owed = True, ("=>", ":") if top.opener == "{" else (":",)


def _punctuate(stack: list[Bracket], spelling: str) -> None:
    top = stack[-1]
    if spelling == "{" and top.opener == "body" and top.owed == ("=",):
        return
    if spelling in ("[", "{", '"'):
        stack.append(Bracket(spelling, owed=("=",) if spelling == "{" else ()))
    elif spelling in (")", "]", "}"):
        if top.opener in ("(", "[", "{"):
            stack.pop()
    elif spelling == "?":
        top.owed += (":",)
    elif top.owed and (spelling == top.owed[-1] or (spelling, top.owed[-1]) == (":", "=")):
        top.owed = top.owed[:-1]
    elif spelling == "," or spelling.endswith("\n"):
        top.commas += spelling == ","
        top.owed = ("=",) if top.opener in ("body", "{") and not top.is_loop else top.owed


def _is_open_comment(token: Token) -> bool:
    return token.kind == "comment" and not (token.text.startswith("/*") and token.text[2:].endswith("*/"))
