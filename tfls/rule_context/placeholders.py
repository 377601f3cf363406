"""Tells a name that is meant for a shell or another program from one of Terraform's that is wrong."""

import re

from tfls.cache import by_text
from tfls.inference.failures import Failure
from tfls.language.name_heuristics import is_for_another_program, looks_like_resource_type
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree
from tfls.values.problems import UnknownName, UnknownVariable

_OWN_ROOTS = ("var", "local", "module", "data", "each", "count", "self", "path", "ephemeral")

_SETTING = re.compile(r"""(?<![^\s;(])(?=([\w-]+)=(?!["']?\$\{\1\})|(?:for|read)(?: -\w+)* (\w+))""")


def foreign_placeholder(context: RuleContext, failure: Failure) -> tree.Node | None:
    """The interpolation around an unknown name, if that is evidently meant for a shell or some other program."""
    interpolation = next((at for at in context.ancestors(failure.node) if isinstance(at, tree.Interpolation)), None)
    nodes = list(tree.walk(interpolation)) if interpolation else []
    name = next((node.name for node in nodes if isinstance(node, tree.Variable)), None)
    if not name or _is_terraforms(context, failure, name, nodes):
        return None
    if failure.node.path not in context.templates or is_for_another_program(name):
        return None if any(isinstance(node, tree.Call) for node in nodes) else interpolation
    # A template's own variables are in lower case too, so here the script must show that it sets the name itself.
    return interpolation if is_set_by_script(failure.node, name) else None


def is_set_by_script(place: tree.Node, name: str) -> bool:
    """To set it from the placeholder itself, as in `NAME=${NAME}`, is how a script takes a template's variable."""
    return name in _names_set_in(place.anchor.file.text)


@by_text
def _names_set_in(script: str) -> set[str]:
    return {found[1] or found[2] for found in _SETTING.finditer(script)}


def _is_terraforms(context: RuleContext, failure: Failure, name: str, nodes: list[tree.Node]) -> bool:
    problem, declared = failure.problem, context.module_of(failure.node).graph.declared
    if isinstance(problem, UnknownName | UnknownVariable) and closest_name(problem.name, problem.known):
        return True
    is_resource = looks_like_resource_type(name) and any(isinstance(node, tree.GetAttr) for node in nodes)
    return name in _OWN_ROOTS or is_resource or f"var.{name}" in declared or f"local.{name}" in declared
