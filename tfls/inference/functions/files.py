"""Functions that read a file. One that cannot be read here is unknown, since it may exist when Terraform runs."""

import os
import re
from dataclasses import replace
from pathlib import Path

from tfls import limits
from tfls.inference.context import Outcome
from tfls.inference.facts import FileRead
from tfls.inference.failures import Failure
from tfls.inference.flow import access
from tfls.inference.functions.signatures import Invocation
from tfls.inference.functions.template_arguments import check_template_arguments
from tfls.inference.functions.template_strings import blamed_on
from tfls.language import features
from tfls.syntax import tree
from tfls.syntax.document import parse_template
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import from_python, normalized
from tfls.values.describing import excerpt
from tfls.values.faults import refusal
from tfls.values.marks import JsonText
from tfls.values.model import DYNAMIC, FilePath, Making, Value
from tfls.values.secrets import is_withheld, taken_from

_NAMES = types.set_of(types.STRING)
_PATTERN_SYNTAX = re.compile(r"[*?\[{]")


def same_path(call: Invocation) -> Value:
    given = call.arguments[0]
    path = _path(call)
    if path and call.context.is_exact and call.node.function == "abspath":
        return values.string(Path(os.path.normpath(path)).as_posix())
    if path is None or isinstance(given.constant, FilePath):
        return given if path else values.STRING
    return values.string(given.string if call.node.function == "pathexpand" else FilePath(str(path)))


def fileexists(call: Invocation) -> Value:
    host, folder, path = call.context.host, call.context.environment.folder, _path(call)
    exists = call.context.observe(lambda: host.file_exists(path, folder)) if path else None
    if exists or (path and exists is False and _trusts_absence(call) and not _may_be_made_first(call, path)):
        return values.boolean(exists)
    if path and exists is None and call.context.observe(lambda: host.is_folder(path, folder)):
        raise refusal("the path is that of a folder; `fileset` tells whether one has files")
    call.may_fail()
    return values.BOOL


def fileset(call: Invocation) -> Value:
    host, folder, path = call.context.host, call.context.environment.folder, _path(call)
    pattern = call.arguments[1].string
    if path and pattern is not None and not _PATTERN_SYNTAX.search(str(path)):
        names = call.context.observe(lambda: host.file_set(path, pattern, folder))
        if isinstance(names, str):
            call.context.cut_short(call.node, names)
        elif names or (names is not None and _trusts_absence(call)):
            return call.context.convert(from_python(names), _NAMES)
    call.may_fail()
    return values.present(_NAMES)


def file(call: Invocation) -> Value:
    host, folder, path = call.context.host, call.context.environment.folder, _path(call)
    text = call.context.observe(lambda: host.data_file(path, folder)) if path else None
    _note_if_missing(call, is_found=text is not None)
    if path is None or text is None:
        return values.STRING
    call.context.facts.append(FileRead(call.node, Path(os.path.normpath(path)), text.removeprefix("\ufeff")))
    content = values.string(normalized(text)).made_by(
        Making("file", call.node, (values.string(text),), os.path.normpath(path))
    )
    return content.marked(*([JsonText(call.node)] if path.suffix == ".json" else []))


def templatefile(call: Invocation) -> Value:
    context, given, path = call.context, call.expect(1, "map", "object"), _path(call)
    check_template_arguments(call)
    host, folder = context.host, context.environment.folder
    is_within_limits = context.template_depth < limits.TEMPLATE_DEPTH and len(context.templates) < limits.KNOWN_ELEMENTS
    document = context.observe(lambda: host.template(path, folder)) if path and is_within_limits else None
    if not is_within_limits:
        context.cut_short(call.node, "templates")
    _note_if_missing(call, is_found=bool(document and document.items and not document.is_damaged))
    # Only a template that is one interpolation and nothing else gives another type, which Terraform's docs rule out.
    if not path or not document or not document.items:
        return values.STRING
    context.templates.append(document.path)
    return context.keep(_rendered(call, document.whole, given))


