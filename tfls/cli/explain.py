"""`tfls explain`."""

from tfls.checking.catalog import RULES
from tfls.cli.usage import UsageError
from tfls.language.spelling import did_you_mean
from tfls.rule_context.pages import rule_page


def explain(name: str | None) -> int:
    if name is None:
        width = max(map(len, RULES))
        print(*(f"{rule.name:{width}}  {rule.summary}" for rule in RULES.values()), sep="\n")
    elif name in RULES:
        print(rule_page(RULES[name]), end="")
    else:
        raise UsageError(f"there is no rule `{name}`{did_you_mean(name, RULES) or '; `tfls explain` lists them'}")
    return 0
