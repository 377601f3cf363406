"""Whether a folder may not be all that Terraform runs, as some tool first adds files to it or fills them in.

Evidence is sought only where something is amiss, and counts only if it would explain that.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.inference.failures import Failure
from tfls.language import file_kinds
from tfls.language.name_heuristics import holds_only_settings, is_made_to_be_copied, is_sample_file
from tfls.language.spelling import closest_name
from tfls.language.unrendered import declared_in_text, filled_in, has_branches, is_placeholder
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.reads import is_only_a_part
from tfls.rule_context.severity import Doubt
from tfls.rule_context.structure.aliases import unknown_aliases
from tfls.syntax import tree
from tfls.syntax.document import Document, parse
from tfls.values.problems import Undeclared, UnknownName
from tfls.workspace import checkout, scripts
from tfls.workspace.call_graph import Role
from tfls.workspace.caller_index import CallerIndex

_ALIAS = "alias."
_NAMED_FILE = re.compile(r"(?<![\w/.*$})-])(?:\./)?(\w[\w.-]*\.tf(?:\.json)?)(?![\w.])")
_BLANK = re.compile(r"(?m)^[ \t]*[\w-]+[ \t]*=[ \t\r]*$")
_FEWEST_FOR_A_PART = 3


class Evidence(NamedTuple):
    """It accounts for these `names`, or for any. Nothing can be said of the text of an `unrendered` file.

    Where the folder `is_copied` before it is run, the local sources in it start from somewhere else.
    """

    why: str
    names: frozenset[str] = frozenset()
    has_any_name: bool = False
    unrendered: Path | None = None
    is_copied: bool = False


def evidence_of_missing_parts(context: RuleContext) -> list[Evidence]:
    return context.remembered("missing parts", lambda: list((_of_a_unit if context.terragrunt else _evidence)(context)))


def as_far_as_known(context: RuleContext, issue: Issue, needs_every_file: bool) -> Issue | None:
    """None for what the missing parts account for."""
    evidence = evidence_of_missing_parts(context)
    if not evidence:
        return issue
    if context.terragrunt:
        return replace(
            issue, doubts=[*issue.doubts, Doubt("hint", f"this may not be run as it stands: {evidence[0].why}")]
        )
    problem = issue.failure and issue.failure.problem
    address = problem.address if isinstance(problem, Undeclared) else None
    is_unrendered = any(one.unrendered == issue.node.path for one in evidence)
    if any(address in one.names for one in evidence) or (issue.failure and _is_about_a_placeholder(issue.failure)):
        return None
    if issue.failure and issue.failure.kind == "module" and any(one.is_copied for one in evidence):
        return None
    if address:
        is_likely = _is_a_slip(context, address) or not any(one.has_any_name for one in evidence)
    else:
        is_likely = not needs_every_file and not (is_unrendered and issue.claim == "error")
    doubt = Doubt("warning" if is_likely else "hint", f"this folder may not be whole: {evidence[0].why}")
    return replace(issue, doubts=[*issue.doubts, doubt])


def is_removed_by_a_script(context: RuleContext, path: Path) -> bool:
    return path.name in context.workspace.files.searched(scripts.removed_by_scripts, *context.workspace.roots)


def _evidence(context: RuleContext) -> Iterator[Evidence]:
    unrendered = _unrendered(context)
    for path in unrendered:
        is_damaged = any(one.path == path and one.is_damaged for one in context.configuration)
        yield Evidence(f"`{path.name}` has placeholders", has_any_name=is_damaged, unrendered=path)
    yield from _being_copied(context)
    missing = {address for address in _missing(context) if not _is_a_slip(context, address)}
    if missing:
        yield from _files_to_come(context, missing)
    if missing and not context.workspace.is_called(context.folder):
        yield from _fragments(context, missing)
        yield from _being_a_fragment(context, missing)


def _of_a_unit(context: RuleContext) -> Iterator[Evidence]:
    """One that is copied, linked or included into each environment finds its parents and its source only from there."""
    assert context.terragrunt
    if is_sample_file(context.terragrunt.folder.name.removesuffix("s")) and _has_blanks(context.terragrunt.document):
        yield Evidence("it is an example whose values are to be filled in")
    source = context.unit and context.units.source(context.unit).folder
    searches = (one.node for one in context.facts(Failure) if isinstance(one.node, tree.Call))
    has_no_source = source and not context.names_in(source)
    if not has_no_source and all(call.function != "find_in_parent_folders" for call in searches):
        return
    if folder := context.units.template_around(context.terragrunt.folder):
        yield Evidence(f"`{folder}` is named as a template", is_copied=True)
    elif folder := context.units.included_files_around(context.terragrunt.folder):
        yield Evidence(f"the other files of its kind in `{folder}` are there to be included", is_copied=True)


def _has_blanks(document: Document) -> bool:
    return document.is_damaged and bool(_BLANK.search(document.text))


def _missing(context: RuleContext) -> set[str]:
    problems = (one.problem for one in context.facts(Failure) if not context.circumstance(one))
    addresses = {problem.address for problem in problems if isinstance(problem, Undeclared)}
    aliases = {_ALIAS + name.partition(".")[2] for name, (meant, _) in unknown_aliases(context).items() if not meant}
    return {one for one in addresses if not context.may_be_generated(one)} | aliases


def _is_a_slip(context: RuleContext, address: str) -> bool:
    """For a declared name that is not just a longer or a shorter one."""
    kind, _, name = address.rpartition(".")
    siblings = [other.removeprefix(f"{kind}.") for other in context.graph.declared if other.startswith(f"{kind}.")]
    meant = closest_name(name, siblings)
    return bool(meant and abs(len(meant) - len(name)) < 2)


def _unrendered(context: RuleContext) -> list[Path]:
    own = {document.path for document in context.documents}
    damaged = (one.path for one in context.documents if one.is_damaged and _is_better_filled_in(context, one))
    twice = (remark.place.path for remark in context.remarks("malformed"))
    branching = (path for path in twice if has_branches(str(context.read(path))))
    failures = (one for one in context.facts(Failure) if one.node.path in own)
    failing = (one.node.path for one in failures if _is_about_a_placeholder(one) or _is_substituted(context, one))
    return list(dict.fromkeys([*damaged, *branching, *failing]))


def _is_better_filled_in(context: RuleContext, document: Document) -> bool:
    def faults(one: Document) -> int:
        return sum(remark.is_fault for remark in one.remarks)

    places = (remark.place for remark in document.remarks if remark.is_fault)
    lines = (document.file.lines.line(document.file.lines.position(place.start)[0]) for place in places)
    if document.file.is_json or all(filled_in(line) == line for line in lines):
        return False
    if all(remark.kind in ("placeholder", "invalid-escape") for remark in document.remarks if remark.is_fault):
        return False
    return faults(parse(document.path, filled_in(document.text), context.versions.in_use.is_legacy)) < faults(document)


def _is_about_a_placeholder(failure: Failure) -> bool:
    return failure.kind in ("type", "value") and any(is_placeholder(value.string or "") for value in failure.values)


def _is_substituted(context: RuleContext, failure: Failure) -> bool:
    """Whether this is `"${NAME}"` in a file that some script works on. In a longer text it is a shell's."""
    if not isinstance(failure.problem, UnknownName) or not failure.problem.name.isupper():
        return False
    string = next((node.text for node in context.ancestors(failure.node) if node.text.startswith('"')), " ")
    is_one_word = " " not in string
    return is_one_word and not {failure.node.path.name, "*.tf"}.isdisjoint(_handled(context))