def templatestring(call: Invocation) -> Value:
    """The template is in no file where a finding could be shown, so what fails in it is blamed on the call."""
    context, text, given = call.context, call.arguments[0].string, call.arguments[1]
    check_template_arguments(call)
    is_reference = isinstance(tree.unwrap(call.place(0)), tree.GetAttr | tree.Index | tree.Variable)
    document = parse_template(Path("template"), text) if text is not None and not context.template_depth else None
    if not document or any(remark.is_fault for remark in document.remarks):
        call.may_fail()
        return values.STRING
    if is_reference and given.kind in types.KEYED:
        outcome = blamed_on(call.node, document.whole, _rendered(call, document.whole, given))
        if is_withheld(call.given[0]):
            outcome.facts = [replace(fact, is_withheld=True) for fact in outcome.facts if isinstance(fact, Failure)]
        rendered = context.keep(outcome)
        if outcome.fails or (context.is_exact and context.versions.has(features.TYPED_TEMPLATE_STRINGS)):
            return DYNAMIC if outcome.fails else rendered
        if context.is_exact:
            return context.convert(rendered, types.STRING)
    call.may_fail()
    is_lone = tree.unwrap(document.whole.value) is not document.whole.value
    return DYNAMIC if is_lone and context.versions.may_have(features.TYPED_TEMPLATE_STRINGS) else values.STRING


def bytes_of(call: Invocation) -> bytes | None:
    """The content of the file that a call names. It is read only where values are shown."""
    host, folder, path = call.context.host, call.context.environment.folder, _path(call)
    return call.context.observe(lambda: host.file_bytes(path, folder)) if path and call.context.is_exact else None


def _note_if_missing(call: Invocation, is_found: bool) -> None:
    host, folder, path = call.context.host, call.context.environment.folder, _path(call)
    if call.arguments[0].string == "":
        raise refusal("the path is empty", is_blank=True)
    if path and not is_found and call.context.observe(lambda: host.is_too_large(path, folder)):
        call.context.cut_short(call.node, "data files")
    if not call.context.is_exact or not path:
        call.may_fail()
    elif not is_found:
        if call.context.observe(lambda: host.file_exists(path, folder)) is False:
            raise refusal(f"there is no file `{excerpt(call.arguments[0].string or '', 200)}`")
        call.may_fail()


def _rendered(call: Invocation, template: tree.Attribute, given: Value) -> Outcome:
    context = call.context
    scope = dict(given.attributes)
    if given.kind not in types.KEYED or given.rest:
        names = {node.name for node in tree.walk(template) if isinstance(node, tree.Variable)}
        scope = dict.fromkeys(sorted(names), given.rest or DYNAMIC) | scope
    outer = context.scope, context.names
    context.scope = {name: access.part_of(given, name, taken_from(given, value)) for name, value in scope.items()}
    context.names = None
    context.template_depth += 1
    outcome = context.attempt(template.value)
    context.template_depth -= 1
    context.scope, context.names = outer
    outcome.facts = [
        replace(fact, declaration=call.node) if isinstance(fact, Failure) and not fact.declaration else fact
        for fact in outcome.facts
    ]
    return outcome


def _trusts_absence(call: Invocation) -> bool:
    """Only a scenario is about the disk as it is now. A child's files may be made by whoever calls it."""
    context = call.context
    is_top = context.working_folder == context.environment.folder
    return context.is_scenario and (is_top or context.is_exact or call.arguments[0].string is not None)


def _may_be_made_first(call: Invocation, path: Path) -> bool:
    """A file that git ignores is absent from a fresh checkout, and may well be there when Terraform runs."""
    context = call.context
    return not context.is_exact and not context.observe(lambda: context.host.lacks(path, context.environment.folder))


def _path(call: Invocation) -> Path | None:
    """None for a secret one, since the cache records each path that is looked up."""
    given = None if is_withheld(call.given[0]) else call.arguments[0].constant
    text = given.text if isinstance(given, FilePath) else given
    is_usable = isinstance(text, str) and text and "\0" not in text and not text.startswith("~")
    context, folder = call.context, call.context.environment.folder
    is_at_the_top = context.is_exact or context.environment.terragrunt
    if is_usable and not os.path.isabs(str(text)) and context.working_folder == folder and not is_at_the_top:
        # `path.root` and bare paths start where Terraform runs, which a child on its own cannot know.
        is_usable = not context.observe(lambda: context.host.is_called(folder))
    return context.working_folder / str(text) if is_usable else None
