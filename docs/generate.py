"""Writes the pages that come from the code: `python -m docs.generate`."""

import re
from pathlib import Path

from tfls.checking.catalog import RULES
from tfls.rule_context.pages import rule_page
from tfls.workspace.settings import KEYS

_DOCS = Path(__file__).parent
_SETTINGS_TABLE = re.compile(r"(?m)^\| Key \| Example \| Meaning \|\n(?:\|.*\n)*")


def generated_pages() -> dict[Path, str]:
    pages = {_DOCS / f"rules/{name}.md": rule_page(rule) for name, rule in RULES.items()}
    rules = "".join(f"| [{name}]({name}.md) | {rule.summary} |\n" for name, rule in RULES.items())
    pages[_DOCS / "rules/README.md"] = (
        f"# Rules\n\n`tfls explain RULE` prints any of these pages.\n\n| Rule | Finds |\n|---|---|\n{rules}"
    )
    keys = "".join(f"| `{name}` | `{key.example}` | {key.meaning} |\n" for name, key in KEYS.items())
    table = f"| Key | Example | Meaning |\n|---|---|---|\n{keys}"
    pages[_DOCS / "settings.md"] = _SETTINGS_TABLE.sub(lambda _: table, (_DOCS / "settings.md").read_text("utf-8"))
    return pages


if __name__ == "__main__":
    for path, text in generated_pages().items():
        path.write_text(text, "utf-8", newline="\n")
