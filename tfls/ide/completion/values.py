"""Completes a value that is one of a few: a keyword, a provider, a path, or what a validation allows."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.ide.completion.allowed_values import Steps, allowed_values
from tfls.ide.completion.documents import in_document
from tfls.ide.completion.labels import providers_in_use
from tfls.ide.cursor import Cursor
from tfls.ide.links import path_in, takes_path
from tfls.ide.receivers import path_to, receiver_of, schema_around, wanted_type
from tfls.ide.suggestions import Suggestion
from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.model import Argument, Form, kind_at
from tfls.language.providers import requirements_in
from tfls.schemas.bundle import BUNDLE
from tfls.syntax import tree
from tfls.types.printing import quote
from tfls.workspace import layout

_MOST_ENTRIES = 500


def language_argument(cursor: Cursor) -> Argument | None:
    """What the language says of the argument around the cursor."""
    blocks = [node for node in cursor.nodes if isinstance(node, tree.Block)]
    model, attribute = file_kinds.model_of(cursor.document.path.name), cursor.nodes[len(blocks)]
    kind = kind_at(model, blocks) if model and blocks else None
    return kind.argument(attribute.name) if kind and isinstance(attribute, tree.Attribute) else None


def static_names(cursor: Cursor, argument: Argument) -> list[Suggestion] | None:
    """For an argument that names something and has no value. None where references go."""
    module = cursor.module
    match argument.form:
        case Form.KEYWORD | Form.KEYWORDS | Form.NAME:
            return [Suggestion(word, "keyword") for word in argument.keywords]
        case Form.PROVIDER | Form.PROVIDER_MAP | Form.PROVIDER_REQUIREMENT:
            names = list(_provider_configurations(module))
            if isinstance(last := cursor.nodes[-1], tree.GetAttr):
                prefix = f"{tree.dotted_name(last.base)}."
                names = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
            return [Suggestion(name, "namespace") for name in names]
        case Form.ATTRIBUTE_PATHS if isinstance(cursor.nodes[-2], tree.Attribute):
            return [Suggestion("all", "keyword")]
        case Form.ATTRIBUTE_PATHS:
            is_first = isinstance(cursor.nodes[-1], tree.Variable) and isinstance(cursor.nodes[0], tree.Block)
            schema = schema_around(module, cursor.nodes[:1]) if is_first else None
            return [Suggestion(name, "argument") for name in ((*schema.arguments, *schema.blocks) if schema else ())]
    return None


def likely_values(cursor: Cursor) -> list[Suggestion]:
    """For a bare word."""
    allowed = [quote(value) if isinstance(value, str) else str(value) for value in _allowed(cursor)]
    argument = language_argument(cursor)
    is_whole = isinstance(cursor.nodes[-2], tree.Attribute)
    type_ = wanted_type(cursor, cursor.nodes) or (argument.type if argument and is_whole else None)
    flags = ["true", "false"] if type_ and type_.kind == "bool" else []
    anchor = cursor.nodes[-1].anchor
    return [Suggestion(text, "value", text=anchor.encode(text)) for text in (*allowed, *flags)]


def strings(cursor: Cursor, typed: str) -> list[Suggestion]:
    """For the text in quotes, of which `typed` stands before the cursor."""
    module = cursor.module
    match cursor.nodes:
        case [*_, tree.Block(name="module"), tree.Attribute(name="source"), tree.Literal()]:
            return list(_module_paths(module.environment.folder, typed))
        case [*_, tree.Block(name="required_providers"), _, _, tree.Entry(key=tree.Literal(value="source")), _]:
            return [Suggestion(entry.source, "value") for entry in BUNDLE]
        case [*_, tree.Call() as call, string] if takes_path(call, string):
            return list(_file_paths(module.environment.folder, "", typed))
        case [*_, tree.Call() as call, tree.Template(parts=parts) as string, last] if takes_path(call, string):
            before = [path_in(module, part) for part in parts[: parts.index(last)]]
            return (
                [] if None in before else list(_file_paths(module.environment.folder, "".join(map(str, before)), typed))
            )
    allowed = (quote(value)[1:-1] for value in _allowed(cursor) if isinstance(value, str))
    found = [Suggestion(text, "value", text=cursor.nodes[-1].anchor.encode(text)) for text in allowed]
    return found or in_document(cursor, typed)


def _allowed(cursor: Cursor) -> Sequence[str | int]:
    match cursor.nodes[-2:]:
        case [tree.Binary(operator="==" | "!=", left=left, right=right), last]:
            root, *steps = (tree.dotted_name(left if last is right else right) or "").split(".")
            compared = cursor.module.graph.declared.get(f"var.{steps[0]}") if root == "var" and steps else None
            return allowed_values(cursor.module, compared, tuple(steps[1:])) if compared else ()
    receiver = receiver_of(cursor)
    path: Steps | None = path_to(cursor.nodes)
    return allowed_values(receiver[0], receiver[1].unit, path) if receiver and path is not None else ()


def _provider_configurations(module: Module) -> Iterator[str]:
    documents = module.sources.documents
    yield from providers_in_use(module)
    yield from (alias for requirement in requirements_in(documents).values() for alias in requirement.aliases)
    for block in (block for document in documents for block in tree.blocks_named(document.items, "provider")):
        if block.labels and (alias := tree.string_of(tree.attribute_named(block.items, "alias"))):
            yield f"{block.labels[0].name}.{alias}"


def _module_paths(folder: Path, typed: str) -> Iterator[Suggestion]:
    """A folder that only holds modules, such as `modules`, is looked into at once."""
    head = typed.rpartition("/")[0]
    for start in [head] if typed.startswith(("./", "../")) else [".", ".."]:
        for name in _entries(folder / start, are_folders=True):
            path = f"{start}/{name}"
            below = [] if _holds_module(folder / path) else _entries(folder / path, are_folders=True)
            modules = [inner for inner in (path, *(f"{path}/{one}" for one in below)) if _holds_module(folder / inner)]
            yield from (_path(inner, "module") for inner in modules if not (folder / inner).samefile(folder))
            yield from [_path(f"{path}/")] if below else ()
        yield from [_path(f"{start}/../")] if start.endswith("..") else ()


def _file_paths(folder: Path, before: str, typed: str) -> Iterator[Suggestion]:
    head = "".join(typed.rpartition("/")[:2])
    if before and not (before + head).endswith("/"):
        return
    listed = folder / (before + head)
    yield from (
        _path(head + name) for name in _entries(listed, are_folders=False) if not file_kinds.is_configuration(name)
    )
    yield from (_path(f"{head}{name}/") for name in _entries(listed, are_folders=True))


def _path(text: str, detail: str = "") -> Suggestion:
    is_folder = text.endswith("/")
    return Suggestion(
        text, "folder" if is_folder or detail else "file", detail, text=quote(text)[1:-1], asks_again=is_folder
    )


def _holds_module(folder: Path) -> bool:
    return bool(file_kinds.configuration_among(layout.file_names(folder)))


def _entries(folder: Path, are_folders: bool) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir() == are_folders]
    except (OSError, ValueError):
        return []
    return sorted(name for name in names if not name.startswith(".") and name != "node_modules")[:_MOST_ENTRIES]
