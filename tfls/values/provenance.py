"""Where a value comes from. Findings and hover point there."""

from typing import Literal, NamedTuple

from tfls.syntax.tree import Node


class NullCause(NamedTuple):
    """The module itself provides for a null here: by a default, an `optional()` with none, or a `null` that it writes.

    Without a cause, a value is null only if a caller passes null outright or a provider leaves it out.
    `passed_by` is the argument of a module call that last handed it on. The null `may_lack_type` if it may be a bare
    `null`, as that of `try(var.names[0], null)` is, which Terraform unifies with anything.
    """

    place: Node | None = None
    passed_by: Node | None = None
    may_lack_type: bool = False


class Unknowable(NamedTuple):
    """Why the type of `address` is not known. `detail` is a resource type, why a module cannot be read, or a limit."""

    why: Literal["no-type", "no-schema", "no-module", "limit"]
    address: str
    detail: str = ""
