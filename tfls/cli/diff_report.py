"""What `tfls diff` prints."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tfls.changes.comparing import Compared
from tfls.changes.suggested_moves import Proposal
from tfls.cli.output import printable, printable_lines
from tfls.cli.setup import shown
from tfls.cli.text_report import counted
from tfls.fixes.moving import moved_block
from tfls.language.instances import spelt
from tfls.markdown import code_block, code_span, prose
from tfls.plan import json_format, text_format
from tfls.plan.changes import ACTIONS
from tfls.syntax.tree import Node
from tfls.workspace.workspace import Workspace

_CAVEAT = "This compares code. It knows no state or drift, and only a provider knows whether an update replaces."
_VERBS = {
    "delete": "destroy", "replace": "replace", "forget": "forget", "update": "update", "create": "create",
    "no-op": "move or import",
}  # fmt: skip
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000
_MOST_NAMED = 12


class Entry(NamedTuple):
    """`refusals` are those that the change brings."""

    compared: Compared
    refusals: list[str]


class _Section(NamedTuple):
    """What is the same in several places."""

    places: tuple[tuple[str, str], ...]
    lines: list[str]


def report(
    options: argparse.Namespace, workspace: Workspace, entries: Sequence[Entry], reached: int, proposal: Proposal | None
) -> str:
    if options.format == "json":
        return json_format.written([_row(workspace, entry, proposal) for entry in entries])
    where = counted(reached, "root module and environment", "root modules and environments")
    totals = f"Against `{options.base}`: {_totals(entries)}, in the {where} that the change can reach."
    summary = totals if reached else f"Against `{options.base}`, nothing has changed that a root module reads."
    sections = _sections(entries, options.show_sensitive)
    if options.format == "markdown":
        return printable_lines("\n\n".join(_markdown(summary, sections, proposal)))
    parts = ["\n".join([_heading(one.places, str), *(f"  {line}" for line in one.lines)]) for one in sections]
    parts += [text for lead, blocks in _moves(proposal) for text in (lead, blocks)]
    return printable_lines("\n\n".join([*parts, f"{summary}\n{_CAVEAT}"]))


def _row(workspace: Workspace, entry: Entry, proposal: Proposal | None) -> dict[str, object]:
    compared, changes = entry.compared, entry.compared.changes
    modules = (
        {one.module for one in compared.after.instances.values()} | {compared.after.root} if compared.after else ()
    )
    moves = (
        one for one in (proposal.suggestions if proposal and changes.of("delete") else ()) if one.module in modules
    )
    return {
        "module": shown(compared.folder),
        "scenario": compared.name,
        "not_planned": json_format.not_planned((one.address, one.reason) for one in changes.not_compared),
        "resource_changes": [json_format.resource_change(workspace, change) for change in changes.changes],
        "errors": entry.refusals,
        "suggested_moves": [{"module": shown(one.folder), "from": one.ends[0], "to": one.ends[1]} for one in moves],
    }


def _sections(entries: Sequence[Entry], shows_secrets: bool) -> list[_Section]:
    """Each change is told once, under all the places that have it. The gravest comes first."""
    places: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for entry in entries:
        for item in _items(entry, shows_secrets):
            places.setdefault(item, []).append((shown(entry.compared.folder), entry.compared.name))
    sections: dict[tuple[bool, tuple[tuple[str, str], ...]], list[str]] = {}
    for (rank, text), having in sorted(places.items(), key=lambda pair: pair[0][0]):
        sections.setdefault((rank > 1, tuple(having)), []).extend(text.split("\n"))
    runs = groupby(sections.items(), key=lambda pair: pair[0][1])
    return [_Section(having, [line for _, lines in run for line in lines]) for having, run in runs]


def _items(entry: Entry, shows_secrets: bool) -> Iterator[tuple[int, str]]:
    changes = entry.compared.changes
    yield from ((0, printable(f"! the plan would fail: {refusal}")) for refusal in entry.refusals)
    for change in changes.changes:
        yield ACTIONS.index(change.action) + 1, "\n".join(text_format.changed(change, shows_secrets))
    for one in changes.not_compared:
        sign = "-" if one.is_gone else "?"
        lines = [printable(f"{sign} {spelt(one.address) or 'the root module'} is not compared: {one.reason}")]
        yield (
            1 if one.is_gone else len(ACTIONS) + 1,
            "\n".join([*lines, *text_format.difference_lines(one.differences, sign, shows_secrets)]),
        )


def _heading(places: Sequence[tuple[str, str]], quoted: Callable[[str], str]) -> str:
    by_module: dict[str, list[str]] = {}
    for module, name in places:
        is_plain = name in ("defaults", "unit") or name.rpartition("/")[2] == module.rpartition("/")[2]
        by_module.setdefault(module, []).extend(
            [] if is_plain and sum(at == module for at, _ in places) == 1 else [name]
        )
    named = [
        ("this folder" if module == "." else quoted(module))
        + f" with {_some_of([*map(quoted, names)], ', ')}" * bool(names)
        for module, names in by_module.items()
    ]
    return printable(f"In {_some_of(named, '; ' if any(by_module.values()) else ', ')}:")


def _some_of(names: list[str], separator: str) -> str:
    return separator.join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)


def _totals(entries: Sequence[Entry]) -> str:
    changes = (change for entry in entries for change in entry.compared.changes.changes)
    counts = Counter("replace" if change.replaces else change.action for change in changes)
    parts = [f"{counts[action]} to {verb}" for action, verb in _VERBS.items() if counts[action]]
    parts += (
        [f"{count} not compared"] if (count := sum(len(one.compared.changes.not_compared) for one in entries)) else []
    )
    parts += (
        [counted(count, "plan fails", "plans fail")] if (count := sum(bool(one.refusals) for one in entries)) else []
    )
    return ", ".join(parts) or "no changes"


def _moves(proposal: Proposal | None) -> Iterator[tuple[str, str]]:
    if not proposal:
        return
    by_place: dict[str, list[str]] = {}
    for one in proposal.suggestions:
        lead = f"in place of the one at {_line_of(one.corrects)}" if one.corrects else f"in `{shown(one.folder)}`"
        by_place.setdefault(lead, []).append(moved_block(*one.ends))
    blocks = (f"# {printable(lead).replace('`', '')}\n" + "\n\n".join(found) for lead, found in by_place.items())
    saved = counted(proposal.saves, "instance", "instances")
    yield (
        f"These `moved` blocks would keep {saved} from being destroyed; `--write-moves` writes them:",
        "\n\n".join(blocks),
    )


def _line_of(node: Node) -> str:
    return f"{shown(node.path)}:{node.anchor.file.lines.position(node.start)[0] + 1}"


def _markdown(summary: str, sections: Sequence[_Section], proposal: Proposal | None) -> Iterator[str]:
    yield f"**{prose(summary)}**"
    room, left_out = _LONGEST_COMMENT, 0
    blocks = [(_heading(one.places, code_span), "\n".join(one.lines), "diff") for one in sections]
    blocks += [(prose(lead), text, "terraform") for lead, text in _moves(proposal)]
    for heading, text, language in blocks:
        room -= len(heading) + 20
        kept = text if len(text) <= room else text[: max(room, 0)].rpartition("\n")[0]
        room, left_out = room - len(kept), left_out + text.count("\n", len(kept)) + (not kept)
        yield from (heading, code_block(kept, language)) if kept else ()
    yield from [
        f"{counted(left_out, 'more line', 'more lines')} would not fit in a comment; `tfls diff` prints them."
    ] * bool(left_out)
    yield f"_{_CAVEAT}_"
