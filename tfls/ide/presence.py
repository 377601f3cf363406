"""Whether a value is there at a place: null, absent, known only after apply, or a secret."""

from collections.abc import Iterator

from tfls.ide.cursor import Cursor
from tfls.inference.examples.choices import Chooser
from tfls.inference.examples.proposals import Proposer, goals_of
from tfls.inference.wording import TAINTS
from tfls.syntax import tree
from tfls.values.conditions import TRUE
from tfls.values.model import Value, taints_in
from tfls.values.problems import Empty, MissingKey
from tfls.values.taints import merged


def presence_notes(cursor: Cursor, node: tree.Node, value: Value) -> Iterator[tuple[str, tree.Node | None]]:
    """Each sentence, with the place that it is about."""
    if value.may_be_unset and value.null_cause:
        yield "It may be `null`.", value.null_cause.place
    if _may_be_absent(cursor, node):
        yield "It may be absent here, and then this read fails.", None
    for taint in (one for one in value.taints or merged(taints_in(value)) if one.kind in TAINTS):
        subject = "It" if value.taints else "Part of it"
        yield f"{subject} {'is' if taint.when is TRUE else 'may be'} {TAINTS[taint.kind]}, as `{taint.name}` is.", None


def _may_be_absent(cursor: Cursor, node: tree.Node) -> bool:
    """Whether there are inputs that pass the conditions around a read, and leave it nothing to read."""
    module = cursor.module
    steps = [node]
    while isinstance(steps[-1], tree.GetAttr | tree.Index):
        steps.append(steps[-1].base)
    risks = (risk for unit in cursor.units for risk in module.generic.memo(unit.key).risks)
    absences = [risk for risk in risks if risk.site in steps and isinstance(risk.problem, Empty | MissingKey)]
    if not absences:
        return False
    proposer = Proposer(Chooser(module.environment.folder, module.inputs()))
    return any(next(proposer.proposals(goals_of(risk)), None) is not None for risk in absences)