def _files_to_come(context: RuleContext, missing: set[str]) -> Iterator[Evidence]:
    """Those that git ignores, and those that a script or a template in the folder is there to make."""
    names = context.names_in(context.folder)
    coming = {name: f"git ignores `{name}`" for name in checkout.ignored_code(context.workspace.files, context.folder)}
    for name in names:
        text = str(context.read(context.folder / name)) if scripts.is_script(name) else ""
        coming |= {other: f"`{name}` names `{other}`" for other in _NAMED_FILE.findall(text) if other not in names}
        if (made := file_kinds.file_made_from(name)) and made not in names:
            declared = frozenset(declared_in_text(text := str(context.read(context.folder / name))))
            is_open = not declared and not holds_only_settings(made) and filled_in(text) != text
            yield from [Evidence(f"`{name}` is a template", declared, is_open)] * bool(is_open or declared & missing)
    for name, why in coming.items():
        if not holds_only_settings(name):
            yield Evidence(why, has_any_name=True)
        elif any(address.startswith(_ALIAS) for address in missing):
            yield Evidence(why)


def _fragments(context: RuleContext, missing: set[str]) -> Iterator[Evidence]:
    """Files elsewhere that are no module as they stand, declare what is missing, and would clash with nothing."""
    workspace = context.workspace
    paths = workspace.ask_index(CallerIndex.possible_fragments, "/".join(_handled(context)))
    found = [(path, sorted(declared_in_text(str(context.read(path))))) for path in paths]
    for path, addresses in (*found, *workspace.files.searched(scripts.declared_in_templates, *workspace.roots)):
        if path.parent == context.folder and file_kinds.is_configuration(path.name):
            continue
        if not missing.isdisjoint(addresses) and context.graph.declared.keys().isdisjoint(addresses):
            why = f"`{path.parent.name}/{path.name}` declares `{min(missing.intersection(addresses))}`"
            yield Evidence(why.replace(f"`{_ALIAS}", "the alias `"), frozenset(addresses))


