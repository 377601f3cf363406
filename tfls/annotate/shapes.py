"""A type that is to be written, and the edit that writes it."""

from dataclasses import dataclass, field

from tfls.fixes.rewriting import indent_at, replace
from tfls.input_uses.parts import Part, Read
from tfls.plan.showing import aligned
from tfls.rule_context.issues import Edit
from tfls.syntax import tree


class LeftOpenError(Exception):
    """Why a part must stay `any`."""

    def __init__(
        self, part: Part, reason: str, node: tree.Node | None = None, is_sequence_of_strings: bool = False
    ) -> None:
        self.part, self.is_sequence_of_strings = part, is_sequence_of_strings
        line = f" ({node.path.name}:{node.anchor.file.lines.position(node.start)[0] + 1})" if node else ""
        super().__init__(f"`{part.path}` {reason}{line}")


@dataclass
class Shape:
    """A type to be written. `reasons` say why any of its attributes stay `any`.

    `narrowing` says what its uses would take and it does not, where only the known values chose. It `has_strays` if
    some of those have the other form. `edits` go with the type; its `guards` are reads that become conditionals.
    """

    kind: str
    element: "Shape | None" = None
    attributes: dict[str, "Shape"] = field(default_factory=dict)
    is_optional: bool = False
    default: str = ""
    edits: list[Edit] = field(default_factory=list)
    guards: list[Read] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    narrowing: str = ""
    has_strays: bool = False
    is_flattened: bool = False
    takes_null_as_absent: bool = False

    @property
    def is_collection(self) -> bool:
        return bool(self.element or self.attributes)

    def text(self, indent: str = "") -> str:
        text = f"{self.kind}({self.element.text(indent)})" if self.element else self.kind
        if self.kind == "object" and not self.attributes:
            text = "object({})"
        elif self.attributes:
            lines = aligned([(name, shape.text(indent + "  ")) for name, shape in self.attributes.items()])
            text = "".join(["object({\n", *(f"{indent}  {line}\n" for line in lines), f"{indent}}})"])
        return f"optional({text}{', ' * bool(self.default)}{self.default})" if self.is_optional else text

    def walk(self) -> list["Shape"]:
        inner = [*self.attributes.values(), *filter(None, [self.element])]
        return [self, *(found for shape in inner for found in shape.walk())]


def type_edit(variable: tree.Block, type_node: tree.Node | None, text: str) -> Edit:
    """In place of an `any`. Else above the default, or last; a block on one line is opened up."""
    if type_node and "\n" in variable.text:
        return replace(type_node, text.replace("\n", "\n" + indent_at(type_node)))
    outer, lines = indent_at(variable), variable.anchor.file.lines
    inner = indent_at(variable.items[0]) if variable.items and "\n" in variable.text else outer + "  "
    text = text.replace("\n", "\n" + inner)
    if "\n" not in variable.text:
        start, end = lines.text.index("{", variable.labels[-1].end) + 1, variable.end - 1
        body = [f"type = {text}", lines.text[start:end].strip()]
        if type_node:
            body = [(lines.text[start : type_node.start] + text + lines.text[type_node.end : end]).strip()]
        return Edit(variable.path, start, end, "".join(f"\n{inner}{line}" for line in body if line) + f"\n{outer}")
    following = tree.attribute_named(variable.items, "default") or next(
        iter(tree.blocks_named(variable.items, "validation")), None
    )
    line = lines.position(following.start if following else variable.end - 1)[0]
    while following and lines.line(line - 1).lstrip().startswith(("#", "//")):
        line -= 1
    while not lines.line(line - 1).strip():
        line -= 1
    return Edit(variable.path, lines.start(line), lines.start(line), f"{inner}type = {text}\n")
