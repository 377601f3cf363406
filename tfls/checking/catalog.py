"""Every rule, by name."""

import importlib
import pkgutil

from tfls import rules
from tfls.review.rule import Rule

_MODULES = [importlib.import_module(f"{rules.__name__}.{found.name}") for found in pkgutil.iter_modules(rules.__path__)]

RULES: dict[str, Rule] = {module.RULE.name: module.RULE for module in _MODULES}