def _being_a_fragment(context: RuleContext, missing: set[str]) -> Iterator[Evidence]:
    workspace = context.workspace
    is_alone = workspace.ask_index(CallerIndex.is_alone, context.folder)
    if is_alone or workspace.calls.units_running(context.folder):
        return
    if any(
        workspace.ask_index(CallerIndex.links_to, one.path) for one in context.configuration if _lacks(context, one)
    ):
        yield Evidence("other folders link to its files", has_any_name=True)
    elif is_made_to_be_copied(context.folder.name) and context.role is not Role.DEPLOYED:
        yield Evidence("it is named as a template", has_any_name=True)
    elif is_only_a_part(context):
        yield Evidence("it makes nothing, and has no outputs", has_any_name=True)
    elif len(missing) >= max(_FEWEST_FOR_A_PART, len(context.inputs)) and context.role is not Role.DEPLOYED:
        yield Evidence(f"nothing calls it, and it lacks {len(missing)} declarations", has_any_name=True)


def _being_copied(context: RuleContext) -> Iterator[Evidence]:
    failures = (one for one in context.facts(Failure) if one.kind == "module" and not context.circumstance(one))
    leaving = [one.node.path for one in failures if (tree.string_of(one.node) or "").startswith("../")]
    if not leaving or context.workspace.is_called(context.folder):
        return
    if is_made_to_be_copied(context.folder.name):
        yield Evidence("it is named as a template", is_copied=True)
    elif copied := [path.name for path in leaving if _is_copied(context, path)]:
        yield Evidence(f"a script copies `{copied[0]}`", is_copied=True)


def _is_copied(context: RuleContext, path: Path) -> bool:
    copied = context.workspace.files.searched(scripts.copied_by_scripts, *context.workspace.roots)
    return any(f"{path.parent.name}/{name}" in copied for name in (path.name, "*.tf", "*"))


def _lacks(context: RuleContext, document: Document) -> bool:
    return any(isinstance(one.problem, Undeclared) and one.node.path == document.path for one in context.facts(Failure))


def _handled(context: RuleContext) -> list[str]:
    return context.workspace.files.searched(scripts.handled_by_scripts, *context.workspace.roots)
