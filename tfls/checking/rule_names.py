"""The names of the rules, which are those of their files, for whoever need not load them."""

import pkgutil

from tfls import rules

RULE_NAMES = tuple(found.name.replace("_", "-") for found in pkgutil.iter_modules(rules.__path__))
BY_PROVIDERS = "refused-argument"
