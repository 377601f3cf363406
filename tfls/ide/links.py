"""Links from a `source` or a file's path to what it names, found without inference."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.fixes.rewriting import literal_at
from tfls.ide import web_pages
from tfls.ide.receivers import child_of
from tfls.inference.functions.table import FUNCTIONS
from tfls.inference.modules.module import Module
from tfls.language.providers import requirements_in
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace.module_source import local_folder

_FOLDERS = ("path.module", "path.root", "path.cwd")
_MOST_LOCALS_FOLLOWED = 4
_TAKES_PATH = re.compile(r"file(?!set)\w*|templatefile")


class Link(NamedTuple):
    """`target` is a file or a web address."""

    start: int
    end: int
    target: Path | str


def links(module: Module, document: Document) -> list[Link]:
    found = [*_sources(module, document.items), *_providers(document), *_files(module, document)]
    return sorted(found, key=lambda link: link.start)


def main_file(module: Module) -> Path | None:
    return min((document.path for document in module.sources.documents), key=lambda f: f.stem != "main", default=None)


def _sources(module: Module, items: Sequence[tree.Item]) -> Iterator[Link]:
    for block in tree.blocks_named(items, "module"):
        attribute = tree.attribute_named(block.items, "source")
        if not attribute or not block.labels or not (source := tree.string_of(attribute)):
            continue
        version = tree.string_of(tree.attribute_named(block.items, "version"))
        child = child_of(module, block.labels[0].name) if local_folder(module.environment.folder, source) else None
        if target := main_file(child) if child else web_pages.of_module(source, version):
            yield _link(attribute.value, target)


def _providers(document: Document) -> Iterator[Link]:
    for requirement in requirements_in([document]).values():
        source = literal_at(requirement.entry.value, ("source",))
        if source and (page := web_pages.of_provider(requirement.source or "")):
            yield _link(source, page)


def _files(module: Module, document: Document) -> Iterator[Link]:
    for node in (node for item in document.items if "file" in item.text for node in tree.walk(item)):
        if not isinstance(node, tree.Call) or not node.arguments:
            continue
        text = path_in(module, node.arguments[0]) if takes_path(node, node.arguments[0]) else None
        if text and "\0" not in text and os.path.isfile(path := module.environment.folder / text):
            yield _link(node.arguments[0], Path(os.path.realpath(path)))


def takes_path(call: tree.Call, argument: tree.Node) -> bool:
    return argument is call.arguments[0] and call.function in FUNCTIONS and bool(_TAKES_PATH.fullmatch(call.function))


def path_in(module: Module, node: tree.Node, depth: int = _MOST_LOCALS_FOLLOWED) -> str | None:
    """The path that an expression spells, from the module's folder."""
    node = tree.unwrap(node.expression if isinstance(node, tree.Interpolation) else node)
    name = tree.dotted_name(node) or ""
    if name in _FOLDERS:
        return "."
    if isinstance(node, tree.Template):
        parts = [path_in(module, part, depth) for part in node.parts]
        return None if None in parts else "".join(filter(None, parts))
    local = module.graph.declared.get(name) if name.startswith("local.") and depth else None
    if local and isinstance(local.declaration, tree.Attribute):
        return path_in(module, local.declaration.value, depth - 1)
    return tree.string_of(node)


def _link(node: tree.Node, target: Path | str) -> Link:
    quote = int(node.anchor.file.text.startswith('"', node.start))
    return Link(node.start + quote, node.end - quote, target)
