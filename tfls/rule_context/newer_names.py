"""Names that a version newer than tfls knows may well have."""

from collections.abc import Collection

from tfls.inference.failures import EXPRESSION, Failure
from tfls.inference.functions.table import FUNCTIONS
from tfls.inference.functions.terragrunt import TERRAGRUNT_FUNCTIONS
from tfls.language.addresses import address_read_by
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.values.problems import MissingKey, Refused, Undeclared, UnknownFunction

_ROOTS = ("var", "local", "module", "data", "ephemeral", "action", "each", "count", "self", "path", "dependency")
_TYPES = ("string", "number", "bool", "any", "list", "set", "map", "tuple", "object", "optional")


def is_unfamiliar(failure: Failure) -> bool:
    """Whether it is about a name of the language's own that is like none that we know."""
    match failure.problem, failure.node:
        case Undeclared(address=address), _:
            root = address.partition(".")[0]
            return "_" not in root and _is_unlike(root, _ROOTS)
        case UnknownFunction(name=name, known=known), _:
            return _is_unlike(name, known)
        case Refused(), tree.Call() as call:
            is_a_function = call.function in FUNCTIONS or call.function in TERRAGRUNT_FUNCTIONS or "::" in call.name
            return not is_a_function and _is_unlike(call.name, _TYPES)
        case Refused(), tree.Variable(name=name) if failure.use is EXPRESSION and not failure.values:
            return _is_unlike(name, _TYPES)
        case MissingKey(name=name, owner=owner), tree.GetAttr(base=tree.Variable(name="terraform" | "tofu" | "path")):
            return _is_unlike(name, owner.attributes)
        case MissingKey(name=name, owner=owner), node if address_read_by(node).startswith("terraform_data."):
            return "triggers_replace" in owner.attributes and _is_unlike(name, owner.attributes)
    return False


def _is_unlike(name: str, known: Collection[str]) -> bool:
    return name not in known and not near_miss(name, list(known))
