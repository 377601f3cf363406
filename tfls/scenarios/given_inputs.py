"""The values that Terraform gives a root module's variables, from all the places where it looks for them."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.inference.modules.variables import Input
from tfls.inference.wording import message_of, withheld_message_of
from tfls.language.spelling import closest_name
from tfls.scenarios.scenario import Scenario, Setting, inferred
from tfls.syntax import tree
from tfls.syntax.document import Document, parse_expression
from tfls.types import model as types
from tfls.types.printing import quote
from tfls.values.model import Value
from tfls.workspace.secret_text import secret_ranges

_PREFIX = "TF_VAR_"
_BAD_ESCAPE = "its escaping is not valid"


class InputError(Exception):
    """Terraform would refuse an input. Its `source` is a flag, an environment variable or a place in a file."""

    def __init__(self, source: str | tree.Node, reason: str) -> None:
        super().__init__(f"{source if isinstance(source, str) else _at(source)}: {reason}")
        self.source, self.reason = source, reason


class Assignment(NamedTuple):
    """A `NAME=VALUE` of the command line."""

    name: str
    text: str


class _Given(NamedTuple):
    attribute: tree.Attribute
    source: str | tree.Node


class _Text(NamedTuple):
    """Terraform parses it only if nothing overrides it."""

    text: str
    source: str


def environment_as_spelt() -> Mapping[str, str]:
    """On Windows `os.environ` has its names in capitals, and Terraform tells `TF_VAR_a` from `TF_VAR_A`."""
    if sys.platform == "win32":
        import nt

        return nt.environ
    return os.environ


def with_options(
    module: Module, base: Scenario, options: Sequence[Document | Assignment], environment: Mapping[str, str]
) -> tuple[Scenario, list[str]]:
    """The options win over the scenario, and that over the environment. Gives warnings, and raises `InputError`."""
    variables, warnings = module.inputs(), list[str]()
    given: dict[str, _Given | _Text] = {
        name: _Text(text, key)
        for key, text in environment.items()
        if key.startswith(_PREFIX) and (name := key.removeprefix(_PREFIX)) in variables
    }
    given = {name: one for name, one in given.items() if name not in base.settings}
    for option in (*base.files, *options):
        if isinstance(option, Document):
            found = _from_file(module, option, warnings)
            given |= {one.attribute.name: one for one in found if option in options or _wins(base, one.attribute)}
        elif option.name in variables:
            given[option.name] = _Text(option.text, f"--var {option.name}")
        else:
            raise InputError(f"--var {option.name}", _undeclared(module, option.name))
    winners = (
        _from_text(module, variables[name], *one) if isinstance(one, _Text) else one for name, one in given.items()
    )
    settings = {one.attribute.name: Setting(_value(module, one), one.attribute) for one in winners}
    return replace(base, settings={**base.settings, **settings}), warnings


def _wins(scenario: Scenario, attribute: tree.Attribute) -> bool:
    return scenario.settings[attribute.name].place is attribute


def _from_text(module: Module, variable: Input, text: str, source: str) -> _Given:
    """The text is an expression only where the variable has a type, and that is no primitive."""
    is_literal = not variable.unit.attribute("type") or variable.constraint.type.kind in types.PRIMITIVE
    document = parse_expression(quote(text) if is_literal else text, module.environment.versions.in_use.is_legacy)
    if fault := document.first_fault:
        raise InputError(source, fault.unquoting_message or _BAD_ESCAPE)
    return _constant(replace(document.whole, key=replace(document.whole.key, name=variable.name)), source)


def _at(node: tree.Node) -> str:
    return f"{node.path.name}:{node.anchor.file.lines.position(node.start)[0] + 1}"


def _from_file(module: Module, document: Document, warnings: list[str]) -> Iterator[_Given]:
    if fault := document.first_fault:
        is_secret = secret_ranges(module, document, fault.place.start, fault.place.end)
        message = fault.unquoting_message if is_secret else fault.message
        raise InputError(fault.place, message or _BAD_ESCAPE)
    seen = set()
    for item in document.items:
        if isinstance(item, tree.Block):
            raise InputError(item, f"a tfvars file holds only `NAME = VALUE`, and no `{item.name}` block")
        if item.name in seen:
            raise InputError(item, f"`{item.name}` is set twice")
        seen.add(item.name)
        if item.name in module.inputs():
            yield _constant(item, item)
        else:
            warnings.append(f"{_at(item)}: {_undeclared(module, item.name)}")


def _constant(attribute: tree.Attribute, source: str | tree.Node) -> _Given:
    nodes = list(tree.walk(attribute.value))
    bound = {name.name for node in nodes if isinstance(node, tree.Loop) for name in node.names}
    if any(isinstance(node, tree.Call) for node in nodes):
        raise InputError(source, "an input cannot call a function")
    if any(isinstance(node, tree.Variable) and node.name not in bound for node in nodes):
        raise InputError(source, "an input cannot refer to a name; a string needs its quotes")
    return _Given(attribute, source)


def _value(module: Module, given: _Given) -> Value:
    memo = inferred(module.generic, given.attribute, True)
    if failure := memo.sure_failure:
        is_secret = module.inputs()[given.attribute.name].taints and not module.host.shows_secrets
        raise InputError(given.source, (withheld_message_of if is_secret else message_of)(failure))
    return memo.result.value


def _undeclared(module: Module, name: str) -> str:
    near = closest_name(name, module.inputs())
    return f"the module has no variable `{name}`" + (f"; did you mean `{near}`?" if near else "")


def tfvars_name(path: Path) -> Path:
    """Terraform takes a variables file of any name, and tells JSON by its ending."""
    ending = ".tfvars.json" if path.suffix == ".json" else ".tfvars"
    return path if path.name.endswith(ending) else path.with_name(path.name + ending)
