"""What `templatefile` and `templatestring` refuse before they render anything."""

from tfls.inference.functions.signatures import Invocation
from tfls.language import features
from tfls.language.spelling import is_valid_name
from tfls.syntax import tree
from tfls.values.describing import excerpt
from tfls.values.faults import refusal


def check_template_arguments(call: Invocation) -> None:
    """Raises `FaultError`."""
    versions, given = call.context.versions, call.arguments[1]
    if (
        call.node.function == "templatestring"
        and versions.has(features.ONLY_REFERENCED_TEMPLATES)
        and not call.node.expands
        and not _is_a_reference(call.place(0))
    ):
        raise refusal("its template must be a plain reference, such as `local.template`")
    for name in given.attributes:
        if name.isascii() and not is_valid_name(name) and name not in given.optional:
            raise refusal(f"`{excerpt(name)}` is not a valid name for a template's variable")


def _is_a_reference(node: tree.Node) -> bool:
    while isinstance(node, tree.GetAttr | tree.Index | tree.Splat):
        node = tree.unwrap(node.base)
    return isinstance(node, tree.Variable)
