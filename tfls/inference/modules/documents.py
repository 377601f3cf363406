"""Notes the flaws of the documents that a resource is given."""

from collections.abc import Iterable, Mapping, Sequence

from tfls.documents.comparing import flaws_of_argument, flaws_of_block, flaws_of_policy_document
from tfls.documents.flaws import Flaw
from tfls.documents.holders import ATTRIBUTE_FORMS, HOLDERS, POLICY_DOCUMENT, path_of
from tfls.inference.context import Context
from tfls.inference.facts import Flawed
from tfls.syntax import tree
from tfls.values.model import Making, Value


def holds_documents(context: Context, block: tree.Block) -> bool:
    """Nobody asks for the facts of an evaluation that is only shown."""
    is_holder = bool(block.labels) and block.labels[0].name in HOLDERS
    return is_holder and not context.is_exact and context.trace is None


def note_flaws(
    context: Context, blocks: Sequence[tree.Block], items: Sequence[tree.Item], arguments: Mapping[str, Value]
) -> None:
    """For the body of the last of these blocks, of which the first is the resource."""
    resource, *nested = blocks
    holders = HOLDERS[resource.labels[0].name]
    path = path_of(nested)
    written = (item for item in items if isinstance(item, tree.Attribute) and item.name in arguments)
    given = {item.name: (item.value, arguments[item.name]) for item in written}
    if shape := holders.get(path):
        _note(context, flaws_of_block(blocks[-1], given, shape))
    elif not path and resource.labels[0].name == POLICY_DOCUMENT:
        _note(context, flaws_of_policy_document(resource))
    for name, (node, value) in given.items():
        if shape := holders.get((*path, name)):
            _note(context, flaws_of_argument(value, node, shape))


def with_known_forms(block: tree.Node, attributes: dict[str, Value]) -> dict[str, Value]:
    """The attributes of a resource, of which some are known to be a policy, an ARN or a name."""
    assert isinstance(block, tree.Block)
    names = ATTRIBUTE_FORMS.get(block.labels[0].name, {}).keys() & attributes.keys()
    return attributes | {name: attributes[name].made_by(Making("attribute", block, name=name)) for name in names}


def _note(context: Context, flaws: Iterable[Flaw]) -> None:
    context.facts += (Flawed(flaw.spot.node, flaw) for flaw in flaws)
