"""`tfls plan`."""

import argparse
from collections.abc import Iterator

from tfls.checking.refusals import refusals_of, sure_among
from tfls.cli.expressions import chosen_evaluation, chosen_module
from tfls.cli.output import printable, printable_lines, warn
from tfls.cli.setup import shown
from tfls.language.instances import order_of, spelt
from tfls.markdown import code_block, code_span, prose
from tfls.plan import json_format, text_format
from tfls.plan.changes import Change
from tfls.plan.planning import Instance, Plan, Refusal, plan_of
from tfls.workspace.workspace import Workspace


def plan(options: argparse.Namespace) -> int:
    workspace, module = chosen_module(options)
    planned = plan_of(chosen_evaluation(workspace, module, options))
    known = (one for one in planned.instances.values() if one.is_known)
    instances = sorted(known, key=lambda one: order_of(one.address))
    refusals = sure_among(workspace, planned, refusals_of(workspace, planned))
    if options.format == "json":
        print(_json(workspace, planned, instances, bool(refusals)))
    else:
        blocks = ("\n".join(text_format.created(one, options.show_sensitive)) for one in instances)
        print(*_report(planned, len(instances), printable_lines("\n\n".join(blocks)), options.format), sep="\n")
    for problem in (*workspace.problems, *(f"the plan would fail: {refusal_text(one)}" for one in refusals)):
        warn(problem)
    return 2 if workspace.problems else int(bool(refusals))


def refusal_text(refusal: Refusal) -> str:
    line = refusal.place.anchor.file.lines.position(refusal.place.start)[0] + 1
    return f"{shown(refusal.place.path)}:{line}: {f'`{refusal.address}`: ' * bool(refusal.address)}{refusal.message}"


def _json(workspace: Workspace, planned: Plan, instances: list[Instance], has_failed: bool) -> str:
    changes = (Change("create", one.address, None, one) for one in instances)
    rows = [json_format.resource_change(workspace, change) for change in changes]
    reasons = json_format.not_planned(planned.not_planned.items())
    return json_format.written(
        {"format_version": "1.2", "resource_changes": rows, "not_planned": reasons, "errored": has_failed}
    )


def _report(planned: Plan, count: int, blocks: str, form: str) -> Iterator[str]:
    is_markdown = form == "markdown"
    yield from [code_block(blocks) if is_markdown else blocks, ""] if blocks else ()
    yield f"Plan: {count} to add."
    yield from ["", "Not planned:", *[""] * is_markdown] if planned.not_planned else ()
    for address, reason in planned.not_planned.items():
        name = spelt(address) or "the root module"
        yield printable(f"- {code_span(name)}: {prose(reason)}" if is_markdown else f"  {name}: {reason}")
