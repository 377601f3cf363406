"""`tfls type`."""

import argparse
import json

from tfls.cli.expressions import chosen_module, unit_for
from tfls.cli.output import printable_lines, warn
from tfls.inference.modules.module import Module
from tfls.inference.wording import message_of
from tfls.types.encoding import type_to_json
from tfls.types.printing import layout_type
from tfls.values.describing import shown_type
from tfls.values.model import Value


def show_types(options: argparse.Namespace) -> int:
    workspace, module = chosen_module(options)
    named = [unit.address for unit in module.graph.of_kind("variable", "local", "output") if unit.owns_address]
    types = {text: shown_type(_value(module, text)) for text in options.expressions or named}
    for problem in workspace.problems:
        warn(problem)
    if options.format == "json":
        print(json.dumps({text: type_to_json(type_) for text, type_ in types.items()}))
    else:
        for text, type_ in types.items():
            print(printable_lines(f"{text}: " * (len(options.expressions) != 1) + layout_type(type_)))
    return 2 if workspace.problems else 0


def _value(module: Module, text: str) -> Value:
    if text in module.graph.declared:
        return module.generic.value(text)
    value, failures = module.evaluate(unit_for(module, text))
    for failure in failures:
        warn(f"in `{text}`: {message_of(failure)}")
    return value
