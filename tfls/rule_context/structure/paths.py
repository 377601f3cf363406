"""Follows a path of attributes and constant keys through a schema, as Terraform does before it evaluates anything."""

from collections.abc import Sequence

from tfls.language.static_references import Step
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.types import model as types


def path_flaw(node: tree.Node, steps: Sequence[Step], title: str, type_: types.Type) -> Flaw | None:
    """A name that is not there is an `unknown-name`, and a step that cannot be taken a `meta-argument`.

    `meant` is given only for the last step.
    """
    for position, step in enumerate(steps, start=1):
        if type_.kind == "object" and isinstance(step, str):
            if step not in type_.attributes:
                meant = near_miss(step, type_.attributes)
                message = f"`{title}` has no attribute `{step}`" + (f"; did you mean `{meant}`?" if meant else "")
                last = meant if position == len(steps) else None
                return Flaw("unknown-name", node, message, meant=last, may_be_newer=not meant)
            title, type_ = step, type_.attributes[step]
        elif type_.kind == "list" and isinstance(step, str):
            return Flaw("meta-argument", node, f"`{title}` is a list, so it needs an index before `{step}`")
        elif type_.kind == "set" or type_.kind in types.PRIMITIVE:
            return Flaw("meta-argument", node, f"`{title}` is a {type_.kind}, so no part of it can be named")
        elif type_.kind in ("list", "map"):
            type_ = type_.element
        else:
            break
    return None
