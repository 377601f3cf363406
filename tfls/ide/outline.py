"""A type laid out in a bounded number of lines, with chosen attributes kept in view."""

from collections.abc import Mapping

from tfls.types.model import Type
from tfls.types.printing import brief_type, format_key, format_type
from tfls.values.marks import ValuePath

_WIDTH = 64
_MOST_KEPT = 4
_DEPTHS = (8, 3, 2, 1)


def outline(type_: Type, most_lines: int, remarks: Mapping[ValuePath, str] | None = None) -> str:
    """Leaves out depth first, and then breadth. The part at each path of `remarks` stays, with that as a comment."""
    kept = dict(list((remarks or {}).items())[:_MOST_KEPT])
    attempts = [(depth, most_lines) for depth in _DEPTHS if type_.size < 2000 or depth == 1]
    for depth, breadth in [*attempts, *((1, breadth) for breadth in (most_lines - 3, 4, 2, 0))]:
        lines = _Layout(breadth).lines(type_, depth, kept, _WIDTH)
        if len(lines) <= most_lines:
            break
    return "\n".join(lines)


class _Layout:
    def __init__(self, breadth: int) -> None:
        self.breadth = breadth

    def lines(self, type_: Type, depth: int, kept: Mapping[ValuePath, str], width: int) -> list[str]:
        if not type_.parts or (type_.size <= width and len(format_type(type_)) <= width):
            return [format_type(type_)]
        if depth <= 0 and not any(kept):
            return [brief_type(type_, max(width, 24))]
        match type_.kind:
            case "union":
                members = (self.lines(member, depth, kept, width) for member in type_.items)
                return " | ".join("\n".join(member) for member in members).split("\n")
            case "tuple":
                return ["tuple([", *self._entries(dict(enumerate(type_.items)), type_, depth, kept, width), "])"]
            case "object":
                return ["object({", *self._entries(dict(type_.attributes.items()), type_, depth, kept, width), "})"]
        inside = {path[1:]: remark for path, remark in kept.items() if path and path[0] not in type_.attributes}
        lines = self.lines(type_.element, depth, inside, width)
        lines[0] = f"{type_.kind}({lines[0]}"
        if type_.attributes:
            lines[-1] += ", {"
            lines += [*self._entries(dict(type_.attributes.items()), type_, depth, kept, width), "}"]
        lines[-1] += ")"
        return lines

    def _entries(
        self, parts: Mapping[str | int, Type], owner: Type, depth: int, kept: Mapping[ValuePath, str], width: int
    ) -> list[str]:
        wanted = {path[0] for path in kept if path}
        others = [step for step in parts if step not in wanted]
        # A long tuple mostly repeats itself, so its first elements say enough.
        repeats = len(parts) > 3 and len(set(owner.items)) == 1
        chosen = wanted | set(others[: min(self.breadth, 1) if repeats else self.breadth])
        shown = [step for step in parts if step in chosen]
        column = max((len(format_key(step)) for step in shown if isinstance(step, str)), default=0)
        lines = []
        for step in shown:
            inside = {path[1:]: remark for path, remark in kept.items() if path[:1] == (step,)}
            entry = self.lines(parts[step], depth - 1, inside, width - 2)
            if step in owner.optional:
                entry[0] = f"optional({entry[0]}"
                entry[-1] += ")"
            if isinstance(step, str):
                entry[0] = f"{format_key(step):{column}} = {entry[0]}"
            else:
                entry[-1] += ","
            entry[-1] += f" # {inside[()]}" if () in inside else ""
            lines += entry
        if hidden := len(parts) - len(shown):
            lines.append(f"# … {hidden} more{' of the same type' if repeats else ''}")
        return [f"  {line}" for line in lines]
