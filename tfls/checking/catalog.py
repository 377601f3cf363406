"""Every rule, by name."""

import importlib

from tfls import rules
from tfls.checking.rule_names import RULE_NAMES
from tfls.rule_context.rule import Rule

_MODULES = [importlib.import_module(f"{rules.__name__}.{name.replace('-', '_')}") for name in RULE_NAMES]

RULES: dict[str, Rule] = {module.RULE.name: module.RULE for module in _MODULES}
