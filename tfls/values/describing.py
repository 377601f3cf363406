"""Values, types and users' text as they read in a message."""

from tfls.types.model import Type
from tfls.types.printing import brief_type
from tfls.types.unify import unify_some
from tfls.values.join import plain_type
from tfls.values.marks import ValuePath, format_path
from tfls.values.model import Value, unknown
from tfls.values.secrets import public


def shown_type(value: Value) -> Type:
    return plain_type(public(value).type)


def describe(value: Value) -> str:
    return "null" if value.kind == "null" else f"`{brief_type(shown_type(value))}`"


def excerpt(text: str, width: int = 50) -> str:
    """Users' text, cut to fit in a message."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def difference(first: Type, second: Type, path: ValuePath = ()) -> str:
    """Names the one place where two types do not unify."""
    if first.kind == second.kind and first.attributes.keys() == second.attributes.keys():
        steps = [*range(len(first.items)), *first.attributes, None]
        for step, one, other in zip(steps, first.parts, second.parts, strict=False):
            if len(first.parts) == len(second.parts) and unify_some([one, other], []) is None:
                return difference(one, other, (*path, step))
    where = f" at `{format_path(path)}`" if path else ""
    one_text, other_text = describe(unknown(first)), describe(unknown(second))
    return f"{one_text} and {other_text} have no common type{where}"
