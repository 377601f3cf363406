"""A type laid out in a bounded number of lines, with chosen attributes kept in view."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tfls.ide.notes import on_one_line
from tfls.inference.expressions.constraints import Constraint
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.masking import MARK
from tfls.types.model import Type
from tfls.types.printing import brief_type, format_key, format_type
from tfls.values.marks import ValuePath

_WIDTH = 64
_MOST_KEPT = 4
_NEAR = 3000
_LONGEST_DEFAULT = 40
_DEPTHS = (8, 3, 2, 1)


def outline(
    type_: Type,
    most_lines: int,
    remarks: Mapping[ValuePath, str] | None = None,
    favoured: Sequence[str] = (),
    constraint: Constraint | None = None,
) -> str:
    """Leaves out depth first, and then breadth, where `favoured` attributes go last.

    The part at each path of `remarks` stays, with that as a comment. `constraint` gives the defaults to show.
    """
    whole = _Part(type_, dict(list((remarks or {}).items())[:_MOST_KEPT]), constraint)
    ranks = {name: rank for rank, name in enumerate(favoured)}
    attempts = [(depth, most_lines) for depth in _DEPTHS if type_.size < 2000 or depth == 1]
    for depth, breadth in [*attempts, *((1, breadth) for breadth in (most_lines - 3, 4, 2, 0))]:
        lines = _Layout(breadth, ranks).lines(whole, depth, _WIDTH)
        if len(lines) <= most_lines:
            break
    return "\n".join(lines)


def names_read_near(document: Document, offset: int) -> list[str]:
    """The attributes that the code around a place reads of anything, the nearest first."""
    pending: list[tree.Node] = list(document.items)
    reads = []
    while pending:
        node = pending.pop()
        if node.start - _NEAR <= offset <= node.end + _NEAR:
            pending += node.children()
            # `item.name` reads an attribute, while `var.name` only names a variable.
            if isinstance(node, tree.GetAttr) and tree.dotted_name(node.base) not in ("var", "local", "module", "data"):
                reads.append((abs(node.end - offset), node.name))
    return list(dict.fromkeys(name for _, name in sorted(reads)))


def has_optionals(constraint: Constraint) -> bool:
    return any(part.entry or has_optionals(part) for part in constraint.parts.values())


def default_text(constraint: Constraint | None) -> str | None:
    """The second argument of `optional`."""
    call = constraint.entry.value if constraint and constraint.entry else None
    if not constraint or not isinstance(call, tree.Call) or len(call.arguments) != 2:
        return None
    return MARK if constraint.is_secret else call.arguments[1].text


class _Part(NamedTuple):
    type: Type
    kept: Mapping[ValuePath, str]
    constraint: Constraint | None

    def at(self, step: str | int, type_: Type) -> "_Part":
        inside = {path[1:]: remark for path, remark in self.kept.items() if path[:1] == (step,)}
        return _Part(type_, inside, self.constraint and self.constraint.parts.get(step))

    @property
    def element(self) -> "_Part":
        inside = {
            path[1:]: remark for path, remark in self.kept.items() if path and path[0] not in self.type.attributes
        }
        return _Part(self.type.element, inside, self.constraint and self.constraint.parts.get(None))


class _Layout:
    def __init__(self, breadth: int, ranks: Mapping[str, int]) -> None:
        self.breadth = breadth
        self.ranks: Mapping[str | int, int] = dict(ranks.items())

    def lines(self, part: _Part, depth: int, width: int) -> list[str]:
        type_ = part.type
        has_defaults = bool(part.constraint and part.constraint.has_defaults and depth > 0)
        if not type_.parts or (not has_defaults and type_.size <= width and len(format_type(type_)) <= width):
            return [format_type(type_)]
        if depth <= 0 and not any(part.kept):
            return [brief_type(type_, max(width, 24))]
        match type_.kind:
            case "union":
                members = (self.lines(part._replace(type=member), depth, width) for member in type_.items)
                return " | ".join("\n".join(member) for member in members).split("\n")
            case "tuple":
                return ["tuple([", *self._entries(dict(enumerate(type_.items)), part, depth, width), "])"]
            case "object":
                return ["object({", *self._entries(dict(type_.attributes.items()), part, depth, width), "})"]
        lines = self.lines(part.element, depth, width)
        lines[0] = f"{type_.kind}({lines[0]}"
        if type_.attributes:
            lines[-1] += ", {"
            lines += [*self._entries(dict(type_.attributes.items()), part, depth, width), "}"]
        lines[-1] += ")"
        return lines

    def _entries(self, parts: Mapping[str | int, Type], owner: _Part, depth: int, width: int) -> list[str]:
        wanted = {path[0] for path in owner.kept if path}
        others = [step for step in parts if step not in wanted]
        others.sort(key=lambda step: (self.ranks.get(step, len(self.ranks)), step in owner.type.optional))
        # A long tuple mostly repeats itself, so its first elements say enough.
        repeats = len(parts) > 3 and len(set(owner.type.items)) == 1
        chosen = wanted | set(others[: min(self.breadth, 1) if repeats else self.breadth])
        shown = [step for step in parts if step in chosen]
        column = max((len(format_key(step)) for step in shown if isinstance(step, str)), default=0)
        lines = []
        for step in shown:
            part = owner.at(step, parts[step])
            entry = self.lines(part, depth - 1, width - 2)
            if step in owner.type.optional:
                entry[0] = f"optional({entry[0]}"
                entry[-1] += (
                    f", {on_one_line(default, _LONGEST_DEFAULT)})"
                    if (default := default_text(part.constraint))
                    else ")"
                )
            if isinstance(step, str):
                entry[0] = f"{format_key(step):{column}} = {entry[0]}"
            else:
                entry[-1] += ","
            entry[-1] += f" # {part.kept[()]}" if () in part.kept else ""
            lines += entry
        if hidden := len(parts) - len(shown):
            lines.append(f"# … {hidden} more{' of the same type' if repeats else ''}")
        return [f"  {line}" for line in lines]
