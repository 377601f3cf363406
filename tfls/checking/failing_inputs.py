"""An example, as users and programs read it."""

import json
from fractions import Fraction
from typing import Any

from tfls.checking.findings import FailingInputs
from tfls.inference.examples.search import Example
from tfls.types.printing import format_key, quote


def failing_inputs(example: Example) -> FailingInputs:
    telling = _assignments(example.telling) or "every optional variable left out"
    variables = json.dumps(example.variables, default=float)
    return FailingInputs(variables, telling, str(example.old_version) if example.old_version else None)


def _assignments(attributes: dict[str, Any]) -> str:
    return ", ".join(f"{format_key(name)} = {_hcl(value)}" for name, value in attributes.items())


def _hcl(value: Any) -> str:
    match value:
        case dict():
            return f"{{ {_assignments(value)} }}" if value else "{}"
        case list():
            return f"[{', '.join(map(_hcl, value))}]"
        case str():
            return quote(value)
    return json.dumps(float(value) if isinstance(value, Fraction) else value)
