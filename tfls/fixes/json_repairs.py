"""Rebuilds a JSON document that was written as a template, as a call of `jsonencode`."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tfls.fixes import rewriting
from tfls.rule_context.issues import Fix
from tfls.rule_context.json_templates import inside_quotes
from tfls.syntax import tree
from tfls.types.printing import format_key, quote

# Private-use characters stand in for the interpolations while the document is parsed.
_HOLE = re.compile("\ue000([0-9]+)\ue001")
_BARE_HOLE = "\ue002"


class Hole(NamedTuple):
    """An interpolation's expression, and the kind of its value."""

    expression: str
    kind: str


class _Number(str):
    pass


def as_jsonencode(template: tree.Template, holes: Mapping[tree.Node, Hole]) -> Iterator[Fix]:
    if not all(isinstance(part, tree.Literal) or part in holes for part in template.parts):
        return
    stand_ins = {}
    for number, (part, is_quoted) in enumerate(inside_quotes(template)):
        stand_ins[part] = f"\ue000{number}\ue001" if is_quoted else f'"{_BARE_HOLE}\ue000{number}\ue001"'
    text = "".join(stand_ins.get(part) or str(tree.string_of(part)) for part in template.parts)
    try:
        document = json.loads(text, parse_int=_Number, parse_float=_Number)
    except (ValueError, RecursionError):
        return
    if not isinstance(document, dict | list) or len(_HOLE.findall(text)) != len(stand_ins):
        return
    is_laid_out = "\n" in text.strip() and rewriting.is_native(template)
    writer = _Writer([holes[part] for part in stand_ins])
    call = f"jsonencode({writer.write(document, rewriting.indent_at(template) if is_laid_out else None)})"
    edit = rewriting.replace(template, f"${{{call}}}" if template.form == "bare" else call)
    yield Fix("Rebuild the document with `jsonencode`", [edit])


class _Writer:
    def __init__(self, holes: list[Hole]) -> None:
        self.holes = holes

    def write(self, data: Any, indent: str | None) -> str:
        """On one line where `indent` is None, and else as `terraform fmt` lays it out."""
        inner = None if indent is None else indent + "  "
        if isinstance(data, dict) and data:
            entries = [(self._key(key), self.write(part, inner)) for key, part in data.items()]
            if indent is None:
                return f"{{ {', '.join(f'{key} = {value}' for key, value in entries)} }}"
            return "".join(["{\n", *(f"{inner}{line}\n" for line in _aligned(entries)), indent, "}"])
        if isinstance(data, list) and indent is not None and any(isinstance(part, dict | list) for part in data):
            return "".join(["[\n", *(f"{inner}{self.write(part, inner)},\n" for part in data), indent, "]"])
        if isinstance(data, list) and (joined := self._joined_list(data)):
            return joined
        if isinstance(data, list):
            return f"[{', '.join(self.write(part, None) for part in data)}]"
        if isinstance(data, _Number):
            return data
        return self._string(data) if isinstance(data, str) else json.dumps(data)

    def _joined_list(self, items: list[Any]) -> str | None:
        """The list itself, where an array was written as `[${join(",", list)}]`."""
        found = (
            _HOLE.fullmatch(items[0].removeprefix(_BARE_HOLE))
            if len(items) == 1 and isinstance(items[0], str)
            else None
        )
        hole = self.holes[int(found[1])] if found and items[0].startswith(_BARE_HOLE) else None
        joined = hole and hole.kind == "encoded" and re.fullmatch(r'join\(", ?", *(.*)\)', hole.expression)
        return joined[1] if joined else None

    def _key(self, key: str) -> str:
        return self._template(key) if _HOLE.search(key) else format_key(key)

    def _string(self, text: str) -> str:
        whole = _HOLE.fullmatch(text.removeprefix(_BARE_HOLE))
        if not whole:
            return self._template(text)
        expression, kind = self.holes[int(whole[1])]
        if not text.startswith(_BARE_HOLE):
            return expression if kind in ("string", "encoded") else f"tostring({expression})"
        return f"jsondecode({expression})" if kind in ("string", "dynamic", "union") else expression

    def _template(self, text: str) -> str:
        quoted = quote(text).replace("$\ue000", '${"$"}\ue000')
        return _HOLE.sub(lambda hole: f"${{{self.holes[int(hole[1])].expression}}}", quoted)


def _aligned(entries: list[tuple[str, str]]) -> Iterator[str]:
    """A value of several lines ends a run of aligned `=` signs."""
    run: list[tuple[str, str]] = []
    for key, value in [*entries, ("", "\n")]:
        if "\n" not in value:
            run.append((key, value))
            continue
        width = max((len(name) for name, _ in run), default=0)
        yield from (f"{name:{width}} = {text}" for name, text in run)
        yield from [f"{key} = {value}"] if key else []
        run = []
