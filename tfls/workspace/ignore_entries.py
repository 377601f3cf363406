"""Adds entries to the `ignore` of a `tfls.toml`, in the form that it has there."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfls.syntax.source import Change, changed

_ARRAY = re.compile(r"""(?m)^[ \t]*(["']?)ignore\1[ \t]*=[ \t]*\[(?P<rest>[ \t]*(?:#[^\r\n]*)?(?=\r?\n))?""")


def adding(text: str, entries: Sequence[Mapping[str, str]]) -> Change | None:
    """None unless the text then says all that it did, and has the entries too."""
    old = _settings(text)
    if old is None:
        return None
    listed = old.get("ignore", [])
    for change in _candidates(text, entries) if isinstance(listed, list) else ():
        new = _settings(changed(text, [change]))
        if any(new == old | {"ignore": both} for both in ([*listed, *entries], [*entries, *listed])):
            return change
    return None


def _candidates(text: str, entries: Sequence[Mapping[str, str]]) -> Iterator[Change]:
    rows = [[f"{key} = {_string(value)}" for key, value in entry.items()] for entry in entries]
    gap = "\n" if text.endswith("\n") else "\n\n" if text else ""
    yield Change(len(text), len(text), gap + "\n".join("\n".join(["[[ignore]]", *row, ""]) for row in rows))
    for array in _ARRAY.finditer(text):
        tables = "".join(f"\n  {{ {', '.join(row)} }}," for row in rows)
        ending = "" if array["rest"] is not None else "\n" if text.startswith("]", array.end()) else "\n  "
        yield Change(array.end(), array.end(), tables + ending)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _settings(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text.encode().decode())
    except (ValueError, RecursionError):
        return None
