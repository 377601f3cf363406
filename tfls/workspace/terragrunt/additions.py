"""The files that a unit puts beside its module's own before Terraform sees them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tfls.cache import recent
from tfls.cache_folder import digest
from tfls.inference.facts import FileRead
from tfls.inference.modules.units import setting_key
from tfls.language import file_kinds
from tfls.language.dialects import is_for_opentofu
from tfls.language.name_heuristics import holds_only_settings
from tfls.syntax import tree
from tfls.syntax.document import Document, parse
from tfls.values.model import Value
from tfls.workspace.files import Files
from tfls.workspace.terragrunt.config import Config, label_of
from tfls.workspace.terragrunt.texts import GAP, possible_texts

_NAME = re.compile(r"[\w-]+")
_FREE_ALIAS = re.compile(rf'alias\s*=\s*"?[^"\n]*{GAP}')
_FREE_CODE = re.compile(rf'(?m)^{GAP}+\s*$|^\w+ "[^"\n]*{GAP}')
_SETTINGS = ("provider", "terraform")


class Generated(NamedTuple):
    """The words of files that may be added. Of those that are not known, we know at most that they hold settings."""

    words: frozenset[str] = frozenset()
    has_unknown_settings: bool = False
    has_unknown_code: bool = False

    def may_mention(self, name: str) -> bool:
        return self.has_unknown_code or name in self.words

    def may_configure(self, alias: str) -> bool:
        return self.has_unknown_settings or self.may_mention(alias)


class AddedFile(NamedTuple):
    """It has a `name` in the module. A text that no file holds has a `path` below that of the file which builds it."""

    name: str
    path: Path
    place: tree.Node | None = None
    replaces: bool = True


class Additions(NamedTuple):
    """`files` are known whole, and hold more than providers and settings. `generated` has the words of the others."""

    files: tuple[AddedFile, ...] = ()
    generated: Generated = Generated()


def together(each: Iterable[Generated]) -> Generated:
    words, settings, code = zip(Generated(), *each, strict=True)
    return Generated(frozenset[str]().union(*words), any(settings), any(code))


@recent
def words_of(text: str) -> Generated:
    return Generated(frozenset(_NAME.findall(text)))


def additions_of(files: Files, unit: Config, module: Path | None) -> Additions:
    own = file_kinds.configuration_among(files.names_in(unit.path.parent)) if module != unit.path.parent else []
    added = {name: AddedFile(name, unit.path.parent / name) for name in own}
    generated = [Generated(has_unknown_code=not unit.is_whole)]
    for found in _generated(files, unit):
        if isinstance(found, Generated):
            generated.append(found)
        elif found.replaces or found.name not in added:
            added[found.name] = found
    return Additions(tuple(added.values()), together(generated))


def added_requirements(files: Files, unit: Config, module: Path) -> Iterator[Document]:
    """The added files that may constrain a provider. One that reads a dependency is left out, as that needs schemas."""
    own = file_kinds.configuration_among(files.names_in(unit.path.parent)) if module != unit.path.parent else []
    texts = {name: files.read(unit.path.parent / name) for name in own}
    blocks = {label_of(block): (layer, block) for layer in unit.layers() for block in layer.blocks("generate")}
    for layer, block in (pair for pair in blocks.values() if "dependency" not in pair[1].text):
        name, contents = layer.value("path", block).string, layer.setting("contents", block)
        is_skipped = layer.value("if_exists", block).string == "skip" and name in files.names_in(module)
        if name and contents and not is_skipped and not layer.value("disable", block).truth:
            known = contents.value.string
            texts[name] = known or next(iter(possible_texts(layer, contents.attribute.value)), "").replace(GAP, "?")
    for name, text in texts.items():
        if file_kinds.is_configuration(name) and isinstance(text, str) and "version" in text:
            yield _parsed(name, text)


def _generated(files: Files, unit: Config) -> Iterator[AddedFile | Generated]:
    """A unit's block replaces a parent's of that name."""
    blocks = {label_of(block): (layer, block) for layer in unit.layers() for block in layer.blocks("generate")}
    for layer, block in blocks.values():
        name, contents = layer.value("path", block).string, layer.setting("contents", block)
        is_off = layer.value("disable", block)
        if not contents or is_off.truth or (name and not file_kinds.is_configuration(name)):
            continue
        text = contents.value.string
        if text is None or not name or (is_off.truth is None and layer.setting("disable", block)):
            yield together(_partly(one, name) for one in possible_texts(layer, contents.attribute.value))
        elif _holds_code(name, text):
            path = _file_read(layer, block, text) or files.made_up(layer.path / digest(text) / name, text)
            yield AddedFile(name, path, contents.attribute.key, layer.value("if_exists", block).string != "skip")
        else:
            yield words_of(text)
    for setting in filter(None, (layer.setting("generate") for layer in unit.layers())):
        yield together(map(_of_an_object, setting.value.parts or [setting.value]))


def _of_an_object(given: Value) -> Generated:
    """`generate` may be an argument too."""
    name, text = (given.attributes[key].string if key in given.attributes else None for key in ("path", "contents"))
    return _partly(GAP if text is None else text, name) if given.length != 0 else Generated()


def _partly(text: str, name: str | None) -> Generated:
    is_open = bool(_FREE_CODE.search(text))
    has_code = is_open and not holds_only_settings(name or "")
    return Generated(words_of(text).words, is_open or bool(_FREE_ALIAS.search(text)), has_code)


def _holds_code(name: str, text: str) -> bool:
    """Units mostly differ in their providers, for which a module is not worth inferring again."""
    document = _parsed(name, text)
    return (
        document.is_damaged or is_for_opentofu(document) or any(item.name not in _SETTINGS for item in document.items)
    )


@recent
def _parsed(name: str, text: str) -> Document:
    return parse(Path(name), text, shape=file_kinds.model_of(name))


def _file_read(layer: Config, block: tree.Block, text: str) -> Path | None:
    facts = layer.module.generic.memo(setting_key([block], "contents")).facts
    paths = (fact.path for fact in facts if isinstance(fact, FileRead) and fact.text == text)
    return next((path for path in paths if file_kinds.is_configuration(path.name)), None)
