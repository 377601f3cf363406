"""Makes up a string that a regular expression matches, or that a function accepts."""

import re
from collections.abc import Iterator

from tfls.inference.functions.patterns import matches

# What each function takes as its first argument.
ACCEPTED = {
    **dict.fromkeys(("cidrhost", "cidrnetmask", "cidrsubnet", "cidrsubnets", "cidrcontains"), "10.0.0.0/16"),
    **dict.fromkeys(("jsondecode", "yamldecode"), "{}"),
    **dict.fromkeys(("timeadd", "timecmp"), "2020-01-01T00:00:00Z"),
    **dict.fromkeys(("parseint", "tonumber"), "1"),
    "base64decode": "YQ==",
}

_TOKEN = re.compile(
    r"\(\?[a-zA-Z]*\)|\((?:\?(?:P?<\w+>|[a-zA-Z]*:))?|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\.|\{\d+(?:,\d*)?\}|."
)
_CHARACTERS = "a1A0bcdefghijklmnopqrstuvwxyz23456789BCDEFGHIJKLMNOPQRSTUVWXYZ-_./:@ "
_MOST_REPEATS = 300


def matching(pattern: str) -> str:
    """A short string that most likely matches: the first of each choice, as few times as will do."""
    return _sequence(iter(_TOKEN.findall(pattern)))[: _MOST_REPEATS * 4]


def _sequence(tokens: Iterator[str]) -> str:
    pieces: list[str] = []
    first = None
    for token in tokens:
        if token == ")":
            break
        if token == "|":
            first = first or "".join(pieces)
            pieces = []
        elif token in "?*" or (token[0] == "{" and len(token) > 1):
            least = 0 if token in "?*" else min(int(token.strip("{}").partition(",")[0][:9]), _MOST_REPEATS)
            pieces[-1:] = [(piece * least)[: _MOST_REPEATS * 4] for piece in pieces[-1:]]
        else:
            pieces.append(_sequence(tokens) if token[0] == "(" and token[-1] != ")" else _one(token))
    return first or "".join(pieces)


def _one(token: str) -> str:
    if token in ("^", "$", "+", r"\A", r"\z", r"\b") or token[0] == "(":
        return ""
    if len(token) == 1 and token != ".":
        return token
    return next((character for character in (*_CHARACTERS, token[-1]) if matches(token, character)), "")
