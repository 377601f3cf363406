"""Why a name cannot safely be changed to any other: a use that may go unseen, or a file that must not be edited."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from tfls.ide.cursor import Cursor
from tfls.ide.search_scope import SearchScope
from tfls.ide.symbols import Bound, Declared, Occurrences, Symbol
from tfls.language import file_kinds
from tfls.language.blocks import STATIC_ARGUMENTS
from tfls.language.terragrunt import UNIT_FILE
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace.affected import readers_of
from tfls.workspace.files import read_text
from tfls.workspace.scripts import SCRIPTS
from tfls.workspace.terragrunt.output_reads import output_reads_in
from tfls.workspace.workspace import Workspace

_JSON_ADDRESSES = (*STATIC_ARGUMENTS - {"//"}, "to", "target", "replace", "expect_failures")


def hazards(searched: SearchScope, cursor: Cursor, symbol: Symbol, found: Occurrences) -> Iterator[str]:
    """The reasons, for the user."""
    workspace, edited = searched.workspace, {place.path for place in (*found.declarations, *found.uses)}
    if isinstance(symbol, Bound):
        yield from _protected(workspace, [cursor.document])
        broken = (node for node in tree.walk(symbol.scope[-1]) if isinstance(node, tree.Invalid))
        hiding = (node for node in broken if _word(symbol.name).search(node.text))
        yield from (f"a syntax error at {where(node)} may hide a use of `{symbol.name}`" for node in hiding)
        return
    if symbol.module.environment.terragrunt and cursor.document.path.name != UNIT_FILE:
        yield f"other files may read the locals of {_short(cursor.document.path)}"
    kind = symbol.address.partition(".")[0]
    find = searched.calls.callers if kind in ("var", "output") else searched.calls.ancestors
    above = [] if kind == "local" else find(searched.folder)
    generated = workspace.terragrunt.generated(searched.folder)
    modules = [symbol.module, symbol.seen_from, *map(workspace.module, above)]
    documents = {document.path: document for document in found.documents}
    documents |= {document.path: document for module in modules for document in module.documents}
    yield from _protected(workspace, [document for path, document in documents.items() if path in edited])
    if kind != "output" and not symbol.module.environment.terragrunt and symbol.name in generated.words:
        yield f"a file that Terragrunt adds to the module may name `{symbol.name}`"
    if cursor.document.path not in edited:
        yield f"`{cursor.document.path.name}` is not read as part of its module"
    for document in documents.values():
        yield from _hidden_uses(document, symbol.name)
        yield from _uses_in_json_strings(document, symbol, found)
    for node in found.escapes:
        yield f"`{node.text}` is used whole at {where(node)}, so the uses of its output cannot all be followed"
    for node in found.shared:
        yield f"`{symbol.name}` at {where(node)} is also meant for another module"
    yield from set_for_others(searched, edited, symbol.name) if kind == "var" else ()
    yield from _replaced_files(workspace, symbol, documents)
    yield from _elsewhere(searched, symbol, edited, is_root=not found.calls)
    yield from _in_unread_units(searched, symbol) if kind in ("var", "output") else ()
    yield from _of_unknown_dependencies(searched, symbol) if kind == "output" else ()


def set_for_others(searched: SearchScope, edited: Iterable[Path], name: str) -> Iterator[str]:
    """Where a file that sets the variable also counts for another module with a variable of this name."""
    workspace = searched.workspace
    for path in sorted(edited):
        is_shared = file_kinds.is_tfvars(path.name) or file_kinds.may_be_for_terragrunt(path.name)
        for folder in readers_of(workspace, path) if is_shared else ():
            units = filter(None, map(workspace.terragrunt.module_of, workspace.terragrunt.units_in(folder)))
            others = (one for one in (*units, workspace.module(folder)) if one.environment.folder != searched.folder)
            if any(name in module.inputs() for module in others):
                yield f"{_short(path)} is also meant for another module with a variable `{name}`, in `{folder.name}`"


def doubts(searched: SearchScope, symbol: Declared, is_root: bool) -> Iterator[str]:
    """What does not stop a rename, since it may well be meant for another module."""
    if symbol.address.startswith("module."):
        yield "run `terraform init` again, as it installs a module under the name of its call"
    name = re.escape(symbol.name)
    given = re.compile(rf"""\bTF_VAR_{name}(?![\w-])|-var[= ]+['"]?{name}=""")
    may_be_set = is_root and symbol.address.startswith("var.")
    scripts = (path for path in searched.paths if may_be_set and path.name.endswith(SCRIPTS))
    if found := [_short(path) for path in scripts if _holds(searched.workspace, path, given)]:
        listed = ", ".join(found[:5]) + ", …" * (len(found) > 5)
        yield f"`{symbol.name}` may also be set in {listed}, which tfls does not edit"


def varying_call_in(node: tree.Node) -> str | None:
    """The name of a function that gives another value each time that it is evaluated."""
    calls = (inner.function for inner in tree.walk(node) if isinstance(inner, tree.Call))
    return next((name for name in calls if name in ("uuid", "timestamp", "bcrypt")), None)


def where(node: tree.Node) -> str:
    return f"{_short(node.path)}:{node.anchor.file.lines.position(node.start)[0] + 1}"


def _protected(workspace: Workspace, documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        path = document.path
        if writer := workspace.files.writer_of(path):
            yield f"{_short(writer)} generates a file that names it"
        elif workspace.is_read_only(path):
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


def _uses_in_json_strings(document: Document, symbol: Declared, found: Occurrences) -> Iterator[str]:
    """JSON writes the address in `to`, `target` and the like as a plain string, which has no references."""
    seen = {(place.path, place.end) for place in found.uses}
    for node in (node for item in document.items for node in tree.walk(item)) if document.file.is_json else ():
        if isinstance(node, tree.Attribute) and node.name in _JSON_ADDRESSES and not _is_history(document, node):
            ends = (node.start + match.end() for match in _word(symbol.address).finditer(node.text))
            if any((node.path, end) not in seen for end in ends):
                yield f"{where(node)} names `{symbol.address}` in a string, which tfls does not edit"


def _is_history(document: Document, attribute: tree.Attribute) -> bool:
    return any(attribute in block.items for block in tree.blocks_named(document.items, "moved"))


def _replaced_files(workspace: Workspace, symbol: Declared, read: Collection[Path]) -> Iterator[str]:
    """A `.tf` file that a `.tofu` file takes the place of is still read by Terraform."""
    for folder in dict.fromkeys(path.parent for path in read if file_kinds.is_configuration(path.name)):
        for path in (folder / name for name in workspace.files.names_in(folder) if file_kinds.is_configuration(name)):
            if path not in read and _holds(workspace, path, _word(symbol.name)):
                yield f"{_short(path)} mentions `{symbol.name}`, and tfls does not rename in that file"


def _elsewhere(searched: SearchScope, symbol: Declared, edited: set[Path], is_root: bool) -> Iterator[str]:
    """What reaches into the module from other folders, other than by calling it."""
    kind, name = symbol.address.partition(".")[0], re.escape(symbol.name)
    paths = [path for path in searched.paths if file_kinds.is_terraform(path.name)]
    for path in filter(Path.is_symlink, paths):
        if (target := Path(os.path.realpath(path))) in edited:
            yield f"{_short(path)} is a link to {_short(target)}, so the change would reach its module too"
    remote = re.compile(rf'\bterraform_remote_state\.\S+\.outputs(?:\.|\[\\?"){name}(?![\w-])')
    for path in paths if kind == "output" and is_root else ():
        if _holds(searched.workspace, path, remote):
            yield f"{_short(path)} may read `{symbol.name}` through `terraform_remote_state`"
    for document in searched.other_tfvars(symbol.name) if kind == "var" else ():
        if document.path not in edited and _may_be_for(searched, document, symbol):
            advice = "list it under `var-files` in tfls.toml to rename it there too"
            yield f"{_short(document.path)} sets `{symbol.name}`; {advice}"


def _may_be_for(searched: SearchScope, tfvars: Document, symbol: Declared) -> bool:
    """Whether a stray tfvars file sets the variable, fits its module, and is not plainly another's."""
    names = {item.name for item in tfvars.items}
    above = searched.workspace.home_of(tfvars.path)
    if symbol.name not in names or (above and symbol.name in searched.workspace.module(above).inputs()):
        return False
    return 2 * len(names & symbol.module.inputs().keys()) >= len(names)


def _in_unread_units(searched: SearchScope, symbol: Declared) -> Iterator[str]:
    """A unit whose source is remote or not known may run this very module, and other units may depend on that."""
    terragrunt = searched.workspace.terragrunt
    likely = terragrunt.units_maybe_running(searched.folder)
    units = terragrunt.units() if likely and symbol.address.startswith("output.") else likely
    for config in (config for unit in units for config in unit.with_all_read()):
        if _word(symbol.name).search(config.document.text):
            yield f"{_short(config.path)} mentions `{symbol.name}`, and a unit's source may be this module"


def _of_unknown_dependencies(searched: SearchScope, symbol: Declared) -> Iterator[str]:
    terragrunt = searched.workspace.terragrunt
    units = terragrunt.units() if terragrunt.units_running(searched.folder) else []
    for layer in (layer for unit in units for layer in unit.layers()):
        for read in output_reads_in(layer.document):
            if read.name == symbol.name and not layer.dependency_folder(read.dependency):
                yield f"{_short(layer.path)} mentions `{symbol.name}`, of a dependency that may be this module"


def _holds(workspace: Workspace, path: Path, pattern: re.Pattern[str]) -> bool:
    text = workspace.files.buffers.get(path) or read_text(path)
    return isinstance(text, str) and bool(pattern.search(text))


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?![\w-])")


def _short(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"
