"""What Terragrunt's `generate` blocks add to a module before Terraform sees it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.language import file_kinds
from tfls.language.name_heuristics import holds_only_settings
from tfls.syntax import tree
from tfls.syntax.document import parse
from tfls.workspace import layout
from tfls.workspace.files import Files

_SOURCE = re.compile(r"(?m)^\s*\w*source\w*\s*=(.*)")
_LAST_STEP = re.compile(r'/(?:([\w.-]+)|\$\{[^\n]*\})/*(?:\?|")')
_NAME = re.compile(r"[\w-]+")


class Generated(NamedTuple):
    """The words of the files that can be foreseen. Of the others, we know at most that they only hold settings."""

    words: frozenset[str] = frozenset()
    has_unknown_settings: bool = False
    has_unknown_code: bool = False

    def may_mention(self, name: str) -> bool:
        return self.has_unknown_code or name in self.words

    def may_configure(self, alias: str) -> bool:
        return self.has_unknown_settings or self.may_mention(alias)


def may_run(files: Files, paths: Sequence[Path], folder: Path) -> bool:
    """A `source` is an expression, often a URL of this very repository, so only its last step is compared."""
    steps = files.remembered("terragrunt sources", lambda: set(_last_steps(files, paths)))
    return folder / layout.TERRAGRUNT_UNIT in paths or not steps.isdisjoint(("", folder.name))


def generated_by(files: Files, paths: Sequence[Path]) -> Generated:
    """By any of the files, since which of them a unit includes is an expression too."""
    found = Generated()
    for path in paths:
        text = files.read(path)
        items = parse(path, text).items if isinstance(text, str) and "generate" in text else ()
        for block in tree.blocks_named(items, "generate"):
            name = tree.string_of(tree.attribute_named(block.items, "path")) or "unknown.tf"
            contents = tree.attribute_named(block.items, "contents")
            if not contents or not file_kinds.is_configuration(Path(name).name):
                continue
            known = _text_of(files, path.parent, tree.unwrap(contents.value))
            found = Generated(
                found.words.union(_NAME.findall(known or "")),
                found.has_unknown_settings or known is None or _names_aliases_freely(known),
                found.has_unknown_code or (known is None and not holds_only_settings(name)),
            )
    return found


def _last_steps(files: Files, paths: Sequence[Path]) -> Iterator[str]:
    """An empty one stands for a step that is worked out."""
    for path in paths:
        for source in _SOURCE.findall(str(files.read(path))):
            yield from _LAST_STEP.findall(source)


def _text_of(files: Files, folder: Path, contents: tree.Node) -> str | None:
    match contents:
        case tree.Literal() | tree.Template():
            return contents.text.replace("\\n", " ")
        case tree.Call(function="file" | "templatefile", arguments=[tree.Literal(value=str(name)), *_]):
            text = files.read(folder / name) if "\0" not in name else None
            return text if isinstance(text, str) else None
    return None


def _names_aliases_freely(text: str) -> bool:
    return bool(re.search(r'alias\s*=\s*"[^"\n]*\$\{', text))
