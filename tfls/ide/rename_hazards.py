"""Why a name cannot safely be changed to any other: a use that may go unseen, or a file that must not be edited."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from tfls.ide.cursor import Cursor, is_terraform
from tfls.ide.symbols import Bound, Declared, Occurrences, Symbol
from tfls.language import file_kinds
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace import layout
from tfls.workspace.files import read_text
from tfls.workspace.workspace import Workspace

_TESTS = (".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json")


def hazards(workspace: Workspace, cursor: Cursor, symbol: Symbol, found: Occurrences) -> Iterator[str]:
    """The reasons, for the user."""
    edited = {place.path for place in (*found.declarations, *found.uses)}
    if isinstance(symbol, Bound):
        yield from _protected(workspace, [cursor.document])
        loop = symbol.scope[-1]
        for node in tree.walk(loop):
            if isinstance(node, tree.Invalid) and _word(symbol.name).search(node.text):
                yield f"a syntax error at {where(node)} may hide a use of `{symbol.name}`"
        return
    is_local = symbol.address.startswith("local.")
    callers = [] if is_local else map(workspace.module, workspace.callers(symbol.module.environment.folder))
    modules = [symbol.module, symbol.seen_from, *callers]
    documents = {document.path: document for module in modules for document in module.documents}
    yield from _protected(workspace, [document for path, document in documents.items() if path in edited])
    if cursor.document.path not in documents:
        yield f"`{cursor.document.path.name}` is not read as part of its module"
    for document in documents.values():
        yield from _hidden_uses(document, symbol.name)
    for node in found.escapes:
        yield f"`{node.text}` is used whole at {where(node)}, so the uses of its output cannot all be followed"
    for folder in dict.fromkeys(path.parent for path in documents if file_kinds.is_configuration(path.name)):
        yield from _unread_files(workspace, folder, symbol, documents)
    yield from _elsewhere(workspace, symbol, edited, is_root=not found.calls)


def where(node: tree.Node) -> str:
    return f"{_short(node.path)}:{node.anchor.file.lines.position(node.start)[0] + 1}"


def _protected(workspace: Workspace, documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        path = document.path
        if layout.is_installed(path):
            yield f"{_short(path)} is in an installed module, which `terraform init` would overwrite"
        elif document.is_generated:
            yield f"{_short(path)} is generated, so its generator would undo the change"
        elif path.is_symlink():
            yield f"{_short(path)} is a link, so the change may reach other modules"
        elif path not in workspace.files.buffers and read_text(path) != document.text:
            yield f"{_short(path)} has just changed on disk; try again"


def _hidden_uses(document: Document, name: str) -> Iterator[str]:
    faults = [remark for remark in document.remarks if remark.is_fault]
    if faults and not document.text:
        yield f"{faults[0].message}, and it may use `{name}`"
    for match in _word(name).finditer(document.text) if faults else ():
        around = tree.enclosing(document.items, *match.span())
        if not around or isinstance(around[-1], tree.Invalid | tree.Block | tree.ObjectOf):
            fault = min(faults, key=lambda remark: abs(remark.place.start - match.start()))
            yield f"a syntax error at {where(fault.place)} may hide a use of `{name}`"


def _unread_files(workspace: Workspace, folder: Path, symbol: Declared, read: Container[Path]) -> Iterator[str]:
    """Tests, Terragrunt's inputs, and a `.tf` file that a `.tofu` file takes the place of."""
    name, names = re.escape(symbol.name), workspace.files.names_in
    assigned = rf'|(?<![\w.-]){name}"?\s*[=:](?!=)' if symbol.address.startswith("var.") else ""
    root = (
        r"(?:output|run\.[\w-]+|module\.\S+)"
        if symbol.address.startswith("output.")
        else symbol.address.partition(".")[0]
    )
    used = re.compile(rf"\b{root}\.{name}(?![\w-]){assigned}")
    paths = [parent / file for parent in (folder, folder / "tests") for file in names(parent) if file.endswith(_TESTS)]
    paths += [folder / file for file in names(folder) if file_kinds.is_configuration(file) or file == "terragrunt.hcl"]
    for path in paths:
        if path not in read and _holds(workspace, path, used):
            yield f"{_short(path)} mentions `{symbol.name}`, and tfls does not rename in that file"


def _elsewhere(workspace: Workspace, symbol: Declared, edited: set[Path], is_root: bool) -> Iterator[str]:
    """What reaches into the module from other folders, other than by calling it."""
    kind, name = symbol.address.partition(".")[0], re.escape(symbol.name)
    folders = (folder for root in workspace.roots for folder in workspace.module_folders(root))
    paths = [folder / file for folder in folders for file in layout.file_names(folder) if is_terraform(folder / file)]
    for path in filter(Path.is_symlink, paths):
        if (target := Path(os.path.realpath(path))) in edited:
            yield f"{_short(path)} is a link to {_short(target)}, so the change would reach its module too"
    remote = re.compile(rf'\bterraform_remote_state\.\S+\.outputs(?:\.|\[\\?"){name}(?![\w-])')
    for path in paths if kind == "output" and is_root else ():
        if _holds(workspace, path, remote):
            yield f"{_short(path)} may read `{symbol.name}` through `terraform_remote_state`"
    assigned = re.compile(rf'(?m)^{name}\s*=|^\s*\{{?\s*"{name}"\s*:')
    read = {document.path for document in symbol.module.documents}
    folder = symbol.module.environment.folder
    for path in (path for path in paths if kind == "var" and file_kinds.is_tfvars(path.name) and path not in read):
        if _module_above(workspace, path.parent) == folder and _holds(workspace, path, assigned):
            yield f"{_short(path)} sets `{symbol.name}`; list it under `var-files` in tfls.toml to rename it there too"


def _module_above(workspace: Workspace, folder: Path) -> Path | None:
    folders = (folder, *folder.parents)
    return next((above for above in folders if file_kinds.configuration_among(workspace.files.names_in(above))), None)


def _holds(workspace: Workspace, path: Path, pattern: re.Pattern[str]) -> bool:
    text = workspace.files.buffers.get(path) or read_text(path)
    return isinstance(text, str) and bool(pattern.search(text))


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?![\w-])")


def _short(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"
