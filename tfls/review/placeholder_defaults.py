"""Whether a default only stands in for a value that is always given."""

from tfls.inference.modules.units import Unit, reads_of
from tfls.review.review import Circumstance, Review
from tfls.values.model import ALWAYS


def rests_on_a_placeholder(review: Review, circumstance: Circumstance, failing: Unit) -> bool:
    """Whether what fails depends on a blank default of the module, which its own callers are there to replace."""
    graph, call = review.module.graph, circumstance.call
    if not call or circumstance.tfvars:
        return False
    inner = review.module_of(failing.declaration).graph
    needed = {key.address for key in inner.upstream_of(failing.key)} if failing.key in inner.units else set()
    arguments = [item for item in call.items if len(circumstance.calls) > 1 or f"var.{item.name}" in needed]
    upstream = {
        key.address for read in reads_of(arguments) if read in graph.units for key in (read, *graph.upstream_of(read))
    }
    defaults = (variable.default for variable in review.module.inputs().values() if variable.unit.address in upstream)
    return any(
        default and (default.null is ALWAYS or default.string == "" or default.length == 0) for default in defaults
    )
