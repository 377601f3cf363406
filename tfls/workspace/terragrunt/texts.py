"""As much as is known of a text that an argument builds."""

from collections.abc import Iterator

from tfls.syntax import tree
from tfls.values.constants import as_text
from tfls.values.model import DYNAMIC
from tfls.workspace.terragrunt.config import Config

# Stands for a part that is not known.
GAP = "\0"


def possible_texts(config: Config, node: tree.Node, depth: int = 8) -> Iterator[str]:
    """One for each branch of a condition that is not known."""
    text, local = _known(config, node), config.module.graph.declared.get(tree.dotted_name(tree.unwrap(node)) or "")
    match tree.unwrap(node):
        case _ if text is not None:
            yield text
        case tree.Conditional(then=then, otherwise=otherwise):
            yield from (*possible_texts(config, then, depth), *possible_texts(config, otherwise, depth))
        case tree.Template(parts=parts):
            yield "".join(_with_gaps(config, part) for part in parts)
        case _ if local and depth and isinstance(local.declaration, tree.Attribute):
            yield from possible_texts(config, local.declaration.value, depth - 1)
        case _:
            yield GAP


def _with_gaps(config: Config, part: tree.Node) -> str:
    """A directive gives the text of all its branches."""
    match part:
        case tree.Literal(value=str(text)):
            return text
        case tree.Interpolation(expression=expression):
            return GAP if (known := _known(config, expression)) is None else known
        case tree.TemplateIf() | tree.TemplateFor():
            inner = (*part.then, *part.otherwise) if isinstance(part, tree.TemplateIf) else part.body
            return GAP + "".join(_with_gaps(config, one) for one in inner)
    return GAP


def _known(config: Config, node: tree.Node) -> str | None:
    units = config.module.graph.units.values()
    around = (unit for unit in units if unit.declaration.start <= node.start < unit.declaration.end)
    return next((as_text(config.module.generic.trace(unit).get(node, DYNAMIC)) for unit in around), None)
